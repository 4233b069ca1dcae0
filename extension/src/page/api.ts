/** What the background can ask of one frame. */

import { TabwrightError } from "../bridge/errors";
import { phrase } from "../bridge/phrases";
import type { ElementDescriptor, Spot, Trigger } from "../protocol";
import { perform } from "./actions";
import { activity, watch } from "./activity";
import { VALUE_ROLE } from "./choosing";
import { isEditable, roleOf } from "./controls";
import { ancestry, elementAt, focused, roots } from "./dom";
import { dragApi } from "./drag";
import { changeOfDrawings, noteDrawings } from "./drawing";
import { fieldApi } from "./fields/api";
import { editApi, noteFields } from "./fields/edits";
import { editorFrameOf, fieldOf } from "./fields/field";
import { selectOnly } from "./fields/native";
import { heldValue, typingApi } from "./fields/typing";
import { fingerprintOf } from "./fingerprint";
import { destinationsOf, isNearSecret, maySubmit } from "./forms";
import { glanceApi } from "./glance";
import { elementOf, hold, keepsItsRow, unchangedElementOf } from "./held";
import { namedOnHover } from "./hover";
import { hasMarkup, identityOf, namesakesAmong, regionOf } from "./identity";
import { keepForms } from "./keeping-forms";
import { press } from "./keyboard";
import type { Held, Key } from "./keys";
import { follow, plainLink } from "./links";
import { describe, descriptorOf, matchesOf, onlyMatch } from "./locate";
import { changeOfLook, noteLook } from "./look";
import { normalise } from "./normalise";
import { offers } from "./offers";
import * as pointer from "./pointer";
import { centreOf, highlight, type Point, reach, reachSpot, touches } from "./reach";
import { type Extras, render } from "./render";
import { forgetRows } from "./rows";
import { scrollerOf } from "./scroll";
import { allInputs, isFilledSecret, withSecretsMasked } from "./secrets";
import { isShown } from "./sight";
import { annotationOf, controlSelector, noteAction } from "./stamps";
import { tableApi } from "./table/api";
import { hasStarted, ownTimer } from "./timers";
import { buildTree } from "./tree";
import { pressing, triggerApi } from "./trigger";
import { uploadApi } from "./upload";
import { valuesLike } from "./values";
import { keepTree, state, words } from "./words";
import { askWorld } from "./world/channel";
import type { DialogPolicy } from "./world/dialogs";

const EMBEDDING = "iframe, frame, object, embed";
const POINTER_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click"];

/** Tells this document from every other that the frame has held. */
export const documentId = crypto.getRandomValues(new Uint32Array(2)).join("-");

let shownFrames: Element[] = [];
let blankings: Animation[] = [];
let disarm: (() => boolean) | undefined;

const isFrame = (element: Element): element is HTMLIFrameElement => /^i?frame$/.test(element.localName);

const placeOf = ({ contentWindow, src }: HTMLIFrameElement) => ({ index: indexAmong(window, contentWindow), url: src });

function indexAmong(parentWindow: Window, child: Window | null): number {
  return Array.from({ length: parentWindow.length }, (_, index) => parentWindow[index]).indexOf(child ?? undefined);
}

const whole = () => document.body ?? document.documentElement;

function read(root: Element, extras: Extras = {}) {
  const tree = normalise(buildTree(root));
  const rendered = render(tree, extras);
  if (root === whole()) keepTree(tree);
  return rendered;
}

