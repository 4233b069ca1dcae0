/** The rows of an HTML table or an ARIA grid. */
import { isShown } from "../sight";
import { treeBuilder } from "../tree";
import { headingIn, holdsBox, linkIn, textIn } from "./cell-text";
import { isPagerRow } from "./pager";
import { type Cell, placed, type Row, type Snapshot, type Window } from "./snapshot";

export const TABLE = "table:not([role=presentation], [role=none]), [role=table], [role=grid], [role=treegrid]";
const ROW = "tr, [role=row]";
const CELL = "td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]";
const MAX_SPAN = 200;
const BOLD = 600;
const NEAR_LEVELS = 8;

const numberIn = (element: Element, name: string) => Number(element.getAttribute(`aria-${name}`)) || undefined;

/** Without those of a table in a cell. A grid may be made of plain tables, one for its header and one for its rows. */
export const rowsOf = (table: Element) =>
  [...table.querySelectorAll(ROW)].filter((row) => !table.contains(row.closest(CELL)));

function cellsOf(row: Element): Element[] {
  const own = [...row.querySelectorAll(CELL)].filter((cell) => cell.parentElement?.closest(ROW) === row);
  return own.filter(
    (cell) => !row.contains(cell.parentElement?.closest(CELL) ?? null) && getComputedStyle(cell).display !== "none",
  );
}

function isHeader(row: Element, cells: Element[]): boolean {
  if (row.parentElement?.localName === "thead") return true;
  const isHeading = (cell: Element) => cell.matches("[role=columnheader], th:not([scope=row], [role=rowheader])");
  const [first, ...others] = cells;
  return (
    Boolean(first) &&
    others.every(isHeading) &&
    (isHeading(first as Element) || (others.length > 0 && !first?.textContent.trim()))
  );
}

export function gridSnapshot(table: Element, window: Window): Snapshot {
  const build = treeBuilder(table);
  const all = rowsOf(table)
    .filter((row) => isShown(row) && !isPagerRow(row))
    .map((element) => ({ element, ...placed(element, window) }))
    .filter(({ top, bottom }) => bottom - top > 1); // a flat row only sets the columns' widths
  const headerRows = headerOf(
    table,
    all.map(({ element }) => element),
  );
  const selecting = new Set<Cell["column"]>();
  const header = spread(headerRows, (cell, column) => {
    const box = build(cell);
    if (holdsBox(box) && !headingIn(box)) selecting.add(column);
    return { text: headingIn(box), link: "" };
  });
  const body = all.filter(({ element, bottom }) => !headerRows.includes(element) && bottom > window.from);
  const cells = spread(
    body.map(({ element }) => element),
    (cell, column) => {
      const box = build(cell);
      const text = textIn(box);
      return { text: selecting.has(column) && text === "false" ? "" : text, link: linkIn(box) };
    },
  );
  const rows: (Row & { isFooter: boolean })[] = body.map(({ element, top, bottom }, at) => ({
    index: numberIn(element, "rowindex"),
    top,
    bottom,
    cells: cells[at] ?? [],
    isFooter: element.parentElement?.localName === "tfoot",
  }));
  return {
    header: joined(header),
    rows: rows.filter(({ isFooter, cells }) => !isFooter && cells.length),
    footer: rows.filter(({ isFooter }) => isFooter),
    rowCount: declaredRows(table, headerRows),
    columnCount: numberIn(table, "colcount"),
  };
}

/** The declared count takes in the header's rows. */
function declaredRows(table: Element, headerRows: Element[]): number | undefined {
  const count = numberIn(table, "rowcount");
  if (count === undefined || count < 0) return count;
  return count - new Set(headerRows.map((row) => numberIn(row, "rowindex") ?? row)).size;
}

function headerOf(table: Element, rows: Element[]): Element[] {
  const marked = table.matches("table") ? leading(rows) : rows.filter((row) => isHeader(row, cellsOf(row)));
  const inHead = rows.filter((row) => row.parentElement?.localName === "thead");
  if (marked.length || inHead.length) return [...new Set([...inHead, ...marked])];
  const [first, second] = rows;
  if (!first) return [];
  return second && isBold(first) && !isBold(second) ? [first] : detachedHeader(table, first);
}

function leading(rows: Element[]): Element[] {
  // Below the names of the columns, a heading across them all begins a group of rows.
  const isGroup = (row: Element, at: number) =>
    at > 0 && cellsOf(row).length === 1 && cellsOf(rows[at - 1] as Element).length > 1;
  const end = rows.findIndex((row, at) => !isHeader(row, cellsOf(row)) || isGroup(row, at));
  return end < 0 ? rows.slice(0, 1) : rows.slice(0, end);
}

function isBold(row: Element): boolean {
  const innermost = (cell: Element) => cell.querySelector("b, strong") ?? cell;
  const filled = cellsOf(row).filter((cell) => cell.textContent.trim());
  return filled.length > 0 && filled.every((cell) => Number(getComputedStyle(innermost(cell)).fontWeight) >= BOLD);
}

/** A header that stays in view is often a table of its own, just before the one with the rows. */
function detachedHeader(table: Element, firstRow: Element): Element[] {
  for (
    let [outer, level] = [table.parentElement, 0];
    outer && level < NEAR_LEVELS;
    outer = outer.parentElement, level++
  ) {
    const tables = [...outer.querySelectorAll("table")];
    const rows = [...(tables[tables.indexOf(table as HTMLTableElement) - 1]?.rows ?? [])];
    const fits = rows.every((row) => isHeader(row, cellsOf(row)));
    if (rows.length) return fits && cellsOf(rows.at(-1) as Element).length <= cellsOf(firstRow).length + 1 ? rows : [];
  }
  return [];
}

/** A merged cell's text stands in each place that it covers. */
function spread(rows: Element[], read: (cell: Element, column: number) => Omit<Cell, "column">): Cell[][] {
  const places: Cell[][] = rows.map(() => []);
  let width = 0;
  for (const [at, row] of rows.entries()) {
    const cells = cellsOf(row);
    let column = 0;
    for (const cell of cells) {
      while (places[at]?.[column]) column++;
      const declared = numberIn(cell, "colindex");
      column = declared ? declared - 1 : column;
      const content = read(cell, column);
      const isTable = cell instanceof HTMLTableCellElement;
      const across = isTable ? cell.colSpan : (numberIn(cell, "colspan") ?? 1);
      const down = (isTable ? cell.rowSpan : numberIn(cell, "rowspan")) ?? 1;
      // Pages write colspan="100" for the whole width.
      const end = column + Math.min(across, cells.length === 1 && width ? width : MAX_SPAN);
      for (let line = at; line < (down ? at + down : rows.length); line++) {
        const covered = rows[line]?.parentElement === row.parentElement ? places[line] : undefined;
        if (!covered) break;
        for (let place = column; place < end; place++) covered[place] ??= { column: place, ...content };
      }
      column = end;
      width = Math.max(width, end);
    }
  }
  return places.map((row) => row.filter(Boolean));
}

/** A column under a group's heading is named by both. */
function joined(header: Cell[][]): Cell[] {
  const isTitle = (row: Cell[]) =>
    header.length > 1 && row.length > 1 && new Set(row.map(({ text }) => text)).size === 1;
  const named = header.filter((row, at) => at > 0 || !isTitle(row));
  return [...Map.groupBy(named.flat(), ({ column }) => column)].map(([column, cells]) => ({
    column,
    text: [...new Set(cells.map(({ text }) => text).filter(Boolean))].join(" "),
    link: "",
  }));
}
