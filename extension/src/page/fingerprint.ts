/** What a control stands for. A list that scrolls, sorts or turns its page gives the same element to another record. */
import { isEditable, isField } from "./controls";
import { ancestry } from "./dom";

const MAX_WORDS = 60;
const MAX_ROW_DEPTH = 6;
const ROW = "tr, li, [role=row], [role=listitem]";
// Prices and times change while a record stays the same.
const PASSING = /\d[.,:]\d\d?(?![\d.,]*\d)/;
const AGE = /\S+ \S+ ago\b/g;

/** Its own words, and those of its row. */
export type Fingerprint = [own: string[], row: string[]];

let rows = new WeakMap<Element, string[]>();

/** Rows are read once between two calls of this. */
export function forgetRows(): void {
  rows = new WeakMap();
}

export function fingerprintOf(element: Element): Fingerprint {
  const labels = isField(element) ? [...(element.labels ?? [])] : [element];
  const own = [...labels.flatMap(wordsIn), ...(element.getAttribute("aria-label")?.split(" ") ?? [])];
  const row = rowOf(element);
  if (row && !rows.has(row)) rows.set(row, wordsIn(row));
  return [own, (row && rows.get(row)) ?? []];
}

/** Words may come or go, as with a message beside a field. If some take the place of others, it is another thing. */
export function isSame(before: Fingerprint, now: Fingerprint): boolean {
  return before.every((words, part) => holdsStartOf(words, now[part] ?? []) || holdsStartOf(now[part] ?? [], words));
}

export function rowOf(element: Element): Element | undefined {
  return element.closest(ROW) ?? ancestry(element).take(MAX_ROW_DEPTH).drop(1).find(isRepeated);
}

/** Only its start, since added words push the last ones past the limit. */
function holdsStartOf(words: string[], others: string[]): boolean {
  return others.slice(0, MAX_WORDS / 2).every((word) => words.includes(word));
}

function isRepeated(element: Element): boolean {
  const look = (one: Element | null) => one && `${one.localName}.${one.classList[0]}`;
  const isLikeNeighbour = [element.previousElementSibling, element.nextElementSibling]
    .map(look)
    .includes(look(element));
  // A wrapper that holds only the control, such as a cell, says nothing of it.
  const holdsMore = element.childElementCount > 1 || [...element.childNodes].some(isText);
  return isLikeNeighbour && holdsMore;
}

const isText = (node: Node) => node instanceof Text && node.data.trim() !== "";

/** Without what the user types or chooses. */
function wordsIn(root: Element): string[] {
  const words: string[] = [];
  const collect = (node: Node) => {
    if (node instanceof Text) words.push(...(node.data.replace(AGE, "").match(/\S+/g) ?? []).slice(0, MAX_WORDS));
    if (!(node instanceof Element) || isField(node) || isEditable(node) || /^(script|style)$/.test(node.localName))
      return;
    for (let child = node.firstChild; child && words.length < MAX_WORDS; child = child.nextSibling) collect(child);
  };
  collect(root);
  return words.filter((word) => !PASSING.test(word));
}
