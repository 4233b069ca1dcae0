/** Whether a table has more pages, by the markup, addresses and figures around it. Its words play no part. */
import type { Pager } from "../../protocol";
import { givenName, isDisabled } from "../controls";
import { ancestry, squash } from "../dom";
import { matchesOf } from "../locate";
import { STAMP } from "../notation";
import { isShown } from "../sight";
import { controlSelector } from "../stamps";
import { type Extent, pairCaption, rowsCaption, withAsciiDigits } from "./captions";

const CONTROL = "a, button, input:is([type=button], [type=submit]), [role=button], [role=link], [onclick]";
const PAGINATION = "[class*=pagin i], [class*=paging i], [class*=pager i]";
const CURRENT = "[aria-current]:not([aria-current=false]), .current, .active, [class*=-active], .selected";
// Names in the markup are a programmer's, and stay the same when the page is translated.
const IN_MARKUP = { next: /(^|[^a-z])next(?![a-z])|[a-z]Next(?![a-z])/, previous: /(^|[^a-z])prev|[a-z]Prev/ };
// Browsers mirror these in right-to-left text, so they keep their meaning there.
const ARROWS = { next: /^[›>»❯]|[›>»❯]$/, previous: /^[‹<«❮]|[‹<«❮]$/ };
const NEAR_LEVELS = 10;
const BAR_LEVELS = 3;
const BELOW_PX = 120;
const MAX_CAPTION_CHARS = 120;
const MAX_CAPTION_PARTS = 10;

type Way = keyof typeof ARROWS;

const namesOf = (control: Element) =>
  [squash((control as HTMLInputElement).value || control.textContent), givenName(control)].filter(Boolean);

const numberIn = (text: string | null | undefined) =>
  Number(withAsciiDigits(squash(text)).match(/^\d+$/)?.[0] ?? Number.NaN);

const numberOf = (control: Element) => numberIn(squash(control.textContent) || namesOf(control)[0]);

function isEnabled(control: Element): boolean {
  const isMarked = (box: Element) =>
    isDisabled(box) || /(^|[\s_-])disabled(\s|$)/i.test(box.getAttribute("class") ?? "");
  return !ancestry(control).take(2).some(isMarked);
}