export const api = {
  ...fieldApi,
  ...typingApi,
  ...editApi,
  ...dragApi,
  ...uploadApi,
  ...tableApi,
  ...triggerApi,
  ...glanceApi,
  activity,
  keepForms,
  offers,
  changeOfLook,
  changeOfDrawings,
  state,
  words,
  withSecretsMasked,

  /** It begins each action, in the top frame too, whose scripts may be what works an editor's frame. False if it is too early. */
  answerDialogs(policy: DialogPolicy | null) {
    watch();
    askWorld("answerDialogs", window, policy);
    askWorld("watchOffers", window);
    return hasStarted();
  },

  giveWay: () => void askWorld("giveWay", window),

  about: () => ({ index: window === top ? -1 : indexAmong(parent, window), url: location.href }),

  /** Null if nothing here matches. */
  read(selector: string | null, extras: Extras) {
    const matches = selector ? matchesOf(selector) : [whole()];
    if (!matches.length) return null;
    if (window === top) askWorld("answerDialogs", window, null);
    askWorld("markClickables", window);
    const all = new Set(matches);
    const outermost = matches.filter((one) => !ancestry(one).some((outer) => outer !== one && all.has(outer)));
    const [first] = outermost.filter((one) => !selector || isShown(one));
    if (!first) throw new TabwrightError("not_found", phrase("matches_only_hidden", { selector: String(selector) }));
    const tree =
      outermost.length > 1 ? outermost.filter(isShown).map((one) => ({ ...buildTree(one), isBlock: true })) : undefined;
    const joined = tree && normalise({ kind: "block", element: whole(), children: tree, isBlock: true });
    const { lines, links, listing, frames, hasCopied } = joined ? render(joined, extras) : read(first, extras);
    shownFrames = frames;
    noteAction();
    const seen = frames.map(placeOf);
    return { lines, links, listing, frames: seen, hasCopied, isPdf: document.contentType === "application/pdf" };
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

  hitsFrame: (point: Point) => Boolean(elementAt(point.x, point.y)?.matches(EMBEDDING)),

  hasFocus: () => document.hasFocus(),

  /** Blanks or restores the dialogs and popovers in shadow roots, which no injected style reaches. */
  blankTopLayer(isBlank: boolean) {
    for (const blanking of blankings) blanking.cancel();
    const shown = isBlank ? [...roots()].flatMap((root) => [...root.querySelectorAll(":modal, :popover-open")]) : [];
    blankings = shown.map((element) => element.animate({ opacity: [0, 0] }, { fill: "forwards" }));
  },

  /** Begins an action, if its element is still what it was. The user may have taken minutes over an approval. */
  confirm(handles: number[], isRecorded: boolean, fills: boolean) {
    const elements = handles.map(unchangedElementOf);
    noteAction(elements[0]);
    noteLook(elements[0]);
    noteDrawings(elements[0]);
    if (isRecorded) noteFields(elements, fills);
    return isRecorded && fills ? elements.map(heldValue) : [];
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

    const descriptor = identityOf(element.localName === "label" ? fieldOf(element) : element);
    descriptor.secret ||= descriptorOf(fieldOf(element)).secret;
    const risks = { is_button: maySubmit(control), near_secret: isNearSecret(control, allInputs) };
    // A region's text changes all the time, and says nothing of what it is.
    const fingerprint = fingerprintOf(element);
    const handle = hold(element, roleOf(element) || fingerprint.levels.length ? fingerprint : undefined);
    const has_editor_frame = editorFrameOf(element) !== undefined;
    return {
      handle,
      descriptor,
      ...risks,
      form_urls: destinationsOf(control),
      link: plainLink(element),
      has_editor_frame,
    };
  },

  editorFrames(handle: number) {
    const frame = editorFrameOf(elementOf(handle));
    return frame ? [placeOf(frame)] : [];
  },

  holdsSecret: () => allInputs().some(isFilledSecret),

  /** All of this role and name. */
  find(wanted: ElementDescriptor) {
    const { role, is_region } = wanted;
    if (role === VALUE_ROLE) return { candidates: valuesLike(wanted), hasMarkup: false };
    askWorld("markClickables", window);
    const { controls } = read(whole());
    const all = /^[a-z][a-z0-9-]*$/.test(role) ? new Set([...controls, ...matchesOf(role).filter(isShown)]) : [];
    const candidates = namesakesAmong([...all], wanted, is_region ? annotationOf : controlSelector);
    // Firefox can't move the pointer, but an action shows such a control by itself.
    if (BROWSER === "firefox" && !is_region && (!candidates.length || wanted.row?.length)) {
      const unread = namedOnHover(wanted.name).filter((control) => !controls.includes(control));
      candidates.push(...namesakesAmong(unread, wanted, annotationOf));
    }
    return { candidates, hasMarkup: hasMarkup(wanted) };
  },

  /** Null if nothing here matches. */
  describe(selector: string) {
    const element = onlyMatch(selector);
    if (!element) return null;
    return roleOf(element) ? identityOf(element) : regionOf(element);
  },

  /** Where to click. Null if it was an option of a select, which has no place on the page and is chosen at once. */
  aim(handle: number, mustBeEnabled: boolean, andArm: boolean, at: Spot | null): Point | null {
    const element = elementOf(handle);
    const select = element instanceof HTMLOptionElement && element.closest("select");
    const point = at ? reachSpot(element, at) : reach(select || element, mustBeEnabled);
    watch(element);
    highlight(element);
    if (andArm && !select) api.arm(handle);
    if (!select) return point;
    selectOnly(select, [element as HTMLOptionElement]);
    return null;
  },

  /** With what a click there would press, since each call into a page costs some milliseconds. */
  aimPress(handle: number, andArm: boolean, at: Spot | null, isJudged: boolean): [Point | null, Trigger | null] {
    const point = api.aim(handle, true, andArm, at);
    return [point, point && isJudged ? pressing(elementAt(point.x, point.y), []) : null];
  },

  /** The same for a key, which is null if it needn't be judged. */
  aimKey(handle: number, key: Key | null): Trigger | null {
    api.focus(handle, false);
    return key && triggerApi.triggerOfKey(key);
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
    const timer = ownTimer(() => disarm?.(), 3000);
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
    const { offsetWidth, offsetHeight } = frame as HTMLElement;
    const left = x + frame.clientLeft + Number.parseFloat(style.paddingLeft);
    const top = y + frame.clientTop + Number.parseFloat(style.paddingTop);
    // A transform or a zoom scales all that the frame shows.
    const point = { x: box.left + (left * box.width) / offsetWidth, y: box.top + (top * box.height) / offsetHeight };
    const hit = elementAt(point.x, point.y);
    if (!mustBeUncovered || hit === frame) return point;
    throw new TabwrightError("covered", phrase("frame_covered", { cover: describe(hit ?? whole()) }));
  },

  box(handle: number) {
    const element = elementOf(handle);
    if (!isShown(element))
      throw new TabwrightError("hidden", phrase("element_not_visible", { element: describe(element) }));
    element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x, y, width, height };
  },

  extent() {
    const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
    return { x: scrollX, y: scrollY, width: innerWidth, scrollWidth, scrollHeight };
  },

  hasScrollingRegion: () => scrollerOf(undefined, "y") !== (document.scrollingElement ?? document.documentElement),

  centre: (handle: number) => centreOf(elementOf(handle)),

  click: (point: Point, button: number, count: number, held: Held) => pointer.click(point, button, count, held) ?? null,

  hover: (point: Point) => void pointer.moveTo(point),

  isDraggable: (point: Point) => Boolean(elementAt(point.x, point.y)?.closest("[draggable=true]")),

  press: (key: Key) => press(focused(), key),

  perform,

  travel: (by: number) => history.go(by),
};

export type PageApi = typeof api;
