/** Key presses made of events. The browser gives those no default effect, so that is done here. */
import { tabbable } from "tabbable";
import { isEditable } from "./controls";
import { focused, shadowOf } from "./dom";
import { announce, breakLine, insert } from "./fields/insert";
import { moveFocus, withFocusEvents } from "./focus";
import { type Key, typesText } from "./keys";
import { scroll } from "./scroll";

const SCROLLS = { PageDown: "down", PageUp: "up", Home: "top", End: "bottom", " ": "down" } as const;
const CARET: Record<string, [string, string]> = {
  ArrowLeft: ["left", "character"],
  ArrowRight: ["right", "character"],
  ArrowUp: ["backward", "line"],
  ArrowDown: ["forward", "line"],
  Home: ["backward", "lineboundary"],
  End: ["forward", "lineboundary"],
};
const COMMANDS: Record<string, string> = {
  a: "selectAll",
  z: "undo",
  y: "redo",
  b: "bold",
  i: "italic",
  u: "underline",
};
const BUTTONS = "button, summary, [type=submit], [type=button], [type=reset], [type=image]";

/** Gives whether the page took the key for itself. */
export function press(element: Element, key: Key): boolean {
  const hasCharacter = key.key === "Enter" || typesText(key);
  const passes = sendKey(element, "keydown", key) && (!hasCharacter || sendKey(element, "keypress", key));
  // The page may have moved the focus, as a grid does when a key begins an edit.
  if (passes) defaultEffect((typesText(key) ? focused() : element) as HTMLElement, key);
  sendKey(focused(), "keyup", key);
  return !passes;
}

/** False if the page cancelled it. */
export function sendKey(target: Element, type: "keydown" | "keypress" | "keyup", key: Key): boolean {
  const charCode = type !== "keypress" ? 0 : key.key === "Enter" ? 13 : key.key.codePointAt(0);
  const keyCode = charCode || key.keyCode;
  const init = { ...key, keyCode, which: keyCode, charCode, view: window };
  const event = new KeyboardEvent(type, { ...init, bubbles: true, cancelable: true, composed: true });
  return withFocusEvents(() => target.dispatchEvent(event));
}

function defaultEffect(element: HTMLElement, key: Key): void {
  const name = key.key;
  const input = element instanceof HTMLInputElement ? element : undefined;
  if (key.ctrlKey || key.metaKey) {
    if (name === "a" && element.matches("input, textarea")) (element as HTMLInputElement).select();
    else if (COMMANDS[name]) document.execCommand(COMMANDS[name]);
  } else if (name === "Tab") tab(element, key.shiftKey ? -1 : 1);
  else if (name === "Escape") dismiss();
  else if (name === "Enter" && element.matches(`${BUTTONS}, a[href]`)) element.click();
  else if (name === " " && element.matches(`${BUTTONS}, [type=checkbox], [type=radio]`)) element.click();
  else if (name === "Enter" && input) submit(input.form);
  else if (name.startsWith("Arrow") && step(element, name)) announce(element, "input", "change");
  else if (name.startsWith("Arrow") && input?.type === "radio") nextRadio(input, /Down|Right/.test(name) ? 1 : -1);
  else if (isEditable(element) || element.matches("input, textarea")) edit(element, key);
  else if (name in SCROLLS) scroll(element, SCROLLS[name as keyof typeof SCROLLS]);
}

function edit(element: HTMLElement, key: Key): void {
  const caret = CARET[key.key];
  if (typesText(key)) insert(element, key.key);
  else if (key.key === "Enter") breakLine(element);
  else if (key.key === "Backspace") insert(element, "");
  else if (key.key === "Delete") document.execCommand("forwardDelete");
  else if (caret && isEditable(element)) getSelection()?.modify(key.shiftKey ? "extend" : "move", ...caret);
  else if (caret) moveCaret(element as HTMLInputElement, key);
}

function moveCaret(field: HTMLInputElement, { key, shiftKey }: Key): void {
  const { selectionStart: start, selectionEnd: end, value } = field;
  if (start === null || end === null) return;
  const stride = start === end || shiftKey ? 1 : 0;
  const to =
    { ArrowLeft: Math.max(start - stride, 0), ArrowRight: end + stride }[key] ??
    (/Up|Home/.test(key) ? 0 : value.length);
  field.setSelectionRange(shiftKey ? Math.min(start, to) : to, shiftKey ? Math.max(end, to) : to);
}

function step(element: Element, arrow: string): boolean {
  if (element instanceof HTMLSelectElement) {
    const index = element.selectedIndex + (/Down|Right/.test(arrow) ? 1 : -1);
    if (element.options[index]) element.selectedIndex = index;
    return element.selectedIndex === index;
  }
  if (!(element instanceof HTMLInputElement)) return false;
  if (element.type !== "range" && !(element.type === "number" && /Up|Down/.test(arrow))) return false;
  element.stepUp(/Up|Right/.test(arrow) ? 1 : -1);
  return true;
}

function nextRadio(radio: HTMLInputElement, by: number): void {
  const all = (radio.getRootNode() as Document).querySelectorAll<HTMLInputElement>("[type=radio]:enabled");
  const group = [...all].filter(({ name, form }) => name === radio.name && form === radio.form);
  const next = group.at((group.indexOf(radio) + by) % group.length) ?? radio;
  moveFocus(next);
  next.click();
}

function tab(element: Element, by: number): void {
  const within = document.querySelector(":modal") ?? document.documentElement;
  const order: Element[] = tabbable(within, { getShadowRoot: (node) => shadowOf(node) ?? false });
  const next = order.at((Math.max(order.indexOf(element), by > 0 ? -1 : 0) + by) % order.length);
  if (next) moveFocus(next);
}

function dismiss(): void {
  const open = [...document.querySelectorAll<HTMLElement>(":popover-open, dialog:modal")].at(-1);
  if (!(open instanceof HTMLDialogElement)) open?.hidePopover();
  else if (open.dispatchEvent(new Event("cancel", { cancelable: true }))) open.close();
}

function submit(form: HTMLFormElement | null): void {
  const button = [...(form?.elements ?? [])].find((one) => /^(submit|image)$/.test((one as HTMLInputElement).type));
  if (button) (button as HTMLElement).click();
  else form?.requestSubmit();
}
