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
const CURRENT = "[aria-current]:not([aria-current=false]), .this-page, .current, .active, [class*=-active], .selected";
const NEXT_WORDS = "next|nächste|weiter|suivante?|siguiente|próxim[ao]|successiv[ao]|volgende|далее|следующая";
const NEXT = new RegExp(
  `^([›»>→]+|(go to )?(page |página )?(${NEXT_WORDS})( page| seite| \\d+.{0,12})?\\W*|older\\W*` +
    "|(load|show|view|see) (\\d+ )?more.{0,20}|mehr (laden|anzeigen)|下一页|加载更多|次へ|التالي)$",
  "i",
);
const PREVIOUS = /^([‹«<←]+|\W*(go to )?prev(ious)?( page)?|\W*newer|zurück|précédent|anterior|上一页|السابق)$/i;
const RANGE = /(\d[\d,.]*)\s*(?:-|–|to|bis)\s*\d[\d,.]*\s*(?:of|von|\/)\s*(\d[\d,.]*\d|\d)/i;
const PAGE_OF = /(?:page|seite|página)\s*(\d+)\s*(?:of|von|sur|de|\/)\s*(\d+)/i;
const ONLY_NUMBERS = /^[\d\s.…|,‹›«»<>]+$/;
const NEAR_LEVELS = 10;
const BAR_LEVELS = 3;
const MAX_CAPTION_CHARS = 80;
const MAX_CAPTION_PARTS = 10;

const namesOf = (control: Element) =>
  [squash((control as HTMLInputElement).value || control.textContent), givenName(control)].filter(Boolean);

const says = (pattern: RegExp, control: Element) => namesOf(control).some((name) => pattern.test(name));

function isEnabled(control: Element): boolean {
  const isMarked = (one: Element) =>
    isDisabled(one) || /(^|[\s_-])disabled(\s|$)/i.test(one.getAttribute("class") ?? "");
  return !ancestry(control).take(2).some(isMarked);
}

const isPaging = (control: Element) => control.matches("[rel=next]") || says(NEXT, control) || isPageNumber(control);

/** A row of the table that holds its pager, and no data. */
export const isPagerRow = (row: Element) =>
  row.childElementCount === 1 &&
  row.firstElementChild?.hasAttribute("colspan") === true &&
  [...row.querySelectorAll(CONTROL)].some(isPaging);

/** Outwards from the table, as long as no other table has a claim to what stands there. */
function surroundings(table: Element): Element[] {
  const isRival = (other: Element) =>
    !table.contains(other) &&
    !other.contains(table) &&
    !other.closest("nav, aside") &&
    other.querySelectorAll("td, [role=gridcell]").length > 0 &&
    isShown(other);
  const around = [...ancestry(table).take(NEAR_LEVELS)];
  const shared = around.findIndex((outer) => [...outer.querySelectorAll("table, [role=grid]")].some(isRival));
  // Next to another table, a pager may still be this one's, and the table then isn't known to be whole.
  return shared < 0 ? around : around.slice(0, Math.max(shared, 2));
}

/** Those of the smallest part of the page around the table that has controls for its pages. */
function controlsNear(table: Element, own: Set<Element>): Element[] {
  for (const outer of surroundings(table)) {
    const beside = [...outer.querySelectorAll(CONTROL)].filter((one) => !ancestry(one).some((box) => own.has(box)));
    if (beside.some((one) => isPaging(one) && isShown(one))) return beside.filter(isShown);
  }
  return [];
}

/** The row of page numbers that a control is one of. */
function barOf(control: Element): Element | undefined {
  if (!says(/^\d+$/, control)) return undefined;
  const isBar = (outer: Element) => ONLY_NUMBERS.test(outer.textContent) && numbersIn(outer).join().includes("1,2");
  return control.closest(PAGINATION) ?? ancestry(control).drop(1).take(BAR_LEVELS).find(isBar);
}

const numbersIn = (bar: Element) => (bar as HTMLElement).innerText.match(/\d+/g) ?? [];

const isPageNumber = (control: Element) => barOf(control) !== undefined;

/** It is marked, or else it is the one number that is no link. */
function currentPage(controls: Element[]): number {
  const bars = [...new Set(controls.flatMap((control) => barOf(control) ?? []))];
  const marked = bars
    .flatMap((bar) => (bar.matches(CURRENT) ? [bar] : [...bar.querySelectorAll(CURRENT)]))
    .map(({ textContent }) => textContent);
  const linked = new Set(controls.flatMap(namesOf));
  const plain = bars.filter((bar) => ONLY_NUMBERS.test(bar.textContent)).flatMap(numbersIn);
  return (
    [...marked, ...plain.filter((one) => !linked.has(one))].map((one) => Number.parseInt(one, 10)).find(Boolean) ?? 1
  );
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
  if (!name || !(isNumber || STAMP.test(selector))) return matchesOf(selector).find(isShown);
  const wanted = isNumber ? String(Number(name) + 1) : name;
  const shape = (text = "") => (isNumber ? text : text.replace(/\d+/g, "0")); // "Show 9 more"
  const fitting = matchesOf(CONTROL).filter((one) => shape(namesOf(one)[0]) === shape(wanted) && isShown(one));
  const outside = fitting.filter((one) => !isNumber || isPageNumber(one) || !one.closest("td, th, [role=gridcell]"));
  return outside.find((one) => one.closest(PAGINATION)) ?? outside[0];
}

export function paging(table: Element, rows: Element[], selector: string | null, name: string | null) {
  const own = new Set(rows.filter((row) => !isPagerRow(row)));
  const controls = controlsNear(table, own);
  const named = selector ? namedPager(selector, name) : undefined;
  // A control that is gone by its selector, and yet there by its looks, says that more pages follow.
  const control = named ?? (selector && name === null ? undefined : seenPager(controls));
  const pager: Pager | null = control
    ? { selector: controlSelector(control), name: namesOf(control)[0] ?? "", is_enabled: isEnabled(control) }
    : null;
  const [, first = "1", total = ""] = captionNear(table, own, RANGE) ?? [];
  const [, page = "1", pages = "1"] = captionNear(table, own, PAGE_OF) ?? [];
  const goesBack = controls.some((one) => (one.matches("[rel=prev]") || says(PREVIOUS, one)) && isBack(one));
  return {
    pager,
    total: Number(total.replace(/\D/g, "")) || null,
    has_earlier_pages: currentPage(controls) > 1 || Number.parseInt(first, 10) > 1 || Number(page) > 1 || goesBack,
    has_later_pages: Number(page) < Number(pages),
  };
}

/** Many a first page has a "Previous" that leads nowhere. */
function isBack(control: Element): boolean {
  const address = control.getAttribute("href");
  const leadsNowhere = control.localName === "a" && (!address || /^(#$|javascript:)/.test(address));
  return isEnabled(control) && !leadsNowhere && (control as HTMLAnchorElement).href !== location.href;
}

/** Such as "1 to 25 of 60". */
function captionNear(table: Element, rows: Set<Element>, pattern: RegExp): RegExpMatchArray | undefined {
  const search = (element: Element): RegExpMatchArray | undefined => {
    if (rows.has(element) || /^(script|style)$/.test(element.localName)) return undefined;
    const inner = [...element.children].values().map(search).find(Boolean);
    if (inner || element.contains(table) || element.childElementCount > MAX_CAPTION_PARTS) return inner;
    const text = squash(element.textContent);
    const found = text.length < MAX_CAPTION_CHARS && text.match(pattern);
    return found && isShown(element) ? found : undefined;
  };
  return search(surroundings(table).at(-1) ?? table);
}
