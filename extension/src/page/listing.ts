/** A control as data, for a caller that chooses among controls and doesn't read the notation. */
import type { Control } from "../protocol";
import { currentValue, isEditable, isField, nameOf, statesOf } from "./controls";
import { ancestry, shorten, squash } from "./dom";
import { distinctLabel } from "./fields/namesakes";
import { clean } from "./notation";
import { isSecret } from "./secrets";
import { annotationOf } from "./stamps";

const MAX_OPTIONS = 1000;
const MAX_WORDS_CHARS = 80;
const MAX_NODES = 30;
const MAX_DEPTH = 6;
const SHOWN_NODES = 0x5; // elements and text
const NEIGHBOURS = "input:not([type=hidden]), select, textarea, button, [role=checkbox], [role=radio], [role=switch]";
const ROW = "tr, [role=row]";
const HEADING = "h1, h2, h3, h4, h5, h6, [role=heading]";
const PAGE_EDGE = "header, footer, [role=banner], [role=contentinfo]";
const MENU = "nav, [role=navigation]";
const CONTENT = "main, article, section, aside, form, dialog, [role=main], [role=dialog]";

const words = (text: string | null | undefined) => shorten(squash(clean(text ?? "")), MAX_WORDS_CHARS);

/** `text` is what a link or a button shows. */
export function listed(element: Element, selector: string, role: string, text: string): Control {
  const holdsValue = isField(element) || isEditable(element);
  const form = (element as HTMLInputElement).form ?? element.closest("form");
  const dialog = element.closest("dialog, [role=dialog], [role=alertdialog]");
  return {
    selector,
    role,
    tag: element.localName,
    type: (element as HTMLInputElement).type ?? "",
    name: holdsValue ? fieldName(element, role) : text,
    before: holdsValue ? wordsBeside(element, "previousNode") : "",
    after: holdsValue ? wordsBeside(element, "nextNode") : "",
    context: holdsValue ? "" : titleAround(element),
    placeholder: words(element.getAttribute("placeholder")),
    markup_name: holdsValue ? words(element.getAttribute("name")) : "",
    value: clean(currentValue(element) ?? ""),
    options: element instanceof HTMLSelectElement ? optionsOf(element) : [],
    states: statesOf(element).map(clean),
    secret: isSecret(element),
    group: role === "radio" ? radioGroup(element) : "",
    legend: holdsValue ? legendOf(element) : "",
    form: form ? annotationOf(form) : "",
    dialog: dialog ? annotationOf(dialog) : "",
    in_menu: isInMenu(element),
  };
}

/** Empty where the page gave it no label, so that the words in front of it can serve. */
function fieldName(element: Element, role: string): string {
  const name = nameOf(element);
  if (role === "button") return clean(name);
  const isOnlyHint = ["name", "placeholder"].some((hint) => squash(element.getAttribute(hint)) === name);
  const hasLabel = (element as HTMLInputElement).labels?.length || element.matches("[aria-label], [aria-labelledby]");
  return isOnlyHint && !hasLabel ? "" : clean(name);
}

/** The nearest run of text on that side, short of another field and of a label that belongs to one. */
function wordsBeside(field: Element, step: "previousNode" | "nextNode"): string {
  const walker = document.createTreeWalker(field.closest("form") ?? field.getRootNode(), SHOWN_NODES);
  walker.currentNode = field;
  for (let count = 0; count < MAX_NODES && walker[step](); count++) {
    const node = walker.currentNode;
    const holder = node instanceof Element ? node : node.parentElement;
    if (!holder || field.contains(node) || !holder.checkVisibility()) continue;
    const owner = holder.closest("label")?.control;
    if (holder.closest(NEIGHBOURS) || (owner && owner !== field)) return "";
    if (node instanceof Text && !owner && /[\p{L}\p{N}]/u.test(node.data))
      return words(holder.querySelector(NEIGHBOURS) ? node.data : (holder as HTMLElement).innerText);
  }
  return "";
}

/** The first cell of its row, or the heading of its card. */
export function titleAround(element: Element): string {
  for (const outer of ancestry(element).drop(1).take(MAX_DEPTH)) {
    const titles = outer.matches(ROW) ? [...outer.children] : [outer.querySelector(HEADING)];
    const title = titles.find((one) => one && !one.contains(element) && /\p{L}/u.test(one.textContent));
    if (title) return words(title.textContent);
  }
  return "";
}

function optionsOf(select: HTMLSelectElement): string[] {
  const offered = [...select.options].filter((option) => !option.hidden && !option.disabled && option.value);
  return offered.slice(0, MAX_OPTIONS).map((option) => squash(clean(distinctLabel(option))));
}

function radioGroup(radio: Element): string {
  const holder = radio.closest("[role=radiogroup]");
  return radio.getAttribute("name") ?? (holder ? annotationOf(holder) : "");
}

function legendOf(field: Element): string {
  const group = field.closest("fieldset, [role=radiogroup], [role=group]");
  if (!group) return "";
  return words(
    group.localName === "fieldset" ? group.querySelector<HTMLElement>(":scope > legend")?.innerText : nameOf(group),
  );
}

export function isInMenu(element: Element): boolean {
  return ancestry(element).some(
    (outer) => outer.matches(MENU) || (outer.matches(PAGE_EDGE) && !outer.parentElement?.closest(CONTENT)),
  );
}
