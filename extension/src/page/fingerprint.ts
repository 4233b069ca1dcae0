/** What a control stands for. A list that scrolls, sorts or turns its page gives the same element to another record. */
import { isEditable, isField } from "./controls";
import { ancestry, squash } from "./dom";
import { isCodeEditor } from "./fields/code";

const MAX_PHRASES = 40;
const MAX_PHRASE_CHARS = 200;
const MAX_ROW_DEPTH = 10;
const NEIGHBOURS = 4;
export const ROW = "tr, li, [role=row], [role=listitem]";
const CONTROL = "a, button, [role=button], [role=menuitem]";
// Counts, prices, amounts and ages change while a record stays the same.
const PASSING =
  /\(\d+\)|(?<![\d.,])\d[\d,]*[.,]\d\d?(?![.,]?\d)|\b\d+ ?(%|(ms|s|min|h|[kmg]b)\b)|\b(\d+|an?) \w+ ago\b|just now/gi;
const MAY_PASS = /\d|ago|now/i;

/** A row, and the phrases that tell it from its neighbours. */
interface Level {
  row: Element;
  keys: string[];
}

export interface Fingerprint {
  name: string;
  /** From the innermost row outwards, since a row's buttons may be a list of their own. */
  levels: Level[];
}

interface Content {
  /** Each text and typed value, as it stands and without its passing figures. */
  phrases: Set<string>;
  hasPlainText: boolean;
  isLarge: boolean;
}

let memories = new Map<unknown, Map<Element, unknown>>();

/** Each row is read once between two calls of this. */
export function forgetRows(): void {
  memories = new Map();
}

function remembered<T>(compute: (element: Element) => T): (element: Element) => T {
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

const contentOf = remembered(readContent);
const levelOf = remembered(readLevel);
const nameOf = remembered(readName);
const neighboursOf = remembered(findNeighbours);
const isRowByMarkup = remembered((element) => element.matches(ROW));
/** By tag, the names of what its neighbours hold. */
const namesBeside = remembered(() => new Map<string, Set<string>>());

export function fingerprintOf(element: Element): Fingerprint {
  const found: Level[] = [];
  for (const outer of ancestry(element).take(MAX_ROW_DEPTH)) {
    const isFirst = found.every(({ row }) => row === element);
    if (!isRow(outer, element) || (contentOf(outer).isLarge && !(isFirst && isRowByMarkup(outer)))) continue;
    found.push(levelOf(outer));
    if (outer !== element && contentOf(outer).hasPlainText) break;
  }
  return { name: nameOf(element), levels: found };
}

export const isSame = (element: Element, known: Fingerprint) =>
  nameOf(element) === known.name && isInSameRow(known.levels);

/** Text may be added to a row, such as a message beside a field. */
export function isInSameRow(known: Level[]): boolean {
  return known.every(({ row, keys }) => keys.every((key) => contentOf(row).phrases.has(key)));
}

export function keysBeside(row: Element): string[] {
  return neighboursOf(row).flatMap((neighbour) => levelOf(neighbour).keys);
}

export const showsAny = (row: Element, keys: string[]) => keys.some((key) => contentOf(row).phrases.has(key));

function readName(element: Element): string {
  const [first] = isField(element) ? (element.labels ?? []) : [element];
  const [text = ""] = first ? contentOf(first).phrases : [];
  return steady(element.getAttribute("aria-label") ?? text);
}

const steady = (text: string) => squash(MAY_PASS.test(text) ? text.replace(PASSING, "") : text);

/** Plain boxes are rows only if another holds the same control. A column or a form's group of fields is none. */
function isRow(outer: Element, control: Element): boolean {
  if (isRowByMarkup(outer)) return true;
  const neighbours = neighboursOf(outer);
  if (outer === control) return !isField(control) && neighbours.length > 0;
  if (!neighbours.length || contentOf(outer).isLarge) return false;
  const tag = control.localName;
  let names = namesBeside(outer).get(tag);
  if (!names) {
    const small = neighbours.filter((neighbour) => !contentOf(neighbour).isLarge);
    names = new Set(small.flatMap((neighbour) => [...neighbour.getElementsByTagName(tag)].map(nameOf)));
    namesBeside(outer).set(tag, names);
  }
  return names.has(nameOf(control));
}

function findNeighbours(row: Element): Element[] {
  const near: Element[] = [];
  for (const side of ["previousElementSibling", "nextElementSibling"] as const) {
    let one = row[side];
    for (let count = 0; one && count < NEIGHBOURS; count++, one = one[side]) near.push(one);
  }
  const isAlike = (one: Element) =>
    isRowByMarkup(row) || one.className === row.className || one.classList[0] === row.classList[0];
  return near.filter((one) => one.localName === row.localName && isAlike(one));
}

function readLevel(row: Element): Level {
  const others = neighboursOf(row).map((one) => contentOf(one).phrases);
  const phrases = [...contentOf(row).phrases];
  const own = phrases.filter((phrase) => !others.some((other) => other.has(phrase)));
  const lasting = own.filter((phrase) => phrase === steady(phrase));
  // Passing figures count where nothing else tells rows apart. Of twins, all must stay.
  return { row, keys: [lasting, own, phrases].find((keys) => keys.length) ?? [] };
}

const isBareFigure = (element: Element) => !element.firstElementChild && /^[\d.,]+$/.test(element.textContent ?? "");

function readContent(root: Element): Content {
  const content: Content = { phrases: new Set(), hasPlainText: false, isLarge: false };
  let count = 0;
  const add = (text: string, isPlain: boolean) => {
    const phrase = text && squash(text.slice(0, MAX_PHRASE_CHARS));
    if (!phrase) return;
    const lasting = steady(phrase);
    if (lasting) content.phrases.add(lasting);
    content.phrases.add(phrase);
    content.hasPlainText ||= isPlain;
    content.isLarge = ++count >= MAX_PHRASES;
  };
  const collect = (element: Element, isPlain: boolean) => {
    if (element instanceof HTMLInputElement && element.type === "text" && !root.matches("label"))
      add(element.value, isPlain);
    if (isField(element) || isEditable(element) || isCodeEditor(element) || /^(script|style)$/.test(element.localName))
      return;
    // A run of text is one phrase, since a figure and its unit are often in different nodes.
    let run = "";
    for (let child = element.firstChild; child && !content.isLarge; child = child.nextSibling) {
      const { nodeType } = child;
      if (nodeType === Node.TEXT_NODE) run += (child as Text).data;
      else if (nodeType !== Node.ELEMENT_NODE) continue;
      else if (run.trim() && isBareFigure(child as Element)) run += child.textContent;
      else {
        add(run, isPlain);
        run = "";
        collect(child as Element, isPlain && !(child as Element).matches(CONTROL));
      }
    }
    add(run, isPlain);
  };
  collect(root, true);
  return content;
}
