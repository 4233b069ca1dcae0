/** What the background can ask of one frame. */

import { TabwrightError } from "../bridge/errors";
import type { ElementDescriptor, Scroll } from "../protocol";
import { activity, watch } from "./activity";
import { isEditable, roleOf } from "./controls";
import { ancestry, elementAt, focused, roots } from "./dom";
import { announce, choose, fieldOf, fill, needsToggle } from "./fill";
import { type Fingerprint, fingerprintOf, forgetRows, isInSameRow, isSame } from "./fingerprint";
import { moveFocus } from "./focus";
import { destinationsOf, isNearSecret, maySubmit } from "./forms";
import { press } from "./keyboard";
import type { Key } from "./keys";
import { follow, plainLink } from "./links";
import { describe, descriptorOf, matchesOf, onlyMatch, stale } from "./locate";
import { normalise } from "./normalise";
import * as pointer from "./pointer";
import { centreOf, highlight, type Point, reach, touches } from "./reach";
import { type Extras, render } from "./render";
import { scroll } from "./scroll";
import { isFilledSecret } from "./secrets";
import { isShown } from "./sight";
import { annotationOf, controlSelector, noteAction } from "./stamps";
import { buildTree } from "./tree";

const MAX_HELD = 100;
const EMBEDDING = "iframe, frame, object, embed";
const POINTER_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click"];

/** Tells this document from every other that the frame has held. */
export const documentId = crypto.getRandomValues(new Uint32Array(2)).join("-");

const held = new Map<number, { element: WeakRef<Element>; fingerprint?: Fingerprint }>();
let lastHandle = 0;
let shownFrames: Element[] = [];
let blankings: Animation[] = [];
let disarm: (() => boolean) | undefined;

function hold(element: Element, fingerprint?: Fingerprint): number {
  held.set(++lastHandle, { element: new WeakRef(element), fingerprint });
  held.delete(lastHandle - MAX_HELD);
  return lastHandle;
}

function elementOf(handle: number): Element {
  const element = held.get(handle)?.element.deref();
  if (!element?.isConnected || !keepsItsRow(handle)) throw stale("The element");
  return element;
}

/** Scrolling to an element can make a list give it to another record. Its own name may change under the pointer. */
function keepsItsRow(handle: number): boolean {
  const { element, fingerprint } = held.get(handle) ?? {};
  const levels = fingerprint?.levels.filter(({ row }) => row !== element?.deref()) ?? [];
  return isInSameRow(levels);
}

const isFrame = (element: Element): element is HTMLIFrameElement => /^i?frame$/.test(element.localName);

const placeOf = ({ contentWindow, src }: HTMLIFrameElement) => ({ index: indexAmong(window, contentWindow), url: src });

function indexAmong(parentWindow: Window, child: Window | null): number {
  return Array.from({ length: parentWindow.length }, (_, index) => parentWindow[index]).indexOf(child ?? undefined);
}

const whole = () => document.body ?? document.documentElement;
const allInputs = () => [...roots()].flatMap((root) => [...root.querySelectorAll("input")]);
const read = (root: Element, extras: Extras = {}) => render(normalise(buildTree(root)), extras);

