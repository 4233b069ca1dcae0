import { Play, Repeat, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { askHost } from "../../bridge/client";
import type { ConversationSummary, ListedRoutine, Routine } from "../../protocol";
import {
  askText,
  Badge,
  Banner,
  Button,
  Card,
  confirmAction,
  Empty,
  Field,
  formatTime,
  IconButton,
  Loaded,
  TextField,
  t,
  toastError,
  useAction,
  useLoad,
} from "../../ui";
import { openChat } from "../conversation";
import { addChatAction, addView, currentView } from "../registry";

const TONES = { replayed: "success", handed_over: "warning", failed: "danger" } as const;
const SCHEDULES = ["0 * * * *", "0 9 * * *", "0 9 * * MON-FRI", "0 9 * * MON"];
const SHOWN_RUNS = 10;

addView({ id: "routines", title: "routines", icon: Repeat, order: 30, view: Routines });
addChatAction({ id: "routine", title: "saveRoutine", icon: Repeat, order: 20, run: save });

async function save({ id }: ConversationSummary): Promise<void> {
  const name = await askText(t("routineName"), "");
  if (!name) return;
  await askHost("routines.save", { conversation: id, name });
  currentView.value = "routines";
}

function Routines() {
  const listed = useLoad((abort) => askHost("routines.list", {}, abort));
  return (
    <Loaded from={listed}>
      {(all) =>
        all.length ? (
          all.map((one) => <RoutineCard key={one.name} listed={one} reload={listed.reload} />)
        ) : (
          <Empty icon={Repeat} title={t("noRoutines")}>
            {t("noRoutinesHint")}
          </Empty>
        )
      }
    </Loaded>
  );
}

function RoutineCard({
  listed: { name, path, routine, problem, runs },
  reload,
}: {
  listed: ListedRoutine;
  reload(): void;
}) {
  async function remove() {
    if (await confirmAction(t("deleteNamed", { name })))
      await askHost("routines.delete", { name }).then(reload, toastError);
  }
  return (
    <Card title={name} actions={<IconButton icon={Trash2} label={t("delete")} onClick={remove} />}>
      {routine ? <Controls name={name} routine={routine} /> : <Banner tone="danger">{problem}</Banner>}
      {runs.length > 0 && (
        <div>
          {runs.slice(0, SHOWN_RUNS).map(({ time, outcome, message, conversation }) => (
            <div key={time} class="entry">
              <button
                type="button"
                disabled={!conversation}
                title={message}
                onClick={() => openChat(conversation).catch(toastError)}
              >
                <Badge tone={TONES[outcome]}>{t(`run_${outcome}`)}</Badge>
                <bdi class="grow clip hint">{message}</bdi>
                <span class="hint">{formatTime(time)}</span>
              </button>
            </div>
          ))}
        </div>
      )}
      <code class="hint path" dir="ltr">
        {path}
      </code>
    </Card>
  );
}

function Controls({ name, routine }: { name: string; routine: Routine }) {
  const [inputs, setInputs] = useState<Record<string, string>>({});
  const run = useAction(async () => openChat(await askHost("routines.run", { name, inputs })));
  const schedule = useAction((text: string) => askHost("routines.schedule", { name, schedule: text.trim() || null }));
  return (
    <>
      <p class="hint">
        {t("routineSteps", { count: routine.steps.length, sites: routine.permissions.sites.join(", ") })}
      </p>
      {Object.entries(routine.parameters).map(([key, parameter]) => (
        <Field key={key} label={key} name={key}>
          {(attributes) => (
            <input
              {...attributes}
              class="input"
              dir="auto"
              autocomplete="off"
              type={(parameter.secret ? "password" : "text") as "text"}
              value={inputs[key] ?? parameter.default ?? ""}
              onInput={(event) => setInputs({ ...inputs, [key]: event.currentTarget.value })}
            />
          )}
        </Field>
      ))}
      <div class="row">
        <Button kind="primary" icon={Play} busy={run.busy} onClick={run.run}>
          {t("run")}
        </Button>
      </div>
      {run.error && <Banner tone="danger">{run.error}</Banner>}
      <TextField
        code
        name="schedule"
        label={t("schedule")}
        hint={t("scheduleHint")}
        placeholder="0 9 * * *"
        suggestions={SCHEDULES}
        error={schedule.error}
        value={routine.schedule}
        onChange={schedule.run}
      />
    </>
  );
}
