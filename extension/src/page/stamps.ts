/** Stamps: the numbers that name elements. One is resolved through these maps, since a page can forge its attribute. */

import { type Fingerprint, fingerprintOf, isSame, keysBeside, showsAny } from "./fingerprint";
import { numberOf, stampOf } from "./notation";
import { rowsOf } from "./rows";

// Longer ids, and those with digits, cost more tokens than a stamp.
const SHORT_ID = /^[a-z][a-z_-]{0,11}$/i;

const numbers = new WeakMap<Element, number>();
const elements = new Map<number, WeakRef<Element>>();
const fingerprints = new WeakMap<Element, Map<number, Fingerprint>>();
const collected = new FinalizationRegistry<number>((number) => elements.delete(number));
let next = 1;
/** What the action under way is aimed at, its row, and what told the rows beside that apart. */
let action: { target: Element; row?: Element; keysBeside: string[] } | undefined;

/** The background hands the count from frame to frame, so that a number is used once in a tab. */
export function countFrom(number: number): void {
  next = Math.max(next, number);
}

export const nextNumber = () => next;

/** Undefined also while its control stands for something else than when it was stamped. */
export function stamped(number: number): Element | undefined {
  const element = elements.get(number)?.deref();
  return element && !isRecycled(element, number) ? element : undefined;
}

function isRecycled(element: Element, number: number): boolean {
  const known = fingerprints.get(element)?.get(number);
  if (!known || isSame(element, known)) return false;
  if (numbers.get(element) !== number) return true;
  const row = known.levels.at(-1)?.row;
  if (!action || (element !== action.target && (!row || row !== action.row))) return true;
  // An action may change its own target and row. But after a deletion, the next row's record moves in.
  return row !== undefined && showsAny(row, action.keysBeside);
}

/** As the last read found them. */
export function rowsAround(control: Element): Element[] {
  const known = fingerprints.get(control)?.get(numbers.get(control) ?? 0);
  return (known?.levels.map(({ row }) => row) ?? rowsOf(control)).filter((row) => row !== control);
}

/** Undefined ends the action, once its changes have been read. */
export function noteAction(target?: Element): void {
  const row = target && fingerprintOf(target).levels.at(-1)?.row;
  action = target && { target, row, keysBeside: row ? keysBeside(row) : [] };
}

/** A control that stands for something else gets a new stamp, so that its old one hits nothing. */
export function controlSelector(element: Element): string {
  const old = numbers.get(element);
  if (old !== undefined && isRecycled(element, old)) numbers.delete(element);
  const selector = annotationOf(element);
  const number = numbers.get(element);
  const known = fingerprints.get(element) ?? new Map<number, Fingerprint>();
  if (number !== undefined) fingerprints.set(element, known.set(number, fingerprintOf(element)));
  return selector;
}

export function annotationOf(element: Element): string {
  let number = numbers.get(element);
  if (number === undefined) {
    // A form's `id` property may be one of its fields.
    const id = element.getAttribute("id") ?? "";
    if (SHORT_ID.test(id) && window === top && isOnly(element, `#${id}`)) return `#${id}`;
    number = next++;
    numbers.set(element, number);
    elements.set(number, new WeakRef(element));
    collected.register(element, number);
    // A clone comes with its original's stamp.
    for (const name of element.getAttributeNames()) if (numberOf(name) < number) element.removeAttribute(name);
  }
  const stamp = stampOf(number);
  if (!element.hasAttribute(stamp)) element.setAttribute(stamp, "");
  return `[${stamp}]`;
}

function isOnly(element: Element, selector: string): boolean {
  const matches = document.querySelectorAll(selector);
  return matches.length === 1 && matches[0] === element;
}
