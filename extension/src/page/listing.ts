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
const PAGE_EDGE = "header, footer, [role=banner], [role=contentinfo]";
const MENU = "nav, [role=navigation]";
const CONTENT = "main, article, section, aside, form, dialog, [role=main], [role=dialog]";

const words = (text: string | null | undefined) => shorten(squash(clean(text ?? "")), MAX_WORDS_CHARS);

/** `text` is what a link or a button shows, and `written` what the read says before its annotation. */
export function listed(element: Element, selector: string, role: string, text: string, written: string): Control {
  const holdsValue = isField(element) || isEditable(element);
  const form = (element as HTMLInputElement).form ?? element.closest("form");
  const dialog = element.closest("dialog, [role=dialog], [role=alertdialog]");
  return {
    selector,
    role,
    written: clean(written),
    tag: element.localName,
    type: (element as HTMLInputElement).type ?? "",
    name: holdsValue ? fieldName(element, role) : text,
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

function isInMenu(element: Element): boolean {
  return ancestry(element).some(
    (outer) => outer.matches(MENU) || (outer.matches(PAGE_EDGE) && !outer.parentElement?.closest(CONTENT)),
  );
}