/** Undefined for a control that loads no other address. */
function addressOf(control: Element): URL | undefined {
  const address = control.localName === "a" ? control.getAttribute("href") : null;
  return address && !/^(#$|javascript:)/i.test(address)
    ? (URL.parse(address, document.baseURI) ?? undefined)
    : undefined;
}

const withoutFigures = ({ origin, pathname }: URL | Location) =>
  origin + pathname.replace(/([/_-](page|p)[/_-]?)?\d+/g, "").replace(/\/+$/, "");

function isMarkedAs(way: Way, control: Element): boolean {
  if (control.matches(way === "next" ? "[rel~=next]" : "[rel~=prev]")) return true;
  const address = addressOf(control);
  if (address && withoutFigures(address) !== withoutFigures(location) && !control.closest(PAGINATION)) return false;
  const wrapper = control.parentElement?.childElementCount === 1 ? control.parentElement : null;
  const markup = [control, wrapper].flatMap((box) =>
    ["id", "class", "name", "data-testid"].map((name) => box?.getAttribute(name)),
  );
  return markup.some((name) => IN_MARKUP[way].test(name ?? "")) || ARROWS[way].test(namesOf(control)[0] ?? "");
}

/** A row of the table that holds its pager, and no data. */
export function isPagerRow(row: Element): boolean {
  if (row.childElementCount !== 1 || !row.firstElementChild?.hasAttribute("colspan")) return false;
  const controls = [...row.querySelectorAll(CONTROL)];
  const isAllControls = squash(row.textContent) === squash(controls.map(({ textContent }) => textContent).join(" "));
  const isLast = !row.nextElementSibling && isAllControls && controls.some(staysOnPage);
  return isLast || controls.some((control) => isMarkedAs("next", control) || barOf(control));
}

/** Outwards from the table, as long as no other table has a claim to what stands there. */
function surroundings(table: Element): Element[] {
  // A table of one row only lays out its controls, as many a pager does.
  const isRival = (other: Element) =>
    !table.contains(other) &&
    !other.contains(table) &&
    !other.closest("nav, aside") &&
    other.querySelectorAll("tr, [role=row]").length > 1 &&
    other.querySelector("td, [role=gridcell]") !== null &&
    isShown(other);
  const around = [...ancestry(table).take(NEAR_LEVELS)];
  const shared = around.findIndex((outer) => [...outer.querySelectorAll("table, [role=grid]")].some(isRival));
  // Next to another table, a pager may still be this one's, and the table then isn't known to be whole.
  return shared < 0 ? around : around.slice(0, Math.max(shared, 2));
}

/** Those of its pieces of text that are only a number. */
function numbersIn(bar: Element): { value: number; holder: Element }[] {
  const walker = document.createTreeWalker(bar, NodeFilter.SHOW_TEXT);
  const found = [];
  while (walker.nextNode()) {
    const { parentElement: holder, textContent } = walker.currentNode;
    const value = numberIn(textContent?.replace(/[.…|,[\]]/g, " "));
    if (holder && value >= 0 && !holder.closest("select")) found.push({ value, holder });
  }
  return found;
}

/** The row of page numbers that a control is one of. */
function barOf(control: Element): Element | undefined {
  if (Number.isNaN(numberOf(control))) return undefined;
  const isBar = (outer: Element) =>
    outer.querySelectorAll("tr").length < 2 &&
    numbersIn(outer).some(({ value }, at, all) => all[at + 1]?.value === value + 1);
  return ancestry(control).drop(1).take(BAR_LEVELS).find(isBar);
}

/** It is marked, or else it is the one number that is no link. */
function currentPage(bar: Element): number {
  const numbers = numbersIn(bar);
  const isMarked = ({ holder }: { holder: Element }) =>
    ancestry(holder).some((box) => box !== bar && bar.contains(box) && box.matches(CURRENT));
  const isPlain = ({ holder }: { holder: Element }) => !holder.closest(CONTROL) || !isEnabled(holder);
  return (numbers.find(isMarked) ?? numbers.find(isPlain))?.value ?? 1;
}

/** A link to this list with another query or figure, or a control whose effect only its script or its server knows. */
function staysOnPage(control: Element): boolean {
  const address = addressOf(control);
  if (!address) return control.localName !== "a" || control.matches("[href], [onclick], [role], [tabindex]");
  const isAnchor = address.href.startsWith(`${location.href.replace(/#.*/, "")}#`) && !/\d/.test(address.hash);
  return withoutFigures(address) === withoutFigures(location) && address.href !== location.href && !isAnchor;
}

/** What stands around one table. */
class Margins {
  private readonly controls: Element[];
  private readonly rows: Set<Element>;
  private readonly around: Element[];
  private readonly bottom: number;
  private readonly lastRow: Element;

  constructor(
    private readonly table: Element,
    rows: Element[],
  ) {
    this.rows = new Set(rows.filter((row) => !isPagerRow(row) && row.parentElement?.localName !== "tfoot"));
    this.lastRow = [...this.rows].at(-1) ?? table;
    this.around = surroundings(table);
    this.bottom = table.getBoundingClientRect().bottom;
    const all = [...(this.around.at(-1) ?? table).querySelectorAll(CONTROL)];
    this.controls = all.filter(
      (control) => !ancestry(control).some((box) => this.rows.has(box)) && !control.contains(table) && isShown(control),
    );
  }

  /** Those of the smallest part of the page around the table that has any. */
  private nearest(test: (control: Element) => unknown): Element[] {
    const passing = this.controls.filter(test);
    const inside = this.around.values().map((outer) => passing.filter((control) => outer.contains(control)));
    return inside.find((found) => found.length) ?? [];
  }

  /** Undefined where the page has no row of page numbers. */
  pageNumbers(): (Extent & { next?: Element }) | undefined {
    const links = this.nearest(barOf);
    const bar = links[0] && barOf(links[0]);
    if (!bar) return undefined;
    const current = currentPage(bar);
    const next = links.find((link) => numberOf(link) === current + 1);
    return { hasEarlier: current > 1, hasLater: links.some((link) => numberOf(link) > current), next };
  }

  /** Of "›" and "»", the first turns one page. */
  marked(way: Way): Element | undefined {
    const found = this.nearest((control) => isMarkedAs(way, control));
    return found.find((control) => control.matches("[rel]")) ?? found[0];
  }

  /** Controls just below the table whose purpose nothing but their words tells. */
  unexplained(): Element[] {
    const rows = [...this.rows];
    const savesRows = (control: Element) => {
      const { form, type } = control as HTMLButtonElement;
      return form?.contains(this.table) && type === "submit" && rows.some((row) => row.querySelector("[name]"));
    };
    return this.controls.filter(
      (control) =>
        this.isBelow(control) &&
        staysOnPage(control) &&
        isEnabled(control) &&
        !control.matches("[aria-haspopup], [aria-expanded], [download], [type=reset]") &&
        Number.isNaN(numberOf(control)) &&
        !savesRows(control),
    );
  }

  /** Such as "1 to 25 of 60", or "1 / 3". */
  caption(rowCount: number): Extent | undefined {
    const search = (
      element: Element,
      read: (text: string, holder: Element) => Extent | undefined,
    ): Extent | undefined => {
      if (this.rows.has(element) || /^(script|style|select|time)$/.test(element.localName)) return undefined;
      const inner = [...element.children]
        .values()
        .map((child) => search(child, read))
        .find(Boolean);
      if (inner || element.contains(this.table) || element.childElementCount > MAX_CAPTION_PARTS) return inner;
      const text = squash(element.textContent);
      if (text.length > MAX_CAPTION_CHARS || !/\p{Nd}/u.test(text) || element.querySelector("select")) return undefined;
      // Page numbers in a row are no caption.
      return isShown(element) && numbersIn(element).every(({ holder }) => !holder.closest(CONTROL))
        ? read(text, element)
        : undefined;
    };
    const outermost = this.around.at(-1) ?? this.table;
    const isAtPager = (holder: Element) => this.isBelow(holder) || holder.closest(PAGINATION) !== null;
    return (
      search(outermost, (text) => rowsCaption(text, rowCount)) ??
      search(outermost, (text, holder) => (isAtPager(holder) ? pairCaption(text, rowCount) : undefined))
    );
  }

  private isBelow(element: Element): boolean {
    const follows = this.lastRow.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;
    const { top, bottom } = element.getBoundingClientRect();
    const isBeside = !this.table.contains(element) && bottom < this.bottom;
    return Boolean(follows) && !isBeside && top < this.bottom + BELOW_PX;
  }
}

/** On a later page, a control is known by its name. After the link to page 2 comes the one to page 3. */
function namedPager(selector: string, name: string | null): Element | undefined {
  const number = numberIn(name);
  if (!name || !(number >= 0 || STAMP.test(selector))) return matchesOf(selector).find(isShown);
  const shape = (text = "") => text.replace(/\p{Nd}+/gu, "0"); // "Show 9 more"
  const fits = (control: Element) =>
    number >= 0
      ? numberOf(control) === number + 1 && (barOf(control) || !control.closest("td, th, [role=gridcell]"))
      : shape(namesOf(control)[0]) === shape(name);
  const fitting = matchesOf(CONTROL).filter((control) => fits(control) && isShown(control));
  return fitting.find((control) => control.closest(`nav, ${PAGINATION}`)) ?? fitting[0];
}

/** Many a first page has a "Previous" that leads nowhere. */
function leadsBack(control: Element | undefined): boolean {
  const leadsNowhere = control?.localName === "a" && (addressOf(control)?.href ?? location.href) === location.href;
  return control !== undefined && isEnabled(control) && !leadsNowhere;
}

/** Of two like controls side by side, the one before "Next" goes back. */
function twinBefore(next: Element | undefined): Element | undefined {
  if (!next || !Number.isNaN(numberOf(next))) return undefined;
  const isTwin = (other: Element) => other.localName === next.localName && other.classList[0] === next.classList[0];
  const twins = [...(next.parentElement?.children ?? [])].filter(isTwin);
  return twins.length === 2 && twins[1] === next && staysOnPage(twins[0] as Element) ? twins[0] : undefined;
}

const asPager = (control: Element): Pager => ({
  selector: controlSelector(control),
  name: namesOf(control)[0] ?? "",
  is_enabled: isEnabled(control),
});

/** `rowCount` is of the whole page, of which a virtual grid draws only some `rows`. */
export function paging(
  table: Element,
  rows: Element[],
  rowCount: number,
  selector: string | null,
  name: string | null,
) {
  const margins = new Margins(table, rows);
  const [numbers, caption] = [margins.pageNumbers(), margins.caption(rowCount)];
  const named = selector ? namedPager(selector, name) : undefined;
  // A control that is gone by its selector, and yet there by its markup, says that more pages follow.
  const control = named ?? (selector && name === null ? undefined : (margins.marked("next") ?? numbers?.next));
  const isWhole =
    caption?.total === rowCount || (caption && !caption.total && !caption.hasEarlier && !caption.hasLater);
  const isExplained = control || numbers || isWhole || selector;
  const figures = caption ?? numbers;
  return {
    pager: control ? asPager(control) : null,
    possible_pagers: isExplained ? [] : margins.unexplained().map(asPager),
    total: caption?.total ?? null,
    has_earlier_pages: figures ? figures.hasEarlier : leadsBack(margins.marked("previous") ?? twinBefore(control)),
    has_later_pages: figures?.hasLater ?? false,
  };
}
