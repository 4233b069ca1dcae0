import { Play, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { askHost } from "../../bridge/client";
import type { ListedRoutine, Permissions, Routine } from "../../protocol";
import { Banner, Button, Card, confirmAction, IconButton, phraseText, t, toastError, useAction } from "../../ui";
import { grantInWords } from "../../ui/grants";
import { openChat } from "../conversation";
import { Inputs, type Values } from "./inputs";
import { Runs } from "./runs";
import { Schedule } from "./schedule";
import { ExportRoutine } from "./sharing";
import { Steps } from "./steps";
import { TableOfInputs } from "./table";
import { Plot, watchedStep } from "./watch";

interface PageProps {
  listed: ListedRoutine;
  reload(): void;
}

/** What was typed outlasts a visit to a run's conversation. Secrets are left out. */
const typedBefore = new Map<string, Values>();

export function RoutinePage({ listed, reload }: PageProps) {
  const { name, path, routine, problem, runs } = listed;
  const [typed, setTyped] = useState<Values>(typedBefore.get(name) ?? {});
  // An input goes with its step.
  const values = Object.fromEntries(
    Object.entries({ ...routine?.scheduled_inputs, ...typed }).filter(([key]) => routine?.parameters[key]),
  );
  // The runs of a look-up are about different things, so they make no curve.
  const watched = routine && watchedStep(routine);
  const run = useAction(async () => openChat(await askHost("routines.run", { name, inputs: values })));

  function change(key: string, value: string) {
    setTyped((before) => ({ ...before, [key]: value }));
    if (!routine?.parameters[key]?.secret) typedBefore.set(name, { ...typedBefore.get(name), [key]: value });
  }

  async function remove() {
    if (!(await confirmAction(t("deleteNamed", { name })))) return;
    typedBefore.delete(name);
    await askHost("routines.delete", { name }).then(reload, toastError);
  }

  return (
    <>
      <Card
        title={name}
        actions={
          <>
            {routine && <ExportRoutine name={name} />}
            <IconButton icon={Trash2} label={t("delete")} onClick={remove} />
          </>
        }
      >
        {routine ? (
          <>
            {listed.remarks.map((remark) => (
              <Banner key={phraseText(remark)}>{phraseText(remark)}</Banner>
            ))}
            <Inputs parameters={routine.parameters} values={values} onChange={change} />
            <div class="row">
              <Button kind="primary" icon={Play} busy={run.busy} onClick={run.run}>
                {t("run")}
              </Button>
            </div>
            {run.error && <Banner tone="danger">{run.error}</Banner>}
          </>
        ) : (
          <Banner tone="danger">{problem && phraseText(problem)}</Banner>
        )}
      </Card>
      {listed.figures.length > 0 && watched && <Plot figures={listed.figures} name={name} />}
      {runs.length > 0 && <Runs runs={runs} />}
      {routine && <Details listed={listed} routine={routine} values={values} reload={reload} />}
      <code class="hint path" dir="ltr">
        {path}
      </code>
    </>
  );
}

function Details({ listed, routine, values, reload }: PageProps & { routine: Routine; values: Values }) {
  const hasInputs = Object.keys(routine.parameters).length > 0;
  return (
    <>
      <Steps name={listed.name} routine={routine} checks={listed.checks} reload={reload} />
      <Schedule listed={listed} routine={routine} values={values} reload={reload} />
      {hasInputs && <TableOfInputs name={listed.name} parameters={routine.parameters} values={values} />}
      <Allowed permissions={listed.permissions ?? routine.permissions} />
    </>
  );
}

function Allowed({ permissions: { mode, sites, grants } }: { permissions: Permissions }) {
  const lines = [
    ...sites.map((site) => t(mode === "auto" ? "mayAct" : "mayRead", { site })),
    ...grants
      .filter(({ kind, subject }) => !(["scope", "local"].includes(kind) && sites.includes(subject)))
      .map(grantInWords),
    ...(mode === "read" ? [] : [t("mayWriteFiles")]),
  ];
  return (
    <Card title={t("mayDo")} description={t("mayDoHint")}>
      <ul class="routine-allowed">
        {[...new Set(lines)].map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </Card>
  );
}
