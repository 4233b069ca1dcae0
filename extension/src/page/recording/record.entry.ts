/** Injected into each frame of a tab that is being recorded. When its port closes, nothing of it is left. */
import { stopMarking } from "../clickable";
import { pageWords } from "../notation";
import { askRecordedWorld, DIALOG_EVENT } from "../world/recording-channel";
import { connect, ending, listen, onAny, onInput, send } from "./channel";
import { focusClick, noteEdit, reportPicked } from "./choices";
import { closeFields, recordFields, reportEarlierFields, reportSoon } from "./fields";
import { noteAdded, recordHovering } from "./hovering";
import { hasJustPressedKey, recordKeys } from "./keys";
import { look, observeChanges } from "./looks";
import { Marker } from "./marker";
import type { ToPage } from "./messages";
import { point, pointAtMenu, recordPointing } from "./pointing";
import { finishPress, recordPresses } from "./presses";
import { noteReaction } from "./reactions";
import { recordUploads } from "./uploads";

const shared = globalThis as { tabwrightRecorder?: () => void };

stopMarking();
if (shared.tabwrightRecorder) shared.tabwrightRecorder();
else begin();

function begin(): void {
  recordPointing();
  recordFields({ focusClick, hasJustPressedKey, afterReport: noteEdit });
  recordPresses();
  recordKeys();
  recordHovering();
  recordUploads();
  onAny(DIALOG_EVENT, hearDialog);
  // A frame that a script writes has no navigation by which the background would learn of it.
  onInput("pointerover", ({ target }) => target instanceof HTMLIFrameElement && send({ kind: "frames" }));
  onInput("blur", ({ target }) => target === window && window.length && send({ kind: "frames" }));
  onInput("pagehide", () => {
    finish();
    ending.abort();
  });
  observeChanges((records) => {
    noteAdded(records);
    noteReaction(records);
    if (document.designMode === "on" || document.body?.isContentEditable) reportSoon();
  });

  const marker = new Marker("3px solid #dc2626");
  const refresh = () => {
    listen();
    if (window === top) marker.surround();
  };
  shared.tabwrightRecorder = refresh;
  ending.signal.addEventListener("abort", () => {
    askRecordedWorld("stop", window);
    delete shared.tabwrightRecorder;
  });
  connect().onMessage.addListener(hear);
  refresh();
}

function hear(message: ToPage): void {
  if (message.kind === "point") point(message.purpose);
  else if (message.kind === "pointAtMenu") pointAtMenu(message.purpose);
  else if (message.kind === "look") look();
  else if (message.kind === "reportEarlier") reportEarlierFields();
  else {
    finish();
    look();
    send({ kind: "stopped" });
  }
}

function finish(): void {
  finishPress();
  reportPicked();
  closeFields();
}

/** The page can forge this, but it only ever describes a step that the user made. */
function hearDialog(event: Event): void {
  const { kind, text, answer } = JSON.parse((event as CustomEvent<string>).detail);
  if (kind !== "alert" && kind !== "confirm" && kind !== "prompt") return;
  const isAnswered = kind === "prompt" && typeof answer === "string";
  const outcome = isAnswered ? "answered" : kind === "alert" || answer === true ? "accepted" : "dismissed";
  send({
    kind: "dialog",
    dialog: { kind, text: pageWords(String(text)), outcome },
    answer: isAnswered ? answer : null,
  });
}
