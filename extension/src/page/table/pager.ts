/** The controls and the words that say whether a table has more pages. */
import type { Pager } from "../../protocol";
import { givenName, isDisabled } from "../controls";
import { ancestry, squash } from "../dom";
import { matchesOf } from "../locate";
import { STAMP } from "../notation";
import { isShown } from "../sight";
import { controlSelector } from "../stamps";

const CONTROL = "a, button, input:is([type=button], [type=submit]), [role=button], [role=link]";
const PAGINATION = "nav, [class*=pagin i], [class*=paging i], [class*=pager i]";
const CURRENT = "[aria-current]:not([aria-current=false]), .this-page, .current, .active, .selected";
const NEXT =
  /^([›»>→]+|(go to )?next( page)?\W*|older\W*|(load|show|view) more.*|more|weiter|suivant|siguiente|下一页|加载更多|التالي)$/i;
const PREVIOUS = /^([‹«<←]+|\W*(go to )?prev(ious)?( page)?|\W*newer|zurück|précédent|anterior|上一页|السابق)$/i;
const RANGE = /(\d[\d,.]*)\s*(?:-|–|to)\s*\d[\d,.]*\s*(?:of|\/)\s*(\d[\d,.]*\d|\d)/i;
const NEAR_LEVELS = 5;
const MAX_CAPTION_CHARS = 80;

const namesOf = (control: Element) =>
  [squash((control as HTMLInputElement).value || control.textContent), givenName(control)].filter(Boolean);

const says = (pattern: RegExp, control: Element) => namesOf(control).some((name) => pattern.test(name));

function isEnabled(control: Element): boolean {
  const isMarked = (one: Element) =>
    isDisabled(one) || /(^|[\s_-])disabled(\s|$)/i.test(one.getAttribute("class") ?? "");
  return !ancestry(control).take(2).some(isMarked);
}

/** The smallest part of the page around the table that has controls for its pages. */
function controlsNear(table: Element, rows: Element[]): Element[] {
  const own = new Set(rows);
  const isPaging = (control: Element) => control.matches("[rel=next]") || says(NEXT, control) || isPageNumber(control);
  for (const outer of ancestry(table).take(NEAR_LEVELS)) {
    const beside = [...outer.querySelectorAll(CONTROL)].filter((one) => !ancestry(one).some((box) => own.has(box)));
    if (beside.some((one) => isPaging(one) && isShown(one))) return beside.filter(isShown);
  }
  return [];
}

const isPageNumber = (control: Element) => says(/^\d+$/, control) && control.closest(PAGINATION) !== null;

function currentPage(controls: Element[]): number {
  const bars = new Set(controls.filter(isPageNumber).map((control) => control.closest(PAGINATION) as Element));
  const marks = [...bars].flatMap((bar) => [...bar.querySelectorAll(CURRENT)]);
  return marks.map(({ textContent }) => Number.parseInt(textContent, 10)).find(Boolean) ?? 1;
}

function seenPager(controls: Element[]): Element | undefined {
  const number = String(currentPage(controls) + 1);
  return (
    controls.find((control) => control.matches("[rel=next]")) ??
    controls.find((control) => says(/next/i, control) && says(NEXT, control)) ??
    controls.find((control) => isPageNumber(control) && namesOf(control).includes(number)) ??
    controls.find((control) => says(NEXT, control))
  );
}

/** On a later page, a control is known by its name. After the link to page 2 comes the one to page 3. */
function namedPager(selector: string, name: string | null): Element | undefined {
  const isNumber = /^\d+$/.test(name ?? "");
  if (name === null || !(isNumber || STAMP.test(selector))) return matchesOf(selector).find(isShown);
  const wanted = isNumber ? String(Number(name) + 1) : name;
  const fitting = matchesOf(CONTROL).filter((one) => namesOf(one)[0] === wanted && isShown(one));
  const outside = fitting.filter((one) => !isNumber || !one.closest("td, th, [role=gridcell]"));
  if (!name) return matchesOf(selector).find(isShown);
  return outside.find((one) => one.closest(PAGINATION)) ?? outside[0];
}

export function paging(table: Element, rows: Element[], selector: string | null, name: string | null) {
  const controls = controlsNear(table, rows);
  const named = selector ? namedPager(selector, name) : undefined;
  // A control that is gone by its selector, and yet there by its looks, says that more pages follow.
  const control = named ?? (selector && name === null ? undefined : seenPager(controls));
  const pager: Pager | null = control
    ? { selector: controlSelector(control), name: namesOf(control)[0] ?? "", is_enabled: isEnabled(control) }
    : null;
  const [, first = "1", total = ""] = rangeNear(table, rows) ?? [];
  const goesBack = controls.some((one) => (one.matches("[rel=prev]") || says(PREVIOUS, one)) && isBack(one));
  return {
    pager,
    total: Number(total.replace(/\D/g, "")) || null,
    has_earlier_pages: currentPage(controls) > 1 || Number.parseInt(first, 10) > 1 || goesBack,
  };
}

/** Many a first page has a "Previous" that leads nowhere. */
function isBack(control: Element): boolean {
  const address = control.getAttribute("href");
  const leadsNowhere = control.localName === "a" && (!address || /^(#$|javascript:)/.test(address));
  return isEnabled(control) && !leadsNowhere && (control as HTMLAnchorElement).href !== location.href;
}

/** Such as "1 to 25 of 60". */
function rangeNear(table: Element, rows: Element[]): RegExpMatchArray | undefined {
  const own = new Set(rows);
  const search = (element: Element): RegExpMatchArray | undefined => {
    if (own.has(element) || /^(script|style|tbody)$/.test(element.localName)) return undefined;
    const inner = [...element.children].values().map(search).find(Boolean);
    if (inner || element.contains(rows[0] ?? table) || element.textContent.length > 4 * MAX_CAPTION_CHARS) return inner;
    const text = squash(element.textContent);
    return (text.length < MAX_CAPTION_CHARS && isShown(element) && text.match(RANGE)) || undefined;
  };
  // Beside another table, the words may be that one's.
  const isOnlyHere = (outer: Element) => outer.querySelectorAll("table, [role=grid]").length < 2;
  const outermost = [...ancestry(table).take(3)].findLast(isOnlyHere);
  return outermost && search(outermost);
}
