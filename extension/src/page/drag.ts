/** A drag made of events, step by step, since a page begins one only a moment after the press. */
import { elementAt } from "./dom";
import { both, moveTo } from "./pointer";
import type { Point } from "./reach";

/** HTML's own drag and drop, which pointer input would hand to the operating system. */
let carried: { source: Element; dataTransfer: DataTransfer; over?: Element } | undefined;

export const dragApi = {
  /** Gives whether it began HTML's own kind. Some lists make an item draggable only once it is pressed. */
  beginDrag(point: Point, isPressed: boolean): boolean {
    const pressed = (isPressed && elementAt(point.x, point.y)) || moveTo(point);
    carried = undefined;
    const isCancelled = !isPressed && !both(pressed, "down", point, { buttons: 1 });
    const source = pressed.closest("[draggable=true]");
    if (!source || isCancelled) return false;
    // In Firefox, a page may read only the data of a transfer that its own world made.
    const page = (window as unknown as { wrappedJSObject?: typeof window }).wrappedJSObject ?? window;
    carried = { source, dataTransfer: new page.DataTransfer() };
    if (!send(source, "dragstart", point)) carried = undefined;
    return carried !== undefined;
  },

  dragTo(point: Point): void {
    if (carried) carryTo(point);
    else moveTo(point, 1);
  },

  endDrag(point: Point): void {
    if (!carried) return void both(moveTo(point, 1), "up", point);
    const accepts = carryTo(point);
    send(carried.over ?? carried.source, accepts ? "drop" : "dragleave", point);
    send(carried.source, "dragend", point);
    carried = undefined;
  },
};

/** Gives whether a drop is welcome there. */
function carryTo(point: Point): boolean {
  const target = elementAt(point.x, point.y) ?? document.documentElement;
  if (carried && carried.over !== target) {
    send(target, "dragenter", point);
    if (carried.over) send(carried.over, "dragleave", point);
    carried.over = target;
  }
  return !send(target, "dragover", point);
}

function send(target: Element, type: string, { x, y }: Point): boolean {
  const init = { bubbles: true, cancelable: true, composed: true, view: window, clientX: x, clientY: y };
  return target.dispatchEvent(new DragEvent(type, { ...init, dataTransfer: carried?.dataTransfer }));
}
