/** Clicks that only choose a field's value, in a list or a calendar, become that field's one step. */
import { phrase } from "../../bridge/phrases";
import { isField, nameOf } from "../controls";
import { ancestry, focused } from "../dom";
import { isCombobox, isSearch, optionName } from "../fields/options";
import { isShown } from "../sight";
import { later, warn } from "./channel";
import { reportChoice } from "./fields";
import { type Described, described, isNear, popupAround } from "./targets";

const CHOICE_MS = [0, 100, 400];

interface Press {
  id: string;
  element: Element;
}

/** The last press outside a popup, and those in popups since. */
let trail: Press[] = [];
/** The combobox that was last opened or typed into, as it was before, and the actions on it since. */
let opened: { field: Element; as: Described; ids: string[] } | undefined;
let typedInto: Element | undefined;
/** The inputs' values before the last press in a popup. */
let before: { popup: Element; values: Map<HTMLInputElement, string> } | undefined;

export function focusClick(field: Element): string[] {
  const last = trail.at(-1);
  const isOnField = last && (field.contains(last.element) || (last.element as HTMLLabelElement).control === field);
  return isOnField ? [last.id] : [];
}

export function noteEdit(field: Element, id: string): void {
  typedInto = field;
  // A menu may have a search box of its own.
  const isOwnSearch = opened && opened.field.ariaExpanded === "true" && popupAround(field) !== undefined;
  if (opened && (opened.field === field || isOwnSearch)) opened.ids.push(id);
  else opened = undefined;
}

/** Before a press or a key takes effect on this element. */
export function noteCombobox(element: Element): void {
  if (opened && (opened.field.ariaExpanded === "true" || opened.field === element)) return;
  const inside = ancestry(element)
    .take(3)
    .map((outer) => (outer.childElementCount < 6 ? [...outer.querySelectorAll("[role=combobox]")] : []))
    .find((found) => found.length);
  const own = isField(element) ? element : element.closest("[role=combobox], [aria-haspopup=listbox]");
  const field = own ?? (inside?.length === 1 && !element.closest("a, button, [role=option]") ? inside[0] : undefined);
  if (!field || !isCombobox(field) || field.matches("select") || (isField(field) && isSearch(field))) return;
  opened = { field, as: described(field), ids: [] };
}

/** The option that Enter takes. */
export function activeOption(): Element | undefined {
  const id = [focused(), opened?.field].map((one) => one?.getAttribute("aria-activedescendant")).find(Boolean);
  const option = id ? (focused().getRootNode() as Document).getElementById(id) : null;
  return option && isShown(option) ? option : undefined;
}

/** False if it is no option of the open combobox. One of several choices stays a click, since each is a step. */
export function chooseOption(element: Element): boolean {
  const option = element.closest("[role=option]");
  if (!option || !opened || option.closest("[aria-multiselectable=true]")) return false;
  if (opened.field.ariaExpanded !== "true" && opened.field !== focused()) return false;
  const { field, ids, as } = opened;
  [opened, trail] = [undefined, []];
  reportChoice(field, optionName(option), ids, as);
  return true;
}

/** Before the page has heard of the press. */
export function beforePress(element: Element): void {
  const popup = popupAround(element);
  const values = new Map([...document.querySelectorAll("input")].map((input) => [input, input.value]));
  before = popup && { popup, values };
}

export function afterPress(element: Element, id: string): void {
  if (opened && (isNear(element, opened.field) || opened.field.contains(element))) opened.ids.push(id);
  if (!before || before.popup.contains(trail[0]?.element ?? null)) trail = [];
  if (!before) typedInto = undefined;
  trail.push({ id, element });
  for (const delay of before ? CHOICE_MS : []) later(reportPicked, delay);
}

/** The presses in a popup stay as they are if they set more than one field, or one that can't be typed into. */
export function reportPicked(): void {
  if (!before) return;
  const { popup, values } = before;
  const changed = [...values].filter(([input, value]) => input.value !== value && !popup.contains(input));
  const [field] = changed.length === 1 ? (changed[0] ?? []) : [];
  if (!field?.value || field.type === "hidden" || !isShown(field)) return;
  if (field.readOnly) {
    warn(phrase("choice_is_no_input", { name: nameOf(field) }));
    return;
  }
  const opener = trail.findLastIndex(({ element }) => !popup.contains(element) && isNear(element, field));
  if (opener < 0 && typedInto !== field) return;
  before = undefined;
  const way = opener < 0 ? trail.slice(-1) : trail.slice(opener);
  reportChoice(
    field,
    field.value,
    way.map(({ id }) => id),
  );
}
