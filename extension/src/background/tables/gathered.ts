/** The rows of many snapshots of one table, each once and in order. */
import type { Cell, Row, Snapshot } from "../../page/table/snapshot";

const SAME_PLACE_PX = 2;

type Cells = Map<Cell["column"], Cell>;

const keyOf = ({ cells }: Row) => JSON.stringify(cells.map(({ text }) => text));

export class Gathered {
  readonly header: Cells = new Map();
  footer: Row[] = [];
  rowCount: number | undefined;
  columnCount: number | undefined;
  /** Two snapshots in a row had no row in common. */
  hasGap = false;
  private readonly numbered = new Map<number, Cells>();
  private plain: Row[] = [];

  get isNumbered(): boolean {
    return this.numbered.size > 0;
  }

  get size(): number {
    return this.numbered.size + this.plain.length;
  }

  /** A virtual grid keeps its rows in any order, and in pieces for its pinned columns. */
  add({ header, rows, footer, rowCount, columnCount }: Snapshot): void {
    merge(this.header, header);
    Object.assign(this, { footer, rowCount, columnCount });
    if (!rows.length || rows.some(({ index }) => index === undefined)) this.addPlain(rows);
    else
      for (const { index = 0, cells } of rows)
        this.numbered.set(index, merge(this.numbered.get(index) ?? new Map(), cells));
  }

  /** Whether rows without numbers would join those that are known. */
  joins(rows: Row[]): boolean {
    return !this.plain.length || !rows.length || this.isNumbered || this.overlap(inOrder(rows)) !== undefined;
  }

  /** The numbers of the rows, if they have any, without a hole and without one that has yet to load. */
  isUnbroken(): boolean {
    const numbers = [...this.numbered.keys()].sort((one, other) => one - other);
    const hasHole = numbers.some((number, at) => at > 0 && number !== (numbers[at - 1] ?? 0) + 1);
    return !this.hasGap && !hasHole;
  }

  rows(): Cells[] {
    const numbered = [...this.numbered].sort(([one], [other]) => one - other).map(([, cells]) => cells);
    return [...numbered, ...this.plain.map(({ cells }) => merge(new Map(), cells))];
  }

  columns(): Cell["column"][] {
    const all = new Set(this.header.keys());
    for (const row of this.rows()) for (const column of row.keys()) all.add(column);
    return [...all].sort((one, other) => (typeof one === "number" ? one - Number(other) : 0));
  }

  private addPlain(given: Row[]): void {
    const rows = inOrder(given);
    const start = this.plain.length && rows.length ? this.overlap(rows) : this.plain.length;
    this.hasGap ||= start === undefined;
    this.plain.length = Math.min(this.plain.length, start ?? this.plain.length);
    for (const row of rows) this.plain.push(row);
  }

  /** Where the first of these rows stands among the known ones. Rows may be alike, so their place decides. */
  private overlap(rows: Row[]): number | undefined {
    const keys = rows.map(keyOf);
    const from = Math.max(this.plain.length - rows.length, 0);
    const known = this.plain.slice(from).map(keyOf);
    const fitting = known.flatMap((_, at) =>
      known.slice(at).every((key, next) => key === keys[next]) ? from + at : [],
    );
    const distance = (at: number) => Math.abs((this.plain[at]?.top ?? 0) - (rows[0]?.top ?? 0));
    const [nearest] = fitting.sort((one, other) => distance(one) - distance(other));
    if (nearest !== undefined) return nearest;
    // A row whose text has changed meanwhile, as a clock's does, is still in its place.
    const inPlace = this.plain.findIndex((_, at) => at >= from && distance(at) < SAME_PLACE_PX);
    return inPlace < 0 ? undefined : inPlace;
  }
}

/** A list that reuses its elements has them in any order. Cards that stand side by side keep theirs. */
function inOrder(rows: Row[]): Row[] {
  const sorted = rows.toSorted((one, other) => one.top - other.top);
  const isStack = sorted.every((row, at) => !at || row.top >= (sorted[at - 1]?.bottom ?? 0) - SAME_PLACE_PX);
  return isStack ? sorted : rows;
}

/** A cell that is empty while it loads doesn't replace one that was read. */
function merge(known: Cells, cells: Cell[]): Cells {
  for (const cell of cells) if (cell.text || !known.has(cell.column)) known.set(cell.column, cell);
  return known;
}
