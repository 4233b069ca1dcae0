/** Clicks and drags. An element is described when the button goes down, since it may be gone afterwards. */
import { phrase } from "../../bridge/phrases";
import type { InvalidField, Trigger } from "../../protocol";
import { isBox, isDisabled, nameOf } from "../controls";
import { ancestry, squash } from "../dom";
import { pressing } from "../trigger";
import { later, newId, onInput, report, send, targetOf, warn } from "./channel";
import { afterPress, beforePress, chooseOption, noteCombobox, reportPicked } from "./choices";
import { closeFields, isTypedInto, reportFields, reportSoon, touch } from "./fields";
import { forgetHovering, reportHovering } from "./hovering";
import { look } from "./looks";
import type { Action } from "./messages";
import { reportReaction, watchForReaction } from "./reactions";
import { controlAround, type Described, described, fieldAround } from "./targets";

const DRAG_PX = 8;
const DOUBLE_CLICK_MS = 400;
const GESTURE_MS = 1000;
const MAX_NAME_CHARS = 80;
const MAX_NEIGHBOURS = 200;
const BUTTONS = ["left", "middle", "right"];
const TOOLBAR = "[role=toolbar], .ql-toolbar";

interface Down extends Described {
  element: Element;
  time: number;
  x: number;
  y: number;
  /** From the element's top left. */
  within: { x: number; y: number };
  /** It shows no sign of being a control. */
  isPlain: boolean;
  field: Element | undefined;
  /** Where the items of the lists around it were, since a sortable list moves them under the pointer. */
  places: Map<Element, DOMRect>;
  trigger: Trigger | null;
  /** Where the browser's own drag has last been. Firefox doesn't say where one ends, nor always that it has. */
  carriedTo?: Point;
  /** The browser has counted it as a second or third click. */
  isRepeated?: boolean;
}

type Point = Pick<MouseEvent, "clientX" | "clientY">;

let down: Down | undefined;
let last: (Described & { id: string; element: Element; time: number; count: number }) | undefined;
let lastGesture = 0;

/** The last click, if it may be what has just opened a file chooser. */
export const lastClick = () => (last && Date.now() < last.time + 2 * GESTURE_MS ? last : undefined);

/** Ends what came before, and notes what the page shows. Gives the time of the action that begins. */
export function beginAction(): number {
  reportPicked();
  reportFields();
  lastGesture = Date.now();
  look(lastGesture);
  return lastGesture;
}

export function noteKey(): void {
  lastGesture = Date.now();
}

export function recordPresses(): void {
  onInput("pointerdown", (event) => {
    finishDrag();
    const hit = targetOf(event);
    const isOnScrollbar = hit.clientWidth > 0 && hit.scrollHeight > hit.clientHeight && event.offsetX > hit.clientWidth;
    down = isOnScrollbar ? undefined : pressOn(hit, event.clientX, event.clientY);
  });
  onInput("mousedown", ({ detail }) => down && Object.assign(down, { isRepeated: detail > 1 }));
  onInput("pointerup", (event) => {
    const press = down;
    if (!press || press.carriedTo) return;
    const isDrag = Math.hypot(event.clientX - press.x, event.clientY - press.y) > DRAG_PX;
    if (event.button === 2) return;
    down = undefined;
    // A list that opens under the button takes the option on which that is let go.
    if (isDrag && targetOf(event).closest("[role=option]") && chooseOption(targetOf(event))) return;
    const isWithinControl =
      !press.isPlain && !press.field && press.element.matches("a, button") && isOver(press, event);
    if (isDrag && !isWithinControl) reportDrag(press, event);
    else reportClick(press, BUTTONS[event.button] ?? "", heldKey(event));
  });
  onInput("contextmenu", (event) => {
    const press = down;
    down = undefined;
    later(() => (event.defaultPrevented ? press && reportClick(press, "right") : reportMenu(press)));
  });
  for (const type of ["dragstart", "dragenter", "dragover", "drop"] as const)
    onInput(type, ({ clientX, clientY }) => down && Object.assign(down, { carriedTo: { clientX, clientY } }));
  // A list may sort itself on the way, and take no drop.
  for (const type of ["drop", "dragend"] as const) onInput(type, finishDrag);
  // Each comes right before the click that the browser makes of a key or a label, however slow the page is.
  for (const type of ["keypress", "keyup", "mouseup"] as const) onInput(type, noteKey);
  // Assistive software clicks with neither a pointer nor a key.
  onInput("click", (event) => {
    const hit = targetOf(event);
    if (!event.detail && Date.now() > lastGesture + GESTURE_MS && !fieldAround(hit)) clickByKey(hit);
  });
  onInput("dblclick", (event) => targetOf(event).closest("select") && warn(phrase("double_click_not_recorded")));
}

