/** The row or card that a control belongs to, and its cells. They tell a record from its neighbours. */
import { isEditable, isField } from "./controls";
import { ancestry, squash } from "./dom";
import { isCodeEditor } from "./fields/code";
import { pageLanguage, volatile } from "./volatile";

const MAX_CELLS = 40;
const MAX_CELL_CHARS = 200;
const MAX_ROW_DEPTH = 10;
const NEIGHBOURS = 4;
const MAX_STEADY_TEXTS = 20_000;
export const ROW = "tr, li, [role=row], [role=listitem]";
export const NAVIGATION = "nav, [role=navigation], .paginator, .pagination, .pager";
const BUTTON = "button, [role=button], [role=menuitem]";
const INLINE = /^(abbr|b|bdi|bdo|cite|code|del|em|font|i|img|ins|kbd|mark|q|s|small|strong|sub|sup|time|u|wbr)$/;
const NO_TEXT = /^(script|style|template|svg)$/;
const FIGURES = ["money", "count", "decimal", "measure"] as const;

export interface Cell {
  text: string;
  /** What holds it. `typed` is the value of a field. */
  kind: "text" | "link" | "button" | "label" | "typed";
  element: Element;
}

// Each read asks about much the same texts, and the patterns are slow.
const steadyTexts = new Map<string, string>();
let memories = new Map<unknown, Map<Element, unknown>>();

/** Each row is read once between two calls of this. */
export function forgetRows(): void {
  memories = new Map();
}

export function remembered<T>(compute: (element: Element) => T): (element: Element) => T {
  return (element) => {
    let known = memories.get(compute) as Map<Element, T> | undefined;
    if (!known) {
      known = new Map();
      memories.set(compute, known);
    }
    if (!known.has(element)) known.set(element, compute(element));
    return known.get(element) as T;
  };
}

export const cellsIn = remembered(readCells);
export const neighboursOf = remembered(findNeighbours);
export const steadyName = remembered(readName);
const isRowByMarkup = remembered((element) => element.matches(ROW));
/** By tag, the names of what its neighbours hold. */
const namesBeside = remembered(() => new Map<string, Set<string>>());

const isLarge = (box: Element) => cellsIn(box).length >= MAX_CELLS;

export const hasNeighbours = (row: Element) => neighboursOf(row).length > 0;

/** From the innermost outwards, since a row's buttons may be a list of their own. The control itself may be the first. */
export function rowsOf(control: Element): Element[] {
  const rows: Element[] = [];
  for (const outer of ancestry(control).take(MAX_ROW_DEPTH)) {
    const isFirst = rows.every((row) => row === control);
    if (!isRow(outer, control) || (isLarge(outer) && !(isFirst && isRowByMarkup(outer)))) continue;
    rows.push(outer);
    if (outer !== control && cellsIn(outer).some(({ kind }) => kind !== "link" && kind !== "button")) break;
  }
  return rows;
}

/** Without the ages, prices, counts and measures that change while one looks at a page. */
export function steady(text: string): string {
  let known = steadyTexts.get(text);
  if (known === undefined) {
    if (steadyTexts.size > MAX_STEADY_TEXTS) steadyTexts.clear();
    known = withoutFigures(text);
    steadyTexts.set(text, known);
  }
  return known;
}

function withoutFigures(text: string): string {
  const language = pageLanguage();
  const ageless = text.replace(volatile("age", language), "");
  if (!/\p{Nd}/u.test(ageless)) return squash(ageless);
  return squash(FIGURES.reduce((rest, kind) => rest.replace(volatile(kind, language), ""), ageless));
}

function readName(element: Element): string {
  const [first] = isField(element) ? (element.labels ?? []) : [element];
  return steady(element.getAttribute("aria-label") ?? (first && cellsIn(first)[0]?.text) ?? "");
}

/** Plain boxes are rows only if another holds the same control. A column or a form's group of fields is none. */
function isRow(outer: Element, control: Element): boolean {
  if (isRowByMarkup(outer)) return true;
  const neighbours = neighboursOf(outer);
  if (outer === control) return !isField(control) && neighbours.length > 0;
  if (!neighbours.length || isLarge(outer)) return false;
  const tag = control.localName;
  let names = namesBeside(outer).get(tag);
  if (!names) {
    const small = neighbours.filter((neighbour) => !isLarge(neighbour));
    names = new Set(small.flatMap((neighbour) => [...neighbour.getElementsByTagName(tag)].map(steadyName)));
    namesBeside(outer).set(tag, names);
  }
  return names.has(steadyName(control));
}

function findNeighbours(row: Element): Element[] {
  const near: Element[] = [];
  for (const side of ["previousElementSibling", "nextElementSibling"] as const) {
    let sibling = row[side];
    for (let count = 0; sibling && count < NEIGHBOURS; count++, sibling = sibling[side]) near.push(sibling);
  }
  const isAlike = (other: Element) =>
    isRowByMarkup(row) || other.className === row.className || other.classList[0] === row.classList[0];
  return near.filter((other) => other.localName === row.localName && isAlike(other));
}

/** Each block, link and button is a cell. A run of inline text is one, since a figure and its unit are often apart. */
function readCells(root: Element): Cell[] {
  const cells: Cell[] = [];
  let run = "";
  const add = (text: string, kind: Cell["kind"], element: Element) => {
    const cell = text && squash(text).slice(0, MAX_CELL_CHARS);
    if (cell) cells.push({ text: cell, kind, element });
    run = "";
  };
  const collect = (parent: Element, kind: Cell["kind"], holder: Element) => {
    if (parent instanceof HTMLInputElement && parent.type === "text" && !root.matches("label")) {
      add(parent.value, "typed", parent);
    }
    if (isField(parent) || isEditable(parent) || isCodeEditor(parent) || NO_TEXT.test(parent.localName)) return;
    for (let child = parent.firstChild; child && cells.length < MAX_CELLS; child = child.nextSibling) {
      if (child.nodeType === Node.TEXT_NODE) run += (child as Text).data;
      if (child.nodeType !== Node.ELEMENT_NODE) continue;
      const element = child as Element;
      const own = kindOf(element);
      if (!own && isInline(element)) collect(element, kind, holder);
      else {
        const inner = kind === "button" ? kind : (own ?? kind);
        add(run, kind, holder);
        collect(element, inner, element);
        add(run, inner, element);
      }
    }
  };
  collect(root, "text", root);
  add(run, "text", root);
  return cells;
}

function kindOf(element: Element): Cell["kind"] | undefined {
  if (element.matches(BUTTON)) return "button";
  if (element.localName === "label") return "label";
  return element.localName === "a" ? "link" : undefined;
}

const isInline = (element: Element) =>
  element.localName === "span" ? getComputedStyle(element).display === "inline" : INLINE.test(element.localName);
