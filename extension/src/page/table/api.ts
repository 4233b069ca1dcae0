/** What the background asks of a frame while it reads a table. */

import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import { awaitFrames, watch } from "../activity";
import { roots } from "../dom";
import { matchesOf } from "../locate";
import { STAMP } from "../notation";
import { announceScroll, scrollerOf } from "../scroll";
import { withSecretsMasked } from "../secrets";
import { isShown } from "../sight";
import { annotationOf } from "../stamps";
import { cardsAround, cardsSnapshot, listAt, listIn, pathOf } from "./cards";
import { gridSnapshot, rowsOf, TABLE } from "./grid-rows";
import { paging } from "./pager";
import type { Snapshot } from "./snapshot";

/** A table, or else a way to list the cards, which a virtual list replaces as it scrolls. */
let chosen: { root: Element; cards?: () => Element[]; listPath?: string } | undefined;

let isObserved = true;

function current() {
  if (!chosen?.root.isConnected) throw new TabwrightError("stale", phrase("table_went_away"));
  const { root, cards } = chosen;
  const rows = cards ? cards() : rowsOf(root);
  // A grid's header scrolls sideways only, and pinned columns not at all.
  const inner = root.matches("table") || cards ? (rows.at(-1)?.parentElement ?? root) : root;
  return { root, cards, rows, down: scrollerOf(inner, "y"), across: scrollerOf(inner, "x") };
}

function sizeOf(table: Element): number {
  const rows = rowsOf(table);
  const height = Math.max(Number(table.getAttribute("aria-rowcount")), rows.length);
  return height * Math.min(rows.at(-1)?.childElementCount ?? 0, 5);
}

/** Without those that only lay out other tables, or are a part of a grid. */
function tablesIn(regions: ParentNode[]): Element[] {
  const all = regions.flatMap((region) => [...region.querySelectorAll(TABLE)]).filter(isShown);
  const isLayout = (table: Element) =>
    table.matches("table") &&
    [...table.querySelectorAll(TABLE)].some((inner) => rowsOf(inner).length > 1 && sizeOf(inner) > sizeOf(table));
  const isPart = (table: Element) => all.some((outer) => outer !== table && outer.contains(table) && !isLayout(outer));
  return all.filter((table) => !isLayout(table) && !isPart(table) && rowsOf(table).length);
}

function largest(tables: Element[]): Element | undefined {
  const isMenu = (table: Element) => table.closest("nav, aside, [role=navigation]") !== null;
  const sizes = new Map(tables.map((table) => [table, isMenu(table) ? 0 : sizeOf(table)]));
  return tables.toSorted((one, other) => (sizes.get(other) ?? 0) - (sizes.get(one) ?? 0))[0];
}

function asList(list: Element | undefined, region: Element): typeof chosen {
  return list && { root: list, cards: () => cardsAround(list, region), listPath: pathOf(list) };
}

/** With `areCards`, an earlier page has shown that even a lone match is a card. */
function byMatches(selector: string, areCards: boolean): typeof chosen {
  const matches = matchesOf(selector).filter(isShown);
  const [first] = matches;
  if (!first) return undefined;
  const asCards = { root: first.parentElement ?? first, cards: () => matchesOf(selector) };
  if (areCards) return asCards;
  if (matches.every((one) => one.matches(TABLE))) return { root: largest(matches) ?? first };
  const table = first.matches("tbody, thead, tr, [role=row], [role=rowgroup]") ? first.closest(TABLE) : undefined;
  const inner = table ?? (matches.length === 1 ? largest(tablesIn([first])) : undefined);
  if (inner) return { root: inner };
  const isOneCard = matches.length === 1 && first.matches("li, article, [role=listitem], [role=article]");
  return matches.length > 1 || isOneCard ? asCards : (asList(listIn(first), first) ?? asCards);
}

/** An annotation ends with its page, so on a later one a table is known by its position, and a list by its path. */
function choose(selector: string | null, position: number | null, listPath: string) {
  const tables = tablesIn([...roots()]);
  const isNamed = selector !== null && !(position !== null && STAMP.test(selector));
  const known = listPath ? listAt(listPath) : undefined;
  const main = document.querySelector("main, [role=main]") ?? document.body;
  const regionOf = (list: Element) =>
    selector === null ? main : (isNamed && matchesOf(selector).find((one) => one.contains(list))) || list;
  if (known) chosen = asList(known, regionOf(known));
  else if (isNamed) chosen = byMatches(selector, position === -1 && !listPath);
  else {
    const table = position === null ? largest(tables) : tables[position];
    chosen = table ? { root: table } : (position ?? -1) < 0 ? asList(listIn(main), main) : undefined;
  }
  if (!chosen) return null;
  const { root, cards } = chosen;
  const isCandidate = (one: Element) => one !== root && rowsOf(one).length > 1;
  const rivals = isNamed ? matchesOf(selector).filter((one) => tables.includes(one)) : tables;
  const others = position === null && !cards ? rivals.filter(isCandidate).map(annotationOf) : [];
  return { position: cards ? -1 : tables.indexOf(root), others, listPath: chosen.listPath ?? "" };
}

/** Enough to tell whether other rows are drawn now. */
function view() {
  const { rows, down, across, root } = current();
  const words = [rows[0], rows[rows.length >> 1], rows.at(-1)].map((row) => row?.textContent).join();
  return {
    signature: `${rows.length} ${words.length} ${words.slice(0, 2000)}`,
    top: down.scrollTop,
    height: down.clientHeight,
    maxTop: down.scrollHeight - down.clientHeight,
    left: across.scrollLeft,
    width: across.clientWidth,
    maxLeft: across.scrollWidth - across.clientWidth,
    isObserved,
    isRightToLeft: getComputedStyle(across).direction === "rtl",
    isBusy: root.closest("[aria-busy=true]") !== null || root.querySelector("[aria-busy=true]") !== null,
  };
}

/** A list may load more once an observer sees its end. When ours has been told of a scroll, so has the page's. */
function noteWhenObserved(root: Element): void {
  isObserved = false;
  const observer = new IntersectionObserver(() => {
    isObserved = true;
    observer.disconnect();
  });
  observer.observe(root);
}

export const tableApi = {
  chooseTable: choose,
  tableView: view,

  tablePaging(rowCount: number, selector: string | null, name: string | null) {
    const { root, rows } = current();
    return {
      ...paging(root, rows, rowCount, selector, name),
      language: root.closest("[lang]")?.getAttribute("lang") ?? "",
    };
  },

  /** Of the rows that end below `from`. */
  tableSnapshot(from: number | null): Snapshot {
    const { root, cards, rows, down } = current();
    const edge = down === document.scrollingElement ? 0 : down.getBoundingClientRect().top;
    const window = { from: from ?? Number.NEGATIVE_INFINITY, origin: edge - down.scrollTop };
    const snapshot = cards ? cardsSnapshot(rows, window) : gridSnapshot(root, window);
    const cells = snapshot.rows.flatMap((row) => row.cells);
    // A plain field may repeat a password.
    if (root.querySelector("input")) {
      const masked = withSecretsMasked(cells.map(({ text }) => text));
      for (const [at, cell] of cells.entries()) cell.text = masked[at] ?? "";
    }
    return snapshot;
  },

  scrollTable(top: number, left: number): void {
    const { root, down, across } = current();
    watch(root);
    awaitFrames();
    noteWhenObserved(root);
    down.scrollTo({ top, behavior: "instant" });
    across.scrollTo({ left, behavior: "instant" });
    for (const box of new Set([down, across])) announceScroll(box);
  },
};
