import { focused } from "./dom";

/** A document that is not in front fires no focus events, and pages rely on them. */
export function moveFocus(element: Element): void {
  const before = focused();
  if (before === element) return;
  (element as HTMLElement).focus?.({ preventScroll: true });
  if (document.hasFocus() || focused() !== element) return;
  const send = (target: Element, type: string, relatedTarget: Element) =>
    target.dispatchEvent(new FocusEvent(type, { bubbles: /in|out/.test(type), composed: true, relatedTarget }));
  for (const type of ["blur", "focusout"]) send(before, type, element);
  for (const type of ["focus", "focusin"]) send(element, type, before);
}
