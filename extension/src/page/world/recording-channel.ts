/** How the recorder and its part in the page's own world talk. Unlike the tools' part, that one is removed at Stop. */

export const QUESTION_EVENT = "tabwright-recording-question";
export const REPLY_EVENT = "tabwright-recording-reply";
export const DIALOG_EVENT = "tabwright-recording-dialog";
export const CHOOSER_EVENT = "tabwright-recording-chooser";

/** `textOf` gives a code editor's document. Undefined where the page runs no scripts, or has no answer. */
export function askRecordedWorld(question: "textOf" | "stop", target: Element | Window): string | undefined {
  let reply: unknown;
  const hear = (event: Event) => {
    reply = (event as CustomEvent).detail;
  };
  addEventListener(REPLY_EVENT, hear, true);
  target.dispatchEvent(new CustomEvent(QUESTION_EVENT, { detail: question, composed: true }));
  removeEventListener(REPLY_EVENT, hear, true);
  return typeof reply === "string" ? reply.replace(/\r\n?/g, "\n") : undefined;
}
