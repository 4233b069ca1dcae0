/** Pointer input made of events, where the browser gives no trusted input. */
import { ancestry, elementAt } from "./dom";
import { dropFocus, moveFocus, withFocusEvents } from "./focus";
import type { Held } from "./keys";
import type { Point } from "./reach";

export const BUTTONS = { left: 0, middle: 1, right: 2 };
const HELD = [1, 4, 2];
const DRAG_STEPS = 10;
const FOCUSABLE = "a[href], button, input, select, textarea, summary, [tabindex], [contenteditable]";

let hovered: Element | undefined;

function fire(target: Element, type: string, { x, y }: Point, extra: PointerEventInit = {}): boolean {
  const passes = !/enter|leave/.test(type);
  const where = { clientX: x, clientY: y, screenX: x, screenY: y, view: window };
  const pointer = { pointerId: 0, pointerType: "mouse", isPrimary: true };
  const init = { bubbles: passes, cancelable: passes, composed: passes, ...where, ...pointer, ...extra };
  const event = type.includes("mouse") ? new MouseEvent(type, init) : new PointerEvent(type, init);
  return withFocusEvents(() => target.dispatchEvent(event));
}

export function both(target: Element, what: string, point: Point, extra?: PointerEventInit): boolean {
  fire(target, `pointer${what}`, point, extra);
  return fire(target, `mouse${what}`, point, extra);
}

export function moveTo(point: Point, buttons = 0): Element {
  const target = elementAt(point.x, point.y) ?? document.documentElement;
  if (target !== hovered) {
    const [left, entered] = [[...ancestry(hovered ?? null)], [...ancestry(target)]];
    const [leaving, entering] = [
      { relatedTarget: target, buttons },
      { relatedTarget: hovered, buttons },
    ];
    if (hovered) both(hovered, "out", point, leaving);
    for (const one of left) if (!entered.includes(one)) both(one, "leave", point, leaving);
    both(target, "over", point, entering);
    for (const one of entered.reverse()) if (!left.includes(one)) both(one, "enter", point, entering);
    hovered = target;
  }
  both(target, "move", point, { buttons });
  return target;
}

/** Gives the address of a link that wants a new tab, which the browser would refuse to an untrusted click. */
export function click(point: Point, button: number, count: number, held?: Held): string | undefined {
  let newTab: string | undefined;
  const catchNewTab = (event: Event) => {
    const link = event.composedPath().find((one) => one instanceof HTMLAnchorElement);
    if (!link || event.defaultPrevented || !/^https?:/.test(link.href) || link.hasAttribute("download")) return;
    if (button !== BUTTONS.middle && link.target !== "_blank") return;
    event.preventDefault();
    newTab = link.href;
  };
  const type = button ? "auxclick" : "click";
  const target = moveTo(point);
  addEventListener(type, catchNewTab);
  for (let detail = 1; detail <= count; detail++) {
    if (both(target, "down", point, { button, buttons: HELD[button], detail, ...held })) focusFrom(target);
    if (button === BUTTONS.right) fire(target, "contextmenu", point, { button });
    both(target, "up", point, { button, detail, ...held });
    fire(target, type, point, { button, detail, ...held });
    if (detail === 2 && !button) fire(target, "dblclick", point, { detail });
  }
  removeEventListener(type, catchNewTab);
  return newTab;
}

export function* pathBetween(from: Point, to: Point): Generator<Point> {
  for (let step = 1; step <= DRAG_STEPS; step++) {
    yield { x: from.x + ((to.x - from.x) * step) / DRAG_STEPS, y: from.y + ((to.y - from.y) * step) / DRAG_STEPS };
  }
}

function focusFrom(target: Element): void {
  const focusable = ancestry(target).find((one) => one.matches(FOCUSABLE));
  if (focusable) moveFocus(focusable);
  else dropFocus();
}
