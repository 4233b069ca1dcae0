import { focused } from "./dom";

export function moveFocus(element: Element): void {
  // Each frame has an active element, also while another frame has the focus.
  if (focused() === element && (window === top || document.hasFocus())) return;
  // In a hidden Firefox tab, focusing a frame's body doesn't focus that frame.
  if (element === document.body) (window.frameElement as HTMLElement | null)?.focus({ preventScroll: true });
  withFocusEvents(() => (element as HTMLElement).focus?.({ preventScroll: true }));
}

/** A document that is not in front fires no focus events, whoever moves the focus, and pages rely on them. */
export function withFocusEvents<T>(work: () => T): T {
  const before = focused();
  const result = work();
  const after = focused();
  if (after === before || document.hasFocus()) return result;
  const send = (target: Element, type: string, other: Element) => {
    const relatedTarget = other === document.body ? null : other;
    const init = { bubbles: /in|out/.test(type), composed: true, relatedTarget };
    if (target !== document.body || document.body.isContentEditable) target.dispatchEvent(new FocusEvent(type, init));
  };
  for (const type of ["blur", "focusout"]) send(before, type, after);
  for (const type of ["focus", "focusin"]) send(after, type, before);
  return result;
}

export const dropFocus = () => withFocusEvents(() => (focused() as HTMLElement).blur?.());
