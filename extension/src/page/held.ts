/** Handles: the numbers by which the background names an element between a call's plan and its action. */
import { phrase } from "../bridge/phrases";
import { isWithin } from "./dom";
import { type Fingerprint, fingerprintOf, isInSameRow, isSame } from "./fingerprint";
import { stale } from "./locate";
import { forgetRows } from "./rows";

const MAX_HELD = 500;

const held = new Map<number, { element: WeakRef<Element>; fingerprint?: Fingerprint }>();
let lastHandle = 0;

export function hold(element: Element, fingerprint?: Fingerprint): number {
  held.set(++lastHandle, { element: new WeakRef(element), fingerprint });
  held.delete(lastHandle - MAX_HELD);
  return lastHandle;
}

export function elementOf(handle: number): Element {
  const element = held.get(handle)?.element.deref();
  if (!element?.isConnected || !keepsItsRow(handle)) throw stale(phrase("the_element"));
  return element;
}

export const peek = (handle: number) => held.get(handle)?.element.deref();

export const holdInstead = (handle: number, element: Element) =>
  void held.set(handle, { element: new WeakRef(element) });

/** As `elementOf`, but its own name must be the same too. */
export function unchangedElementOf(handle: number): Element {
  const [element, known] = [elementOf(handle), held.get(handle)?.fingerprint];
  if (known && !isSame(element, known)) throw stale(phrase("the_element"));
  return element;
}

/** Scrolling to an element can make a list give it to another record. Its own name may change under the pointer. */
export function keepsItsRow(handle: number): boolean {
  const { element, fingerprint } = held.get(handle) ?? {};
  const levels = fingerprint?.levels.filter(({ row }) => row !== element?.deref()) ?? [];
  return isInSameRow(levels);
}

/** What we typed into a row doesn't make it another record. */
export function acceptEdit(field: Element, handles: number[]): void {
  forgetRows();
  for (const entry of handles.flatMap((handle) => held.get(handle) ?? [])) {
    const element = entry.element.deref();
    if (element && entry.fingerprint?.levels.some(({ row }) => isWithin(field, row))) {
      entry.fingerprint = fingerprintOf(element);
    }
  }
}
