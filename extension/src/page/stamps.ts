/** Annotations. A stamp is resolved through these maps, never through its attribute, which a page can forge. */

import { numberOf, stampOf } from "./notation";

// Longer ids, and those with digits, cost more tokens than a stamp.
const SHORT_ID = /^[a-z][a-z_-]{0,11}$/i;

const numbers = new WeakMap<Element, number>();
const elements = new Map<number, WeakRef<Element>>();
const collected = new FinalizationRegistry<number>((number) => elements.delete(number));
let next = 1;

/** The background hands the count from frame to frame, so that a number is used once in a tab. */
export function countFrom(number: number): void {
  next = Math.max(next, number);
}

export const nextNumber = () => next;

export const stamped = (number: number) => elements.get(number)?.deref();

export const isAnnotated = (element: Element) => numbers.has(element);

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