export const api = {
  activity,

  about: () => ({ index: window === top ? -1 : indexAmong(parent, window), url: location.href }),

  /** Null if nothing here matches. */
  read(selector: string | null, extras: Extras) {
    const matches = selector ? matchesOf(selector) : [whole()];
    if (!matches.length) return null;
    const all = new Set(matches);
    const outermost = matches.filter((one) => !ancestry(one).some((outer) => outer !== one && all.has(outer)));
    const [first] = outermost.filter((one) => !selector || isShown(one));
    if (!first) throw new TabwrightError("not_found", `${selector} matches only what is not visible.`);
    const tree =
      outermost.length > 1 ? outermost.filter(isShown).map((one) => ({ ...buildTree(one), isBlock: true })) : undefined;
    const joined = tree && normalise({ kind: "block", element: whole(), children: tree, isBlock: true });
    const { lines, links, listing, frames } = joined ? render(joined, extras) : read(first, extras);
    shownFrames = frames;
    noteAction();
    const seen = frames.map(placeOf);
    return { lines, links, listing, frames: seen, isPdf: document.contentType === "application/pdf" };
  },

  /** The handle of a frame that the last read showed. */
  frame: (position: number) => hold(shownFrames[position] ?? whole()),

  frameSelector: (position: number) => annotationOf(shownFrames[position] ?? whole()),

  /** The frames that a selector matches or, for null, the one that has the focus. */
  framesAt: (selector: string | null) =>
    (selector === null ? [focused()] : matchesOf(selector)).filter(isFrame).map(placeOf),

  /** Whether input at this point, or at the focus, may go on into another site's frame. */
  entersFrame(point: Point | null): boolean {
    const hit = point ? elementAt(point.x, point.y) : focused();
    if (!hit?.matches(EMBEDDING)) return false;
    const inner = (hit as HTMLIFrameElement).contentDocument;
    return !inner || inner.querySelector(EMBEDDING) !== null;
  },

  /** Blanks or restores the dialogs and popovers in shadow roots, which no injected style reaches. */
  blankTopLayer(isBlank: boolean) {
    for (const blanking of blankings) blanking.cancel();
    const shown = isBlank ? [...roots()].flatMap((root) => [...root.querySelectorAll(":modal, :popover-open")]) : [];
    blankings = shown.map((element) => element.animate({ opacity: [0, 0] }, { fill: "forwards" }));
  },

  /** Begins an action, if its element is still what it was. The user may have taken minutes over an approval. */
  confirm(handle: number) {
    const [element, known] = [elementOf(handle), held.get(handle)?.fingerprint];
    if (known && !isSame(element, known)) throw stale("The element");
    noteAction(element);
  },

  follow(handle: number, url: string) {
    watch();
    follow(elementOf(handle), url);
  },

  isVisible: (selector: string) => matchesOf(selector).some(isShown),

  /** Null if nothing here matches, or the focus is in another frame. */
  locate(selector: string | null) {
    const element = selector === null ? focused() : onlyMatch(selector);
    if (!element || (selector === null && isFrame(element))) return null;
    if (selector === null && window !== top && element === whole() && !isEditable(element)) return null;

    const control = (element.closest("label")?.control ?? element.closest("button")) || element;

    const descriptor = descriptorOf(element.localName === "label" ? fieldOf(element) : element);
    descriptor.secret ||= descriptorOf(fieldOf(element)).secret;
    const risks = { is_button: maySubmit(control), near_secret: isNearSecret(control, allInputs) };
    // A region's text changes all the time, and says nothing of what it is.
    const fingerprint = fingerprintOf(element);
    const handle = hold(element, roleOf(element) || fingerprint.levels.length ? fingerprint : undefined);
    return { handle, descriptor, ...risks, form_urls: destinationsOf(control), link: plainLink(element) };
  },

  holdsSecret: () => allInputs().some(isFilledSecret),

  /** The annotations of the elements that fit, those in the same context first. */
  find({ role, name, context = "" }: ElementDescriptor) {
    const { controls } = read(whole());
    const candidates = /^[a-z][a-z0-9-]*$/.test(role) ? new Set([...controls, ...matchesOf(role).filter(isShown)]) : [];
    return [...candidates].flatMap((element) => {
      const found = descriptorOf(element);
      if (found.role !== role || found.name !== name) return [];
      return [{ selector: controlSelector(element), isInContext: found.context === context }];
    });
  },

  /** Where to click. Null if it was an option of a select, which has no place on the page and is chosen at once. */
  aim(handle: number, mustBeEnabled: boolean, andArm: boolean): Point | null {
    const element = elementOf(handle);
    const select = element instanceof HTMLOptionElement && element.closest("select");
    const point = reach(select || element, mustBeEnabled);
    watch(element);
    highlight(element);
    if (andArm && !select) api.arm(handle);
    if (!select) return point;
    choose(select, (element as HTMLOptionElement).label);
    return null;
  },

  /** A box is not filled here: `toggle` says whether it needs a click. */
  fill(wrapper: number, value: string) {
    const element = fieldOf(elementOf(wrapper));
    const [handle, toggle] = [hold(element), needsToggle(element, value)];
    if (toggle === undefined) {
      api.aim(handle, true, false);
      fill(element, value);
    }
    const suggests = element.matches("[role=combobox], [aria-autocomplete], [autocomplete=off], [type=search]");
    return { handle, toggle, suggests };
  },

  focus(handle: number) {
    const element = elementOf(handle);
    watch(element);
    if (element === whole() || element === focused()) return;
    moveFocus(element);
    if (element.contains(focused()) || ancestry(focused()).some((one) => one === element)) return highlight(element);
    throw new TabwrightError("invalid_arguments", `${describe(element)} can't take the focus. Click it instead.`);
  },

  /** Swallows trusted input that would land elsewhere, because the page moved. `missed` tells if it did. */
  arm(handle: number) {
    const element = elementOf(handle);
    let isMiss: boolean | undefined;
    const check = (event: Event) => {
      const { clientX, clientY } = event as MouseEvent;
      forgetRows();
      isMiss ??= !keepsItsRow(handle) || !touches(elementAt(clientX, clientY) ?? whole(), element);
      if (!isMiss) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    disarm?.();
    for (const type of POINTER_EVENTS) addEventListener(type, check, true);
    const timer = setTimeout(() => disarm?.(), 3000);
    disarm = () => {
      clearTimeout(timer);
      for (const type of POINTER_EVENTS) removeEventListener(type, check, true);
      return isMiss === true;
    };
  },

  missed: () => disarm?.() ?? false,

  /** From a point in a child frame to the same point here. */
  outOfFrame(handle: number, { x, y }: Point, mustBeUncovered: boolean): Point {
    const frame = elementOf(handle);
    if (mustBeUncovered) reach(frame);
    const [box, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
    const left = box.left + frame.clientLeft + Number.parseFloat(style.paddingLeft);
    const point = { x: x + left, y: y + box.top + frame.clientTop + Number.parseFloat(style.paddingTop) };
    const hit = elementAt(point.x, point.y);
    if (!mustBeUncovered || hit === frame) return point;
    throw new TabwrightError("covered", `Its frame is covered by ${describe(hit ?? whole())}, so nothing was done.`);
  },

  box(handle: number) {
    const element = elementOf(handle);
    if (!isShown(element)) throw new TabwrightError("hidden", `${describe(element)} is not visible.`);
    element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x, y, width, height };
  },

  scrolled: () => ({ x: scrollX, y: scrollY }),

  centre: (handle: number) => centreOf(elementOf(handle)),

  click: (point: Point, button: number, count: number) => pointer.click(point, button, count) ?? null,

  hover: (point: Point) => void pointer.moveTo(point),

  drag: pointer.drag,

  /** False if it is not of HTML's draggable kind. */
  dragAndDrop(handle: number, from: Point, to: Point) {
    const source = elementOf(handle).closest("[draggable=true]");
    if (source) pointer.dragAndDrop(source, from, to);
    return Boolean(source);
  },

  press: (key: Key) => press(focused(), key),

  scroll(handle: number | null, direction: Scroll["direction"]) {
    const element = handle === null ? undefined : elementOf(handle);
    watch(element);
    return scroll(element, direction);
  },

  attach(handle: number, name: string, type: string, base64: string) {
    const element = elementOf(handle);
    const input = [fieldOf(element), element.querySelector("[type=file]")].find((one) => one?.matches("[type=file]"));
    if (!(input instanceof HTMLInputElement)) {
      throw new TabwrightError("invalid_arguments", `${describe(element)} is no file input. Try input[type=file].`);
    }
    if (input.disabled) throw new TabwrightError("disabled", `${describe(input)} is disabled, so nothing was done.`);
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.fromBase64(base64)], name, { type }));
    watch(input);
    highlight(element);
    input.files = transfer.files;
    announce(input, "input", "change");
  },

  travel: (by: number) => history.go(by),
};

export type PageApi = typeof api;