export function clickByKey(element: Element): void {
  const { x, y } = element.getBoundingClientRect();
  const press = pressOn(element, x, y);
  if (press) reportClick(press, "left");
}

/** For a page that leaves as soon as the button is down. */
export function finishPress(): void {
  if (down && !down.carriedTo && !down.isPlain) reportClick(down, "left");
  finishDrag();
}

function finishDrag(): void {
  if (down?.carriedTo) reportDrag(down, down.carriedTo);
  down = undefined;
}

function reportMenu(press: Down | undefined): void {
  const click = press?.element.matches("a[href]") && {
    ...{ id: newId(), time: press.time, url: location.href, tool: "click", targets: [press.descriptor] },
    arguments: { selector: press.selector, button: "middle" },
  };
  send({ kind: "menu", click: click || undefined });
}

function pressOn(hit: Element, x: number, y: number): Down | undefined {
  const time = beginAction();
  const field = fieldAround(hit);
  const control = field ?? controlAround(hit);
  const element = control ?? (hit.closest("svg") && !hit.textContent ? (hit.closest("svg") ?? hit) : hit);
  if (isDisabled(element)) return undefined;
  noteCombobox(field ?? hit);
  beforePress(element);
  if (!control) watchForReaction(element);
  const box = element.getBoundingClientRect();
  const items = [...ancestry(hit).take(4)].flatMap((item) => [...(item.parentElement?.children ?? [])]);
  const places = new Map(items.slice(0, MAX_NEIGHBOURS).map((item) => [item, item.getBoundingClientRect()]));
  const within = { x: Math.max(0, Math.round(x - box.x)), y: Math.max(0, Math.round(y - box.y)) };
  const trigger = field ? null : pressing(hit, []);
  return { ...described(element), element, time, x, y, within, isPlain: !control, field, places, trigger };
}

function heldKey({ shiftKey, ctrlKey, metaKey }: MouseEvent): string | undefined {
  if (shiftKey) return "Shift";
  return ctrlKey || metaKey ? "Control" : undefined;
}

function reportClick(press: Down, button: string, hold?: string): void {
  const { element, field, selector, time } = press;
  if (field && (!isTypedInto(field) || field.matches("[type=range], [type=color]"))) {
    reportHovering(element, time);
    if (isBox(field)) touch(field).time = time;
    return;
  }
  // Its step is the upload that follows.
  if (((element as HTMLLabelElement).control ?? element).matches("input[type=file]")) return;
  if (button === "left" && !hold && chooseOption(element)) {
    forgetHovering();
    return;
  }
  const opensTab = hold && element.matches("a[href]");
  // A page can keep the browser's count from us, by cancelling `pointerdown`.
  const isRepeated = press.isRepeated ?? time < (last?.time ?? 0) + DOUBLE_CLICK_MS;
  const isAgain = isRepeated && last?.element === element && last.count < 3 && !field;
  const count = isAgain ? (last?.count ?? 0) + 1 : 1;
  const isFormatting = element.closest(TOOLBAR) !== null;
  if (!isAgain) reportHovering(element, time);
  // A click into a field may be followed by more of its text.
  if (!field) closeFields(isFormatting);
  const given = opensTab ? "middle" : button;
  const first = isAgain && last ? last : { ...press, id: undefined };
  const id = report({
    time: first.time,
    tool: "click",
    arguments: {
      selector,
      button: given === "left" ? undefined : given,
      count: count > 1 ? count : undefined,
      hold: opensTab ? undefined : hold,
      ...(press.isPlain && !hasShortName(element) ? press.within : {}),
    },
    targets: [first.descriptor],
    replaces: first.id ? [first.id] : [],
    isTentative: press.isPlain || field !== undefined || element.localName === "label",
    isFormatting,
    trigger: press.trigger,
    invalid: invalidFieldsOf(element),
  });
  last = { id, element, time, count, selector, descriptor: first.descriptor };
  if (press.isPlain) reportReaction(id);
  afterPress(element, id);
  forgetHovering();
  reportSoon();
}

