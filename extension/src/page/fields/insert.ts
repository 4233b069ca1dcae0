/** Changing a field's text as typing does, which gives trusted input events. */
import { isEditable } from "../controls";

export function announce(element: Element, ...types: string[]): void {
  for (const type of types) element.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
}

/** Replaces the selection. False if the browser would not. */
export function insert(element: Element, text: string): boolean {
  const active = (element.getRootNode() as Document).activeElement;
  if (!active?.contains(element) || (active === document.body) !== (element === document.body)) return false;
  if (!text) return edit(element, "deleteContentBackward", "delete");
  const [first = "", ...others] = isEditable(element) ? text.split(/\r?\n/) : [text];
  const isTyped = !first || edit(element, "insertText", "insertText", first);
  for (const line of others) {
    breakLine(element);
    if (line) edit(element, "insertText", "insertText", line);
  }
  return isTyped;
}

/** Without the Enter key, on which a chat sends its message. */
export function breakLine(element: Element): void {
  const kind = isEditable(element) ? "insertParagraph" : "insertLineBreak";
  edit(element, kind, kind);
}

/** As `insert`, but without the browser's tidying, which makes the spaces beside the selection no-break ones. */
export function insertInPlace(editor: Element, text: string): void {
  const range = getSelection()?.rangeCount ? getSelection()?.getRangeAt(0) : undefined;
  const [node, start = 0, end = 0] = [range?.startContainer, range?.startOffset, range?.endOffset];
  const staysFilled = node instanceof Text && node === range?.endContainer && (text || end - start < node.length);
  const inputType = text ? "insertText" : "deleteContentBackward";
  if (!staysFilled || text.includes("\n")) insert(editor, text);
  else if (isLeftToBrowser(editor, inputType, text || undefined)) {
    node.replaceData(start, end - start, text);
    getSelection()?.collapse(node, start + text.length);
    editor.dispatchEvent(
      new InputEvent("input", { inputType, data: text || undefined, bubbles: true, composed: true }),
    );
  }
}

function edit(element: Element, inputType: string, command: string, data?: string): boolean {
  return !isLeftToBrowser(element, inputType, data) || document.execCommand(command, false, data);
}

/** An editor that keeps its own model takes the change from this event. */
function isLeftToBrowser(element: Element, inputType: string, data?: string): boolean {
  const selection = getSelection();
  const range = isEditable(element) && selection?.rangeCount ? selection.getRangeAt(0) : undefined;
  const targetRanges = range ? [new StaticRange(range)] : [];
  const init = { inputType, data, targetRanges, bubbles: true, cancelable: true, composed: true };
  return element.dispatchEvent(new InputEvent("beforeinput", init));
}
