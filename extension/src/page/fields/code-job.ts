/** Filling a code editor: select all, and paste, which no editor indents or closes brackets in. */

import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import { press } from "../keyboard";
import { parseKey } from "../keys";
import { describe } from "../locate";
import { askWorld } from "../world/channel";
import { keyTarget } from "./code";
import { copiedText, isReadOnly, modelOf, selectAll, wholeText, withPlainBreaks } from "./code-text";
import { insert } from "./insert";
import { type Check, type Job, type Request, readOnly, shownValue, type Way, wantedText } from "./job";

export function codeJob(editor: Element, request: Request): Job {
  const input = keyTarget(editor);
  const model = modelOf(editor);
  if (isReadOnly(editor, model)) {
    throw readOnly(editor);
  }
  const before = model?.text ?? copiedText(editor);
  if (before === undefined) {
    throw new TabwrightError("unavailable", phrase("editor_unreadable", { element: describe(editor) }));
  }
  const find = request.find && withPlainBreaks(request.find);
  const wanted = withPlainBreaks(wantedText(before, { ...request, find }, editor));

  function write(way: Way): void {
    if (!wanted) press(input, parseKey("Backspace"));
    else if (way === "text") askWorld("sendClipboardEvent", input, "paste", { "text/plain": wanted });
    else insert(input, wanted);
  }

  function check(): Check {
    const held = wholeText(editor);
    return { verdict: held === wanted ? "exact" : "wrong", value: held === undefined ? null : shownValue(held) };
  }

  function select(): boolean {
    selectAll(editor);
    document.dispatchEvent(new Event("selectionchange"));
    return true;
  }

  return {
    kind: "editor",
    check,
    editor: { ways: ["text", "typed"], steps: (way) => [{ select, edit: () => write(way) }] },
  };
}
