/** What a person needs to judge a control: its row or dialog, its form's values, and the words beside it. */
import type { Review, ReviewField, TypedValue } from "../protocol";
import { currentValue, isBox, isChecked, isEditable, isField, nameOf } from "./controls";
import { ancestry, shorten, squash } from "./dom";
import { fingerprintOf } from "./fingerprint";
import { peek } from "./held";
import { descriptorOf } from "./locate";
import { isSecret } from "./secrets";

const MASK = "••••••••";
const MAX_FIELDS = 300;
const MAX_LOOSE_FIELDS = 30;
const MAX_VALUE_CHARS = 5000;
const MAX_LINE_CHARS = 160;
const MAX_CONTEXT_CHARS = 400;
const MAX_NODES = 200;
const NEAREST_LINES = 2;
const TELLING_LINES = 4;
const DIALOG = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true], .modal";
const BUTTON_TYPES = "[type=submit], [type=button], [type=image], [type=reset]";
const FIELDS = `input:not(${BUTTON_TYPES}), textarea, select, [contenteditable]:not([contenteditable=false])`;
const NO_TEXT = `button, [role=button], [role=menuitem], script, style, nav, legend, ${FIELDS}`;
const TOKEN = /token|nonce|[cx]srf|sess|signature|viewstate|validation|captcha|hash|secret|key/i;
const AMOUNT_OR_ADDRESS = /\p{Sc}|\d\s?([A-Z]{3}\b|[元円원]|zł|kr\b|Kč|руб)|\b[A-Z]{3}\s?\d|\d[.,]\d\d\b|\S@\S+\.\w/u;

const isVisible = (element: Element) => element.checkVisibility({ visibilityProperty: true });

export const formOf = (element: Element) => (element as HTMLInputElement).form ?? element.closest("form");

export const dialogOf = (element: Element) => ancestry(element).find((outer) => outer.matches(DIALOG));

export const hasOpenDialog = () => [...document.querySelectorAll(DIALOG)].some(isVisible);

/** Its form's or, where there is no form, those of the smallest box around it that has any. */
export function fieldsAround(control: Element, row?: Element): Element[] {
  const form = formOf(control);
  if (form) {
    // A field that is named `elements` hides the form's own property.
    const own = Reflect.get(HTMLFormElement.prototype, "elements", form) as HTMLFormControlsCollection;
    return [...new Set([...form.querySelectorAll(FIELDS), ...own])].filter((field) => field.matches(FIELDS));
  }
  const outermost = row ?? dialogOf(control);
  for (const box of ancestry(control)) {
    const all = box.querySelectorAll(FIELDS);
    if (all.length > MAX_LOOSE_FIELDS) break;
    const fields = [...all].filter((field) => !formOf(field) && isVisible(field));
    if (fields.length || box === outermost) return fields;
  }
  return [];
}

/** The innermost that says something, since a row's buttons may be a list of their own. */
export function rowAround(control: Element): Element | undefined {
  const rows = fingerprintOf(control).levels.map(({ row }) => row);
  const dialog = dialogOf(control);
  return rows.find((row) => row !== control && (!dialog || dialog.contains(row)) && linesIn(row, control).length);
}

export function reviewOf(
  control: Element,
  name: string,
  row: Element | undefined,
  fields: Element[],
  typed: TypedValue[],
): Review {
  const dialog = dialogOf(control);
  const lines = [dialog, row].flatMap((box) => (box ? linesIn(box, control) : []));
  const heading = () => squash(document.querySelector("main h1, h1")?.textContent) || document.title;
  const context = [...new Set(lines)].join(" · ") || descriptorOf(control).context || heading();
  const coming = new Map(typed.map((value) => [peek(value.handle), value]));
  const toType = (field: Element) => [...ancestry(field).take(3)].map((outer) => coming.get(outer)).find(Boolean);
  return {
    control: name,
    context: shorten(context, MAX_CONTEXT_CHARS),
    fields: shownFields(fields, toType),
    beside: row
      ? []
      : linesBeside(control, dialog).filter((line) => !context.slice(0, MAX_CONTEXT_CHARS).includes(line)),
  };
}

