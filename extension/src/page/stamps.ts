/** Stamps: the numbers that name elements. One is resolved through these maps, since a page can forge its attribute. */

import { isWithin } from "./dom";
import { type Fingerprint, fingerprintOf, isSame, rowOf } from "./fingerprint";
import { numberOf, stampOf } from "./notation";

// Longer ids, and those with digits, cost more tokens than a stamp.
const SHORT_ID = /^[a-z][a-z_-]{0,11}$/i;

const numbers = new WeakMap<Element, number>();
const elements = new Map<number, WeakRef<Element>>();
const collected = new FinalizationRegistry<number>((number) => elements.delete(number));
const fingerprints = new WeakMap<Element, Fingerprint>();
let next = 1;
/** The row or the control that the last action was aimed at, and what the rows beside it showed then. */
let actedOn: { scope: Element; neighbours: string[] } | undefined;

/** The background hands the count from frame to frame, so that a number is used once in a tab. */
export function countFrom(number: number): void {
  next = Math.max(next, number);
}

export const nextNumber = () => next;

export const stamped = (number: number) => elements.get(number)?.deref();

/** Whether a stamped control stands for something else by now. */
export function isRecycled(element: Element): boolean {
  const known = fingerprints.get(element);
  if (!known) return false;
  const now = fingerprintOf(element);
  if (isSame(known, now)) return false;
  if (!actedOn || !isWithin(element, actedOn.scope)) return true;
  // An action may change its own row. But after a deletion, the next row's record moves into it.
  return actedOn.neighbours.includes(actedOn.scope.textContent ?? "");
}

/** Undefined ends the action, once its changes have been read. */
export function noteAction(element?: Element): void {
  const scope = element && (rowOf(element) ?? element);
  const beside = [scope?.previousElementSibling, scope?.nextElementSibling];
  actedOn = scope && { scope, neighbours: beside.flatMap((one) => one?.textContent ?? []) };
}

/** A control that stands for something else gets a new stamp, so that its old one hits nothing. */
export function controlSelector(element: Element): string {
  if (isRecycled(element)) {
    elements.delete(numbers.get(element) ?? 0);
    numbers.delete(element);
  }
  const selector = annotationOf(element);
  if (numbers.has(element)) fingerprints.set(element, fingerprintOf(element));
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
