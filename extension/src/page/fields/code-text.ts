/** The document of a code editor. */
import { focused } from "../dom";
import { dropFocus, moveFocus } from "../focus";
import { press } from "../keyboard";
import { shortcut } from "../keys";
import { askWorld } from "../world/channel";
import { keyTarget } from "./code";

export const withPlainBreaks = (text: string) => text.replace(/\r\n?/g, "\n");

export function modelOf(editor: Element): { text: string; isReadOnly: boolean } | undefined {
  const model = askWorld("modelOf", editor);
  return typeof model?.text === "string" ? { ...model, text: withPlainBreaks(model.text) } : undefined;
}

export const isReadOnly = (editor: Element, model: ReturnType<typeof modelOf>) =>
  model?.isReadOnly || keyTarget(editor).matches("[contenteditable=false], [aria-readonly=true]");

/** False if the editor didn't take the key. */
export function selectAll(editor: Element): boolean {
  const input = keyTarget(editor);
  moveFocus(input);
  return press(input, shortcut("a"));
}

/** As a person would get it: select all, and copy. The caret and the focus are then put back. */
export function copiedText(editor: Element): string | undefined {
  const [input, before] = [keyTarget(editor), focused()];
  const copy = selectAll(editor) ? askWorld("sendClipboardEvent", input, "copy", {}) : undefined;
  if (editor.matches(".monaco-editor")) press(input, shortcut("u"));
  if (before === document.body) dropFocus();
  else moveFocus(before);
  if (!copy?.isHandled) return undefined;
  // With nothing to select, Monaco copies a line break.
  const isEmpty = String(copy.data?.["vscode-editor-data"]).includes('"isFromEmptySelection":true');
  return isEmpty ? "" : withPlainBreaks(String(copy.data?.["text/plain"] ?? ""));
}

export const wholeText = (editor: Element) => modelOf(editor)?.text ?? copiedText(editor);

/** Monaco keeps its lines in any order, and indents them with no-break spaces. */
export function textInView(editor: Element): string {
  const lines = [...editor.querySelectorAll<HTMLElement>(".view-lines > .view-line, .cm-line, .CodeMirror-line")];
  const text = lines.length
    ? lines.sort((one, other) => one.offsetTop - other.offsetTop).map((line) => line.textContent)
    : [(editor as HTMLElement).innerText];
  return text.join("\n").replaceAll("\xa0", " ");
}
