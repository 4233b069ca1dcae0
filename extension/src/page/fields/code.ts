/** Code editors and terminals, which draw their text themselves and take keys through a hidden field. */
import { ancestry, focused } from "../dom";

// The part that holds the lines and their numbers, of CodeMirror 6 and 5, Monaco and Ace.
const HOST_CLASS = /(^|\s)(cm-scroller|CodeMirror|monaco-editor|ace_editor)(\s|$)/;
const INPUTS = [".cm-content, .CodeMirror-code[contenteditable=true], .native-edit-context", "textarea"];
const SINK = "textarea[autocorrect=off]:not([readonly], [tabindex='-1'])";
const MAX_SINK_PX = 20;

export function isCodeEditor(element: Element): boolean {
  const { localName, className } = element;
  return (localName === "div" || localName === "pre") && HOST_CLASS.test(className) && keyTarget(element) !== element;
}

/** Undefined also for an ordinary field that stands in one, such as its search box. */
export function codeEditorAround(element: Element): Element | undefined {
  const host = ancestry(element).find(isCodeEditor);
  return host && (!element.matches("input, textarea:not([aria-hidden=true]), select") || element === keyTarget(host))
    ? host
    : undefined;
}

/** The element that must have the focus for a field to get keys. */
export function keyTarget(field: Element): Element {
  if (!HOST_CLASS.test(field.getAttribute("class") ?? "")) return field;
  return INPUTS.map((selector) => field.querySelector(selector)).find(Boolean) ?? field;
}

/** A field that no one sees, and that only passes keys on to what is drawn around it. */
export function isKeySink(element: Element): boolean {
  if (element.localName !== "textarea" || !element.matches(SINK)) return false;
  return getComputedStyle(element).opacity === "0" || element.clientWidth <= MAX_SINK_PX;
}

export const isTerminal = (sink: Element) => /term/i.test(`${sink.className} ${sink.ariaLabel}`);

export const focusedField = () => codeEditorAround(focused()) ?? focused();
