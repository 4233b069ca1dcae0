import { useState } from "preact/hooks";
import type { Run } from "../../protocol";
import { Badge, Button, Card, phraseText, type Tone, t, toastError } from "../../ui";
import { openChat } from "../conversation";
import { openTableRun } from "../registry";
import { ConfirmRun } from "./confirm";

const SHOWN_RUNS = 5;
const TONES: Record<string, Tone | undefined> = {
  succeeded: "success",
  replayed: "success",
  failed: "danger",
  unknown: "warning",
  handed_over: "warning",
  waiting: "warning",
  running: "info",
};

export function formatMoment(seconds: number): string {
  const date = new Date(seconds * 1000);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(t("languageTag"), { dateStyle: isToday ? undefined : "medium", timeStyle: "short" });
}

export const StateBadge = ({ state }: { state: string }) => <Badge tone={TONES[state]}>{t(`run_${state}`)}</Badge>;

/** A run of an earlier release has no result, since nothing checked it. */
export const RunBadge = ({ run }: { run: Run }) => (
  <StateBadge state={run.state === "ended" ? (run.result ?? run.outcome) : run.state} />
);

export function Runs({ runs }: { runs: Run[] }) {
  const [showsAll, setShowsAll] = useState(false);
  return (
    <Card title={t("runs")}>
      <div class="routine-runs" aria-live="polite">
        {runs.slice(0, showsAll ? undefined : SHOWN_RUNS).map((run) => (
          <Entry key={run.time} run={run} />
        ))}
      </div>
      {!showsAll && runs.length > SHOWN_RUNS && <Button onClick={() => setShowsAll(true)}>{t("showEarlier")}</Button>}
    </Card>
  );
}

function Entry({ run }: { run: Run }) {
  const { conversation, state, changes } = run;
  // Until a run ends, its message is what holds if it is cut off. That of a table is its count.
  const hasMessage = state === "ended" || state === "stopped" || run.is_table || !conversation;
  // An earlier release kept a tool's advice to the model.
  const message =
    run.result === null && run.outcome !== "replayed" ? run.message.replace(/(?<=\.) .*/s, "") : run.message;
  const open = () => (run.is_table ? openTableRun(conversation) : openChat(conversation).catch(toastError));
  return (
    <div class="entry">
      <button type="button" disabled={!conversation} onClick={open}>
        <span class="grow routine-line">
          <span class="row nowrap">
            <RunBadge run={run} />
            <span class="grow hint">{run.result && run.outcome === "handed_over" && t("run_handed_over")}</span>
            <span class="hint">{formatMoment(run.time)}</span>
          </span>
          {hasMessage && <bdi class="hint">{run.phrase ? phraseText(run.phrase) : message}</bdi>}
          {hasMessage && run.said && !changes.length && (
            <q>
              <bdi>{run.said}</bdi>
            </q>
          )}
          {changes.map((change) => (
            <span key={change.old + change.new} class="routine-change">
              {change.old && <del dir="auto">{change.old}</del>}
              {change.new && <ins dir="auto">{change.new}</ins>}
            </span>
          ))}
        </span>
      </button>
      {run.result === "unknown" && state === "ended" && conversation && !run.is_table && (
        <ConfirmRun conversation={conversation} />
      )}
    </div>
  );
}
