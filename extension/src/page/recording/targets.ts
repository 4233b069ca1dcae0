/** Which element the user meant, and how a replay finds it. */
import type { ElementDescriptor } from "../../protocol";
import { isBox, isEditable, isField, roleOf } from "../controls";
import { ancestry, parentOf } from "../dom";
import { codeEditorAround } from "../fields/code";
import { identityOf } from "../identity";
import { forgetRows } from "../rows";

const MAX_DEPTH = 8;
const NAMING = ["name", "aria-label", "title", "data-testid"];
const PRESSED_INPUTS = /^(button|submit|reset|image|file|hidden)$/;

/** `selector` is used only where the descriptor doesn't tell the element from others. */
export interface Described {
  descriptor: ElementDescriptor;
  selector: string;
}

export function described(element: Element): Described {
  forgetRows();
  return { descriptor: identityOf(element), selector: selectorOf(element) };
}

export function selectorOf(element: Element): string {
  const root = element.getRootNode() as Document | ShadowRoot;
  const tag = CSS.escape(element.localName);
  const id = element.getAttribute("id") ?? "";
  const attributes = NAMING.filter((name) => element.getAttribute(name));
  const own = [
    ...(/^\D+$/.test(id) ? [`${tag}#${CSS.escape(id)}`] : []),
    ...attributes.map((name) => `${tag}[${name}=${JSON.stringify(element.getAttribute(name)?.replace(/\s/g, " "))}]`),
  ];
  const unique = own.find((selector) => root.querySelectorAll(selector).length === 1);
  const parent = element.parentElement;
  if (unique || !parent) return unique ?? tag;
  const alike = [...parent.children].filter(({ localName }) => localName === element.localName);
  return `${selectorOf(parent)} > ${tag}${alike.length > 1 ? `:nth-of-type(${alike.indexOf(element) + 1})` : ""}`;
}

/** The control that holds it, by its markup or by the pointer's shape. */
export function controlAround(element: Element): Element | undefined {
  const outwards = [...ancestry(element).take(MAX_DEPTH)].filter((outer) => !outer.matches("html, body"));
  const marked = outwards.find((outer) => roleOf(outer) || outer.matches("label, [onclick]"));
  const control = marked ?? outwards.find(beginsPointer);
  if (!control || roleOf(control) || control.localName === "label") return control;
  // A list may take the clicks of all its items, and a replay must then press the same item.
  return outwards.slice(0, outwards.indexOf(control)).findLast(isOneOfSeveral) ?? control;
}

const isOneOfSeveral = (item: Element) =>
  item.matches("li, tr, [role=row], [role=listitem]") && item.parentElement?.childElementCount !== 1;

function beginsPointer(element: Element): boolean {
  const showsHand = (one: Element | null) => one !== null && getComputedStyle(one).cursor === "pointer";
  return showsHand(element) && !showsHand(parentOf(element));
}

/** The field, editor or box whose value this element's input changes. */
export function fieldAround(element: Element): Element | undefined {
  const editor = codeEditorAround(element);
  if (editor) return editor;
  // An editor that is a frame of its own takes the clicks below its text too.
  if (element === document.documentElement && document.body?.isContentEditable) return document.body;
  if (isField(element)) return PRESSED_INPUTS.test(element.type) ? undefined : element;
  if (isEditable(element))
    return [...ancestry(element)].findLast((outer) => isEditable(outer) && outer.contains(element));
  if (element instanceof HTMLOptionElement) return element.closest("select") ?? undefined;
  const control = controlAround(element);
  const named = (control as HTMLLabelElement | undefined)?.control ?? control;
  // A menu's item that shows a tick closes its menu, so its state can't be read afterwards.
  return named && isBox(named) && !roleOf(named)?.startsWith("menu") ? named : undefined;
}

/** The box around it that lies over the page, as a menu or a calendar does. */
export function popupAround(element: Element): Element | undefined {
  return ancestry(element).find((outer) => /^(absolute|fixed)$/.test(getComputedStyle(outer).position));
}

export const isNear = (element: Element, field: Element) =>
  ancestry(field)
    .take(4)
    .some((outer) => !outer.matches("html, body, form") && outer.contains(element));
