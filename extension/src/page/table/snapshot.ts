/** What a table shows at one moment. */

export interface Cell {
  /** The same for each cell of a column: its position or, in a card, what kind of part it is. */
  column: number | string;
  text: string;
  link: string;
}

export interface Row {
  /** Its own number, where the page gives one. */
  index?: number;
  /** From the top of what scrolls. */
  top: number;
  bottom: number;
  cells: Cell[];
}

export interface Snapshot {
  header: Cell[];
  rows: Row[];
  footer: Row[];
  /** Of data, as the page declares them. -1 says that it doesn't know. */
  rowCount?: number;
  columnCount?: number;
}

/** Rows that end above this are left out. */
export interface Window {
  from: number;
  /** Where the top of what scrolls is in the viewport. */
  origin: number;
}

export function placed(element: Element, { origin }: Window): Pick<Row, "top" | "bottom"> {
  // A row may have no box of its own.
  const boxed = element.getClientRects().length ? element : (element.firstElementChild ?? element);
  const { top, bottom } = boxed.getBoundingClientRect();
  return { top: top - origin, bottom: bottom - origin };
}
