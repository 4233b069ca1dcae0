/** What a control stands for. A list that scrolls, sorts or turns its page gives the same element to another record. */
import { isEditable, isField } from "./controls";
import { ancestry, squash } from "./dom";

const MAX_PHRASES = 40;
const MAX_PHRASE_CHARS = 200;
const MAX_ROW_DEPTH = 10;
const NEIGHBOURS = 4;
const ROW = "tr, li, [role=row], [role=listitem]";
const CONTROL = "a, button, [role=button], [role=menuitem]";
// Counts, prices, amounts and ages change while a record stays the same.
const PASSING =
  /\(\d+\)|(?<![\d.,])\d[\d,]*[.,]\d\d?(?![.,]?\d)|\b\d+ ?(%|(ms|s|min|h|[kmg]b)\b)|\b(\d+|an?) \w+ ago\b|just now/gi;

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

let contents = new WeakMap<Element, Content>();
let levels = new WeakMap<Element, Level>();

/** Each row is read once between two calls of this. */
export function forgetRows(): void {
  contents = new WeakMap();
  levels = new WeakMap();
}

export function fingerprintOf(element: Element): Fingerprint {
  const found: Level[] = [];
  for (const outer of ancestry(element).take(MAX_ROW_DEPTH)) {
    const isFirst = found.every(({ row }) => row === element);
    if (!isRow(outer, element) || (contentOf(outer).isLarge && !(isFirst && outer.matches(ROW)))) continue;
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

function nameOf(element: Element): string {
  const [first] = isField(element) ? (element.labels ?? []) : [element];
  const [text = ""] = first ? contentOf(first).phrases : [];
  return steady(element.getAttribute("aria-label") ?? text);
}

const steady = (text: string) => squash(text.replace(PASSING, ""));

/** Plain boxes are rows only if another holds the same control. A column or a form's group of fields is none. */
function isRow(outer: Element, control: Element): boolean {
  if (outer.matches(ROW)) return true;
  const neighbours = neighboursOf(outer);
  if (outer === control) return !isField(control) && neighbours.length > 0;
  if (!neighbours.length || contentOf(outer).isLarge) return false;
  const name = nameOf(control);
  const holdsLikeControl = (neighbour: Element) =>
    !contentOf(neighbour).isLarge &&
    [...neighbour.getElementsByTagName(control.localName)].some((one) => nameOf(one) === name);
  return neighbours.some(holdsLikeControl);
}

function neighboursOf(row: Element): Element[] {
  const near: Element[] = [];
  for (const side of ["previousElementSibling", "nextElementSibling"] as const) {
    let one = row[side];
    for (let count = 0; one && count < NEIGHBOURS; count++, one = one[side]) near.push(one);
  }
  const isAlike = (one: Element) => row.matches(ROW) || one.classList[0] === row.classList[0];
  return near.filter((one) => one.localName === row.localName && isAlike(one));
}

function levelOf(row: Element): Level {
  let level = levels.get(row);
  if (!level) {
    const others = neighboursOf(row).map((one) => contentOf(one).phrases);
    const phrases = [...contentOf(row).phrases];
    const own = phrases.filter((phrase) => !others.some((other) => other.has(phrase)));
    const lasting = own.filter((phrase) => phrase === steady(phrase));
    // Passing figures count where nothing else tells rows apart. Of twins, all must stay.
    level = { row, keys: [lasting, own, phrases].find((keys) => keys.length) ?? [] };
    levels.set(row, level);
  }
  return level;
}

const isBareFigure = (element: Element) => !element.firstElementChild && /^[\d.,]+$/.test(element.textContent ?? "");

function contentOf(root: Element): Content {
  const known = contents.get(root);
  if (known) return known;
  const content: Content = { phrases: new Set(), hasPlainText: false, isLarge: false };
  let count = 0;
  const add = (text: string, isPlain: boolean) => {
    const phrase = squash(text.slice(0, MAX_PHRASE_CHARS));
    if (!phrase) return;
    for (const spelling of [steady(phrase), phrase]) if (spelling) content.phrases.add(spelling);
    content.hasPlainText ||= isPlain;
    content.isLarge = ++count >= MAX_PHRASES;
  };
  const collect = (element: Element, isPlain: boolean) => {
    if (element instanceof HTMLInputElement && element.type === "text" && !root.matches("label"))
      add(element.value, isPlain);
    if (isField(element) || isEditable(element) || /^(script|style)$/.test(element.localName)) return;
    // A run of text is one phrase, since a figure and its unit are often in different nodes.
    let run = "";
    for (let child = element.firstChild; child && !content.isLarge; child = child.nextSibling) {
      if (child instanceof Text || (child instanceof Element && run.trim() && isBareFigure(child)))
        run += child.textContent;
      else if (child instanceof Element) {
        add(run, isPlain);
        run = "";
        collect(child, isPlain && !child.matches(CONTROL));
      }
    }
    add(run, isPlain);
  };
  collect(root, true);
  contents.set(root, content);
  return content;
}
