/** Putting a table's cells where the browser draws them. */
import { type Box, boxesIn, paragraph, textOf } from "./boxes";
import { shorten, squash } from "./dom";

const MAX_COLUMNS = 200;
const MAX_COPY_CHARS = 60;
const GROUP_ORDER: Record<string, number> = { thead: -1, tfoot: 1 };

export function arrange(table: Box): void {
  const rank = (item: Box | string) => (typeof item === "string" ? 0 : (GROUP_ORDER[item.element.localName] ?? 0));
  table.children.sort((one, other) => rank(one) - rank(other));
  const rows = rowsIn(table);
  rows.forEach(keepOnlyCells);
  const isIndexed = rows.length > 0 && rows.every(({ element }) => element.hasAttribute("aria-rowindex"));
  if (isIndexed) arrangeByIndex(table, rows);
  else for (const group of Map.groupBy(rows, ({ element }) => element.parentElement).values()) spread(group);
}

function rowsIn(box: Box): Box[] {
  return boxesIn(box).flatMap((child) =>
    child.kind === "row" ? [child] : child.kind === "table" ? [] : rowsIn(child),
  );
}

/** What a grid puts between its cells, such as a handle to resize them by, is no column. */
function keepOnlyCells(row: Box): void {
  if (!boxesIn(row).some(({ kind }) => kind === "cell")) return;
  const isDecoration = (box: Box) =>
    box.kind !== "cell" && box.kind !== "control" && !boxesIn(box).length && !textOf(box).trim();
  row.children = row.children.filter(
    (item) => typeof item === "string" || !isDecoration(item) || item.element.matches("td, th, [role]"),
  );
}

function spanOf({ element }: Box, name: "colspan" | "rowspan"): number {
  if (element instanceof HTMLTableCellElement) return name === "colspan" ? element.colSpan : element.rowSpan;
  return Number(element.getAttribute(`aria-${name}`)) || 1;
}

/** A merged cell's text stands in each place that it covers. No cell reaches past its group of rows. */
function spread(rows: Box[]): void {
  const isMerged = (cell: Box) => spanOf(cell, "colspan") !== 1 || spanOf(cell, "rowspan") !== 1;
  if (!rows.some((row) => boxesIn(row).some(isMerged))) return;
  const places: Box[][] = rows.map(() => []);
  let width = 0;
  for (const [index, row] of rows.entries()) {
    const own = places[index] as Box[];
    let column = 0;
    for (const cell of boxesIn(row)) {
      while (own[column]) column++;
      width = Math.max(width, column + 1);
      const end = Math.max(Math.min(column + spanOf(cell, "colspan"), MAX_COLUMNS), column + 1);
      // A row that holds only a button, such as one to add a row, is no data.
      const isBar =
        boxesIn(row).length === 1 && spanOf(cell, "rowspan") === 1 && cell.element.querySelector("a, button");
      const copy = isMerged(cell) ? paragraph(cell, isBar ? "" : shorten(squash(textOf(cell)), MAX_COPY_CHARS)) : cell;
      for (const covered of places.slice(index, index + (spanOf(cell, "rowspan") || rows.length))) {
        for (let at = column; at < end; at++) covered[at] ??= copy;
      }
      own[column] = cell;
      column = end;
    }
  }
  // Pages write colspan="100" for the whole width. A column in which no cell of the table begins is not drawn.
  const table = rows[0]?.element.closest("table");
  const widest = Math.max(
    width,
    ...[...(table?.rows ?? [])]
      .slice(0, 50)
      .map(({ cells }) => [...cells].slice(0, -1).reduce((sum, cell) => sum + cell.colSpan, 1)),
  );
  for (const [index, row] of rows.entries()) {
    row.children = Array.from(places[index]?.slice(0, widest) ?? [], (cell) => cell ?? paragraph(row, ""));
  }
}

