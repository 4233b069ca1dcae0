import "../routines/routines.css";
import { ChevronLeft, CircleDot, Eye, Repeat } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { askHost } from "../../bridge/client";
import type { ConversationSummary, ListedRoutine } from "../../protocol";
import { Badge, Button, Empty, Loaded, t } from "../../ui";
import { addChatAction, addView, openedTableRun } from "../registry";
import { useLive } from "../routines/live";
import { askName } from "../routines/naming";
import { opened, openRoutine } from "../routines/opened";
import { RoutinePage } from "../routines/page";
import { record, showWatched } from "../routines/record";
import { formatMoment, RunBadge } from "../routines/runs";
import { ImportRoutine } from "../routines/sharing";
import { TableRun } from "../routines/table-run";

addView({ id: "routines", title: "routines", icon: Repeat, order: 30, view: Routines });
addChatAction({ id: "routine", title: "saveRoutine", icon: Repeat, order: 20, run: save });

function save({ id }: ConversationSummary): Promise<void> {
  return askName(async (name) => {
    await askHost("routines.save", { conversation: id, name });
    openRoutine(name);
    const { routine } = (await askHost("routines.list", {})).find((listed) => listed.name === name) ?? {};
    const watched = routine?.steps.find(({ watch }) => watch?.length);
    if (routine && watched) void showWatched(routine, watched);
  });
}

function Routines() {
  const conversation = openedTableRun.value;
  // The header's button leads to the routines, and not back to a run.
  useEffect(() => () => leave(opened.value), []);
  function leave(routine?: string) {
    opened.value = routine;
    openedTableRun.value = undefined;
  }
  return conversation ? <TableRun key={conversation} conversation={conversation} onLeave={leave} /> : <AllRoutines />;
}

function AllRoutines() {
  const listed = useLive((abort) => askHost("routines.list", {}, abort));
  function show(name: string) {
    opened.value = name;
    listed.reload();
  }
  return (
    <>
      <div class="row">
        <Button icon={CircleDot} onClick={() => record()}>
          {t("record")}
        </Button>
        <Button icon={Eye} onClick={() => record({ is_watch: true })}>
          {t("watchValue")}
        </Button>
      </div>
      <Loaded from={listed}>{(all) => <ListOrPage all={all} reload={listed.reload} />}</Loaded>
      <ImportRoutine onAdded={show} />
    </>
  );
}

function ListOrPage({ all, reload }: { all: ListedRoutine[]; reload(): void }) {
  if (!all.length) {
    return (
      <Empty icon={Repeat} title={t("noRoutines")}>
        {t("noRoutinesHint")}
      </Empty>
    );
  }
  const shown = all.length === 1 ? all[0] : all.find(({ name }) => name === opened.value);
  if (!shown)
    return (
      <div class="routine-list">
        {all.map((one) => (
          <Listed key={one.name} listed={one} />
        ))}
      </div>
    );
  return (
    <>
      {all.length > 1 && (
        <div class="row routine-back">
          <Button kind="quiet" icon={ChevronLeft} onClick={() => (opened.value = undefined)}>
            {t("allRoutines")}
          </Button>
        </div>
      )}
      <RoutinePage key={shown.name} listed={shown} reload={reload} />
    </>
  );
}

function Listed({ listed: { name, problem, runs, next_run } }: { listed: ListedRoutine }) {
  const [latest] = runs;
  return (
    <div class="entry">
      <button type="button" aria-label={name} onClick={() => (opened.value = name)}>
        <span class="grow routine-line">
          <bdi class="clip">{name}</bdi>
          {next_run !== null && <span class="hint">{t("nextRun", { time: formatMoment(next_run) })}</span>}
        </span>
        {problem ? <Badge tone="danger">{t("routineBroken")}</Badge> : latest && <RunBadge run={latest} />}
      </button>
    </div>
  );
}
