/** Giving a control a value, so that the page's scripts see the change. */
import { TabwrightError } from "../bridge/errors";
import { isEditable, isField, roleOf } from "./controls";
import { squash } from "./dom";
import { moveFocus } from "./focus";
import { describe } from "./locate";
import { clean } from "./notation";

const MAX_LISTED = 40;
const FORMATS: Record<string, string> = {
  date: "2026-12-31",
  time: "23:59",
  "datetime-local": "2026-12-31T23:59",
  month: "2026-12",
  week: "2026-W52",
  color: "#1a2b3c",
  number: "12.5",
  range: "12",
};
const FIELDS = "input:not([type=hidden]), textarea, select, [contenteditable]:not([contenteditable=false])";

const invalid = (message: string) => new TabwrightError("invalid_arguments", message);

/** A label or a wrapper stands for the one field that it holds. */
export function fieldOf(element: Element): Element {
  if (isField(element) || isEditable(element)) return element;
  const inner = element.querySelectorAll(FIELDS);
  return (element as HTMLLabelElement).control ?? (inner.length === 1 ? inner[0] : undefined) ?? element;
}

/** Whether the box must be clicked to become `value`. Undefined for what is no box. */
export function needsToggle(element: Element, value: string): boolean | undefined {
  const role = roleOf(element) ?? "";
  if (!/checkbox|radio|switch/.test(role)) return undefined;
  const wanted = /^(true|on|yes|1|checked)$/i.test(value.trim());
  if (!wanted && !/^(false|off|no|0|unchecked|)$/i.test(value.trim())) {
    throw invalid(`${describe(element)} takes "true" or "false".`);
  }
  const isChecked = (element as HTMLInputElement).checked ?? element.ariaChecked === "true";
  if (isChecked && !wanted && role.includes("radio")) throw invalid("A radio button is cleared by choosing another.");
  return wanted !== isChecked;
}

export function fill(element: Element, value: string): void {
  if (element instanceof HTMLSelectElement) choose(element, value);
  else if (isEditable(element)) typeOver(element, value);
  else if (element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && takesText(element))) {
    if (element.readOnly) throw new TabwrightError("disabled", `${describe(element)} is read-only. Try clicking it.`);
    if (element.type in FORMATS) setFormatted(element as HTMLInputElement, value.trim());
    else setText(element, value);
  } else {
    const isFile = element.matches("[type=file]");
    throw invalid(`${describe(element)} takes no text. Use ${isFile ? "upload_file" : "click or press_key"}.`);
  }
}

export function announce(element: Element, ...types: string[]): void {
  for (const type of types) element.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
}

export function choose(select: HTMLSelectElement, value: string): void {
  const options = [...select.options];
  const find = (wanted: string) => {
    const text = squash(wanted).toLowerCase();
    const partly = options.filter(({ label }) => text && label.toLowerCase().includes(text));
    return (
      options.find(({ label }) => squash(label) === squash(wanted)) ??
      options.find((option) => option.value === wanted) ??
      options.find(({ label }) => squash(label).toLowerCase() === text) ??
      (partly.length === 1 ? partly[0] : undefined)
    );
  };
  const several = select.multiple && !find(value);
  const chosen = (
    several
      ? value
          .replace(/^\[|\]$|"/g, "")
          .split(",")
          .filter(Boolean)
      : [value]
  ).map(find);
  if (chosen.includes(undefined)) {
    const labels = options.slice(0, MAX_LISTED).map(({ label }) => clean(squash(label)));
    const more = options.length > MAX_LISTED ? ", … Read it by its selector for all" : "";
    throw new TabwrightError(
      "not_found",
      `${describe(select)} has no such option. It has: ${labels.join(", ")}${more}.`,
    );
  }
  if (chosen.some((option) => option?.disabled)) throw new TabwrightError("disabled", "That option is disabled.");
  moveFocus(select);
  for (const option of options) option.selected = chosen.includes(option);
  announce(select, "input", "change");
}

const takesText = (input: HTMLInputElement) => !/^(file|button|submit|reset|image|hidden)$/.test(input.type);

function setFormatted(input: HTMLInputElement, value: string): void {
  const trial = Object.assign(document.createElement("input"), { type: input.type });
  trial.value = value;
  const [min, max] = [Number(input.min || 0), Number(input.max || 100)];
  if (input.type === "range" && !(Number(value) >= min && Number(value) <= max)) {
    throw invalid(`${describe(input)} takes a number from ${min} to ${max}.`);
  }
  if (input.type === "color" ? trial.value !== value.toLowerCase() : value && !trial.value) {
    throw invalid(`${describe(input)} takes a value like ${FORMATS[input.type]}.`);
  }
  moveFocus(input);
  input.value = value;
  announce(input, "input", "change");
}

function setText(field: HTMLInputElement | HTMLTextAreaElement, value: string): void {
  if (field.maxLength >= 0 && value.length > field.maxLength) {
    throw invalid(`${describe(field)} takes at most ${field.maxLength} characters.`);
  }
  moveFocus(field);
  field.select();
  typing(field, value, () => {
    // This world's setter passes by React's own, so React sees a change too.
    field.value = value;
    field.dispatchEvent(
      new InputEvent("input", { bubbles: true, composed: true, inputType: "insertText", data: value }),
    );
  });
  announce(field, "change");
}

function typeOver(element: Element, value: string): void {
  moveFocus(element);
  // From inside its first paragraph, since an editor drops text that lands beside its paragraphs.
  const [first, last] = [innermost(element, "firstChild"), innermost(element, "lastChild")];
  getSelection()?.setBaseAndExtent(first, 0, last, last.childNodes.length);
  typing(element, value, () => {
    element.textContent = value;
    announce(element, "input");
  });
}

function innermost(element: Element, end: "firstChild" | "lastChild"): Element {
  const child = element[end];
  return child instanceof Element && child.hasChildNodes() && isEditable(child) ? innermost(child, end) : element;
}

/** Between key events, which autocompletes listen for. */
function typing(element: Element, value: string, otherwise: () => void): void {
  const key = { key: value.at(-1) ?? "Backspace", bubbles: true, composed: true };
  element.dispatchEvent(new KeyboardEvent("keydown", key));
  if (!insert(element, value)) otherwise();
  element.dispatchEvent(new KeyboardEvent("keyup", key));
}

/** Replaces the selection as typing does, which gives trusted input events. */
export function insert(element: Element, text: string): boolean {
  const active = (element.getRootNode() as Document).activeElement;
  if (!active?.contains(element) || (active === document.body) !== (element === document.body)) return false;
  const inputType = text ? "insertText" : "deleteContentBackward";
  const init = { inputType, data: text, bubbles: true, cancelable: true, composed: true };
  // An editor that keeps its own model takes the text from here.
  if (isEditable(element) && !element.dispatchEvent(new InputEvent("beforeinput", init))) return true;
  if (!text) return document.execCommand("delete");
  const [first, ...others] = isEditable(element) ? text.split(/\r?\n/) : [text];
  const isTyped = document.execCommand("insertText", false, first);
  for (const line of others) {
    document.execCommand("insertParagraph");
    if (line) document.execCommand("insertText", false, line);
  }
  return isTyped;
}