function reportDrag(press: Down, { clientX, clientY }: Point): void {
  if (press.field || isSelectingText(press)) return;
  closeFields();
  const destination = destinationOf(press, clientX, clientY);
  const to = destination && described(destination);
  const offset = `${Math.round(clientX - press.x)},${Math.round(clientY - press.y)}`;
  const action: Omit<Action, "id" | "url"> = {
    time: press.time,
    tool: "drag",
    arguments: { selector: press.selector, to: to?.selector ?? offset, ...(to ? {} : press.within) },
    targets: to ? [press.descriptor, to.descriptor] : [press.descriptor],
  };
  reportHovering(press.element, press.time);
  report(action);
  forgetHovering();
}

/** A page that moves things with the pointer may let their text be selected on the way. */
function isSelectingText({ element, carriedTo, isPlain, places }: Down): boolean {
  if (carriedTo || !isPlain || getSelection()?.isCollapsed !== false) return false;
  const offsetOf = (item: Element, box: DOMRect, now = item.getBoundingClientRect()) =>
    `${Math.round(now.x - box.x)} ${Math.round(now.y - box.y)}`;
  // Scrolling moves them all alike.
  const offsets = [...places].filter(([, box]) => box.width).map(([item, box]) => offsetOf(item, box));
  return new Set(offsets).size <= 1 && getComputedStyle(element).cursor === "auto";
}

/** The item that stood there, or else the named box that is there now. Without either, a drag is by pixels. */
function destinationOf({ element, places }: Down, x: number, y: number): Element | undefined {
  const isOther = (other: Element) => !other.contains(element) && !element.contains(other) && hasShortName(other);
  const stoodThere = [...places].find(([item, box]) => holds(box, x, y) && isOther(item) && item.isConnected)?.[0];
  if (stoodThere || !hasShortName(element)) return stoodThere;
  // A copy of the element may follow the pointer.
  const isCopy = (other: Element) => squash(other.textContent) === squash(element.textContent);
  const there = document.elementsFromPoint(x, y).filter((other) => !isCopy(other));
  return there.slice(0, 2).find(isOther);
}

const holds = ({ left, right, top, bottom }: DOMRect, x: number, y: number) =>
  x >= left && x <= right && y >= top && y <= bottom;

const isOver = ({ element }: Down, { clientX, clientY }: MouseEvent) =>
  holds(element.getBoundingClientRect(), clientX, clientY);

function hasShortName(element: Element): boolean {
  const { length } = squash(element.textContent);
  return length > 0 && length <= MAX_NAME_CHARS;
}

/** Those for which the browser will refuse the form that this button sends. */
function invalidFieldsOf(element: Element): InvalidField[] {
  const { form, type, formNoValidate } = element as HTMLButtonElement;
  if (!form || type !== "submit" || formNoValidate || form.noValidate) return [];
  return [...form.querySelectorAll(":is(input, select, textarea):invalid")].map((field) => ({
    name: nameOf(field),
    cause: "",
  }));
}
