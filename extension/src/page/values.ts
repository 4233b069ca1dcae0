/** A text that the user pointed at, such as a price. It is known by its place and its label, since its words change. */
import type { ElementDescriptor } from "../protocol";
import { type Candidate, hasCells, VALUE_ROLE, withoutVolatileText } from "./choosing";
import { ancestry, roots, squash } from "./dom";
import { clean } from "./notation";
import { cellsIn, ROW } from "./rows";
import { isShown } from "./sight";
import { annotationOf } from "./stamps";
import { pageLanguage, volatile } from "./volatile";

const PATH_DEPTH = 4;
const MAX_LABEL_CHARS = 80;
const MAX_CELLS = 12;
const MAX_ADDED_PRICES = 2;

/**
 * `markup` is the path of its kind of element, `context` a label that must be there, and `name` the words before it,
 * which tell it from others of its kind. A watched value takes in the prices that appear right after it.
 */
export function valueIdentityOf(element: Element, isWatched: boolean): ElementDescriptor {
  const [markup, context] = [pathOf(element), labelOf(element)];
  const alike = shownAt(markup).filter((other) => labelOf(other) === context);
  return {
    role: VALUE_ROLE,
    name: wordsBefore(element),
    context,
    markup,
    row: rowOf(element),
    had_twins: alike.length > 1,
    ends_at: isWatched ? endOf(element) : undefined,
  };
}

/** One if it is certain, and else none. */
export function valuesLike(wanted: ElementDescriptor): Candidate[] {
  const { markup = "", context = "", row = [], name, had_twins } = wanted;
  const isInRow = (element: Element) => !row.length || hasCells(rowOf(element), row, pageLanguage());
  const follows = (element: Element) => lasting(wordsBefore(element)) === lasting(name);
  const ofKind = shownAt(markup).filter((element) => isInRow(element) && labelOf(element) === context);
  let found = ofKind.length > 1 || (had_twins && !row.length) ? ofKind.filter(follows) : ofKind;
  // Another kind of element may stand in its place, as "Sold out" does in a price's.
  if (!found.length && name) {
    const inPlace = shownAt(markup.replace(/[^>]+$/, " *")).filter((element) => isInRow(element) && follows(element));
    found = inPlace.filter((element) => [context, ""].includes(labelOf(element)));
  }
  if (found.length > 1 && wanted.ends_at != null && found.every((other) => other.parentNode === found[0]?.parentNode))
    found = found.filter((element) => !found.includes(element.previousElementSibling as Element));
  const [only] = found;
  if (!only || found.length > 1) return [];
  const selector = `:is(${[only, ...pricesAfter(only, wanted.ends_at)].map(annotationOf).join(", ")})`;
  // It has been chosen already, so it is described as it was asked for.
  const asAsked = { name, title: context, uncountedTitle: context, context, row, markup, language: pageLanguage() };
  return [{ ...asAsked, selector, actionKey: selector, isPageTitle: false, isInRow: false, isKnownByMarkup: false }];
}

/** A price's sign or its cents may be in an element of their own. */
export function wholeValueAround(hit: Element): Element {
  const isPart = (inner: Element) => {
    const around = squash(inner.parentElement?.textContent);
    return getComputedStyle(inner).display.startsWith("inline") && !/\p{L}{4}|\d\s+\D*\d/u.test(around);
  };
  return ancestry(hit).find((outer) => !isPart(outer)) ?? hit;
}

function siblingsAfter(element: Element): Element[] {
  const all = [...(element.parentElement?.children ?? [])];
  return all.slice(all.indexOf(element) + 1).filter((other) => squash(other.textContent) && isShown(other));
}

/** Empty if nothing follows it. Undefined if a bare figure does, which a new price can't be told from. */
function endOf(element: Element): string | undefined {
  const [next] = siblingsAfter(element);
  return next ? lasting(next.textContent) || undefined : "";
}

/** Those between it and what followed it in the recording. */
function pricesAfter(element: Element, end: string | null | undefined): Element[] {
  if (end == null) return [];
  const after = siblingsAfter(element);
  const count = end ? after.findIndex((other) => lasting(other.textContent) === end) : after.length;
  const added = count > 0 && count <= MAX_ADDED_PRICES ? after.slice(0, count) : [];
  return added.filter((other) => other.textContent.match(volatile("money", pageLanguage())));
}

const lasting = (text: string) =>
  withoutVolatileText(squash(text), pageLanguage())
    .replace(/\p{Nd}+/gu, "#")
    .slice(0, MAX_LABEL_CHARS);

function shownAt(path: string): Element[] {
  return [...roots()].flatMap((root) => [...root.querySelectorAll(path)]).filter(isShown);
}

/** A name with digits is most often a counter's or a build's. A table's cell is known by its column. */
function pathOf(element: Element): string {
  const stepOf = (outer: Element) => {
    const id = outer.getAttribute("id") ?? "";
    const [kind] = outer.matches("body, tr") ? [] : [...outer.classList].filter((name) => !/\d/.test(name));
    const column = outer instanceof HTMLTableCellElement ? `:nth-child(${outer.cellIndex + 1})` : "";
    const name = /^\D+$/.test(id) ? `#${CSS.escape(id)}` : kind ? `.${CSS.escape(kind)}` : "";
    return CSS.escape(outer.localName) + name + column;
  };
  const outwards = [...ancestry(element).take(PATH_DEPTH)].filter(
    (outer) => outer.getRootNode() === element.getRootNode(),
  );
  return outwards.reverse().map(stepOf).join(" > ");
}

/** By markup, by a colon, or else its column's header. */
function labelOf(element: Element): string {
  const short = (text: string | null | undefined) =>
    clean(squash(text))
      .replace(/\s*[:：]$/, "")
      .slice(0, MAX_LABEL_CHARS);
  const cell = element.closest("td, dd");
  const header = cell?.previousElementSibling;
  const table = cell?.closest("table");
  const column = table?.querySelector("thead tr")?.children[(cell as HTMLTableCellElement).cellIndex];
  if (column) return short(column.textContent);
  if (header?.matches("th, dt")) return short(header.textContent);
  const own = squash(element.textContent).match(/^([^\p{Nd}:：]{1,40})[:：]/u)?.[1];
  const before = wordsBefore(element);
  return short(own ?? (/[:：]$/.test(before) ? before : ""));
}

export function wordsBefore(element: Element): string {
  for (const outer of ancestry(element).take(PATH_DEPTH)) {
    for (let node = outer.previousSibling; node; node = node.previousSibling) {
      const isSeen = node instanceof Text || (node instanceof Element && isShown(node));
      if (isSeen && squash(node.textContent)) return clean(squash(node.textContent)).slice(-MAX_LABEL_CHARS);
    }
  }
  return "";
}

function rowOf(element: Element): string[] {
  const row = element.closest(ROW);
  const others = row
    ? cellsIn(row).filter((cell) => !element.contains(cell.element) && !cell.element.contains(element))
    : [];
  return others.slice(0, MAX_CELLS).map(({ text }) => clean(text));
}