/** A virtual grid keeps its rows in any order, in pieces for its pinned columns, and only those near the view. */
function arrangeByIndex(table: Box, pieces: Box[]): void {
  const indexOf = ({ element }: Box, name: string) => Number(element.getAttribute(`aria-${name}index`));
  const cellsIn = (box: Box): Box[] =>
    boxesIn(box).flatMap((child) => (child.kind === "cell" || indexOf(child, "col") ? [child] : cellsIn(child)));
  // Some count their rows of data from 1, as they do their header.
  const isHeader = (piece: Box) => headerRows([piece]) > 0;
  const headerIndexes = pieces.filter(isHeader).map((piece) => indexOf(piece, "row"));
  const isRecounted = pieces.some(
    (piece) => !isHeader(piece) && cellsIn(piece).length && headerIndexes.includes(indexOf(piece, "row")),
  );
  const shift = isRecounted ? Math.max(...headerIndexes) : 0;
  const placeOf = (piece: Box) => indexOf(piece, "row") + (isHeader(piece) ? 0 : shift);
  const byRow = [...Map.groupBy(pieces, placeOf)].sort(([one], [other]) => one - other);
  const allCells = pieces.flatMap(cellsIn);
  const hasColumns = allCells.length > 0 && allCells.every((cell) => indexOf(cell, "col"));
  const columns = [...new Set(allCells.map((cell) => indexOf(cell, "col")))].sort((one, other) => one - other);
  const rows = byRow.map(([, parts]) => {
    const cells = parts.flatMap(cellsIn);
    const row = parts.find((part) => cellsIn(part).length) ?? (parts[0] as Box);
    if (!hasColumns || !cells.length) return { ...row, children: parts.flatMap((part) => part.children) };
    const covering = (column: number) =>
      cells.find((cell) => indexOf(cell, "col") < column && indexOf(cell, "col") + spanOf(cell, "colspan") > column);
    const at = (column: number) =>
      cells.find((cell) => indexOf(cell, "col") === column) ??
      paragraph(row, shorten(squash(textOf(covering(column) ?? "")), MAX_COPY_CHARS));
    const rest = parts.map((part) => withoutCells(part, cells)).filter(saysSomething);
    return { ...row, children: [...columns.map(at), ...rest] };
  });
  removeRows(table);
  table.children.unshift(...rows);
  const count = (name: string) => Number(table.element.getAttribute(`aria-${name}count`));
  const parts = [
    partShown(
      "rows",
      byRow.map(([index]) => index),
      count("row") > 0 ? count("row") + shift : count("row"),
      headerRows(rows),
    ),
    hasColumns ? partShown("columns", columns, count("col"), 0) : "",
  ];
  table.note = parts.filter(Boolean).join(", ");
}

const headerRows = (rows: Box[]) =>
  rows.filter(
    ({ element }) =>
      element.querySelector("[role=columnheader], th:not([scope=row])") &&
      !element.querySelector("[role=gridcell], [role=cell], td"),
  ).length;

function withoutCells(box: Box, cells: Box[]): Box {
  const kept = box.children.filter((child) => typeof child === "string" || !cells.includes(child));
  const children = kept.map((child) => (typeof child === "string" ? child : withoutCells(child, cells)));
  return box.kind === "row" ? { ...paragraph(box, ""), children } : { ...box, children };
}

const saysSomething = (box: Box): boolean =>
  box.kind === "control" || Boolean(textOf(box).trim()) || boxesIn(box).some(saysSomething);

function removeRows(box: Box): void {
  box.children = box.children.filter((child) => typeof child === "string" || child.kind !== "row");
  for (const child of boxesIn(box)) removeRows(child);
}

/** Empty if all are shown. A count of -1 says that the page doesn't know. */
function partShown(what: string, indexes: number[], count: number, headers: number): string {
  if (count >= 0 && count <= indexes.length) return "";
  const ranges: [number, number][] = [];
  for (const index of indexes.slice(headers).map((one) => one - headers)) {
    const last = ranges.at(-1);
    if (last?.[1] === index - 1) last[1] = index;
    else ranges.push([index, index]);
  }
  const listed = ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(" and ") || "none";
  return `${what} ${listed} of ${count < 0 ? "an unknown number" : count - headers}`;
}
