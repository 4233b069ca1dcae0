/** The screen of a recording, which takes the place of every other until it is saved or discarded. */
import { Check, CircleCheck, Pin, Square, Table } from "lucide-preact";
import { useState } from "preact/hooks";
import { askHost } from "../../bridge/client";
import type { RecordingView } from "../../protocol";
import { Banner, Button, Card, confirmAction, Field, Loaded, phraseText, t, toastError, useAction } from "../../ui";
import { openChat } from "../conversation";
import { useLive } from "./live";
import { openRoutine } from "./opened";
import { inWords } from "./steps";

const REFRESH_MS = 400;
const POINTERS = [
  ["check", CircleCheck],
  ["keep", Pin],
  ["table", Table],
] as const;

interface Props {
  view: RecordingView;
  reload(): void;
}

export function Recording() {
  const live = useLive((abort) => askHost("routines.recording", {}, abort), undefined, REFRESH_MS);
  return <Loaded from={live}>{(view) => view && <Screen view={view} reload={live.reload} />}</Loaded>;
}

function Screen({ view, reload }: Props) {
  const { routine, warnings, is_on, pointing, watched } = view;
  return (
    <div class={is_on ? "stack recording is-on" : "stack recording"}>
      <Card
        title={t(view.is_watch ? "watchValue" : is_on ? "recording" : "recordingStopped")}
        description={hintOf(view)}
      >
        {watched && <q dir="auto">{watched}</q>}
        {is_on && !view.amendment ? <Controls view={view} reload={reload} /> : <Saving view={view} reload={reload} />}
        {pointing && <Banner>{t(`pointing_${pointing}`)}</Banner>}
        {warnings.map((warning) => (
          <Banner key={phraseText(warning)} tone="warning">
            {phraseText(warning)}
          </Banner>
        ))}
      </Card>
      {!view.is_watch && (
        <Card title={t("steps")} description={routine ? undefined : t("noStepsYet")}>
          <ol class="routine-steps" aria-live="polite">
            {routine?.steps.map((step, index) => (
              <li key={index}>
                <span class="grow routine-line">{inWords(step, routine)}</span>
              </li>
            ))}
          </ol>
        </Card>
      )}
    </div>
  );
}

function hintOf({ amendment, is_on, is_watch }: RecordingView): string {
  if (is_watch) return t("watchedHint");
  if (!amendment) return t(is_on ? "recordingHint" : "recordingStoppedHint");
  return t(amendment.replaces ? "recordingStepHint" : "recordingAfterHint", { step: inWords(amendment.step) });
}

function Controls({ view, reload }: Props) {
  const stopping = useAction(() => askHost("routines.stop_recording", {}).then(reload, toastError));
  const point = (purpose: RecordingView["pointing"]) => askHost("routines.point", { purpose }).then(reload, toastError);
  if (view.is_watch) return <Discard view={view} />;
  return (
    <>
      <div class="row">
        <Button kind="primary" icon={Square} busy={stopping.busy} onClick={stopping.run}>
          {t("stopRecording")}
        </Button>
        <Discard view={view} />
      </div>
      <div class="row">
        {POINTERS.map(([purpose, icon]) => (
          <Button
            key={purpose}
            icon={icon}
            aria-pressed={view.pointing === purpose}
            onClick={() => point(view.pointing === purpose ? null : purpose)}
          >
            {t(`point_${purpose}`)}
          </Button>
        ))}
      </div>
    </>
  );
}

function Saving({ view }: Props) {
  const { amendment } = view;
  const [name, setName] = useState("");
  const saving = useAction(async (typed: string) => {
    const given = amendment?.name ?? typed.trim();
    await askHost("routines.save_recording", { name: given });
    if (amendment?.conversation) await openChat(amendment.conversation);
    else openRoutine(given);
  });
  function submit(event: Event) {
    event.preventDefault();
    if (!saving.busy) void saving.run((event.currentTarget as HTMLFormElement).querySelector("input")?.value ?? "");
  }
  return (
    <form class="stack" onSubmit={submit}>
      {!amendment && view.routine && (
        <Field label={t("routineName")} name="name">
          {(attributes) => (
            <input
              {...attributes}
              class="input"
              dir="auto"
              required
              value={name}
              onInput={(event) => setName(event.currentTarget.value)}
            />
          )}
        </Field>
      )}
      <div class="row">
        {view.routine && (
          <Button type="submit" kind="primary" icon={Check} busy={saving.busy}>
            {t(amendment ? "keepShownStep" : "save")}
          </Button>
        )}
        <Discard view={view} />
      </div>
      {saving.error && <Banner tone="danger">{saving.error}</Banner>}
    </form>
  );
}

function Discard({ view }: { view: RecordingView }) {
  async function discard() {
    if (view.routine && !view.is_watch && !(await confirmAction(t("discardRecordingQuestion"), t("discardRecording"))))
      return;
    await askHost("routines.stop_recording", { discards: true }).catch(toastError);
  }
  return (
    <Button kind="quiet" onClick={discard}>
      {t("discardRecording")}
    </Button>
  );
}