/** Namesakes are told apart by their groups, as a billing and a shipping address are. */
function shownFields(fields: Element[], toType: (field: Element) => TypedValue | undefined): ReviewField[] {
  const shown = fields.flatMap((field) => {
    const entry = shownField(field, toType(field));
    return entry ? [{ field, entry }] : [];
  });
  const namesakes = Map.groupBy(shown, ({ entry }) => entry.label);
  return shown.slice(0, MAX_FIELDS).map(({ field, entry }) => {
    const group = !entry.is_hidden && namesakes.get(entry.label)?.[1] && descriptorOf(field).context;
    return group ? { ...entry, label: `${group}: ${entry.label}` } : entry;
  });
}

function shownField(field: Element, typed: TypedValue | undefined): ReviewField | undefined {
  if (field.matches(":disabled")) return undefined;
  const markupName = field.getAttribute("name") ?? "";
  if (field.matches("[type=hidden]")) {
    const { value } = field as HTMLInputElement;
    if (!value || !markupName || TOKEN.test(markupName)) return undefined;
    const isMasked = /passw|card|cv[cv]/i.test(markupName) || /^\d{14,19}$/.test(value);
    return { label: markupName, value: isMasked ? MASK : shorten(value, MAX_LINE_CHARS), is_hidden: true };
  }
  const is_typed = typed !== undefined;
  if (isBox(field)) {
    const isTicked = typed ? typed.value !== "false" : isChecked(field);
    const row = field.closest("tr, [role=row]");
    if (!isTicked && (row || field.matches("[type=radio]"))) return undefined;
    const label = (row && linesIn(row, field).join(" · ")) || nameOf(field);
    return { label: shorten(label, MAX_LINE_CHARS), value: isTicked ? "☑" : "☐", is_typed };
  }
  const held = isSecret(field) ? field.value : (currentValue(field) ?? "");
  const value = typed ? (typed.is_added ? held : "") + typed.value : held;
  const is_hidden = !isVisible(field);
  if (is_hidden && !value) return undefined;
  const label = descriptorOf(field).name || markupName;
  return { label, value: isSecret(field) && value ? MASK : shorten(value, MAX_VALUE_CHARS), is_typed, is_hidden };
}

const linesIn = (box: Element, control: Element) => linesFrom(box, box, control, "nextNode");

/** The lines just before it, and the nearest that hold an amount or an address. */
function linesBeside(control: Element, dialog: Element | undefined): string[] {
  const root = dialog ?? control.closest("body") ?? control.getRootNode();
  const before = linesFrom(control, root, control, "previousNode");
  const after = linesFrom(control, root, control, "nextNode");
  const isTelling = (line: string) => AMOUNT_OR_ADDRESS.test(line);
  const telling = before.filter(isTelling).slice(0, TELLING_LINES);
  const chosen = before.filter((line, at) => at < NEAREST_LINES || telling.includes(line)).reverse();
  return [...new Set([...chosen, ...after.filter(isTelling).slice(0, telling.length ? 1 : TELLING_LINES)])];
}

/** The visible text of each block, in the order of the walk. Controls and the labels of fields are left out. */
function linesFrom(start: Node, root: Node, control: Element, step: "nextNode" | "previousNode"): string[] {
  const isLeftOut = (element: Element) =>
    element === control ||
    element.matches(NO_TEXT) ||
    (element instanceof HTMLLabelElement && element.control !== null) ||
    (!isVisible(element) && getComputedStyle(element).display !== "contents");
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT, (node) => {
    if (node instanceof Element) return isLeftOut(node) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_SKIP;
    return (node as Text).data.trim() && !control.contains(node) ? NodeFilter.FILTER_ACCEPT : NodeFilter.FILTER_SKIP;
  });
  walker.currentNode = start;
  const blocks = new Map<Element | undefined, string[]>();
  for (let count = 0; count < MAX_NODES && walker[step](); count++) {
    const { parentElement, data } = walker.currentNode as Text;
    const block = ancestry(parentElement).find((outer) => !isInLine(outer, root));
    blocks.set(block, [...(blocks.get(block) ?? []), data]);
  }
  const texts = [...blocks.values()].map((parts) => (step === "nextNode" ? parts : parts.reverse()).join(" "));
  return texts.map((text) => shorten(squash(text), MAX_LINE_CHARS)).filter((line) => /[\p{L}\p{N}]/u.test(line));
}

/** Outside the control's own row, the cells of a row make one line, such as "Total $49". */
function isInLine(element: Element, root: Node): boolean {
  const { display } = getComputedStyle(element);
  return display.startsWith("inline") || (display === "table-cell" && element.parentElement !== root);
}

export const isMultiline = (field: Element) => field.localName === "textarea" || (!isField(field) && isEditable(field));
