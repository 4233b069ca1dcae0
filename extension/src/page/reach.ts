/** Where a pointer can touch an element. */

import { TabwrightError } from "../bridge/errors";
import { phrase } from "../bridge/phrases";
import type { Spot } from "../protocol";
import { isDisabled, isField } from "./controls";
import { ancestry, elementAt, isWithin, rectsOf, squash } from "./dom";
import { codeEditorAround, isKeySink } from "./fields/code";
import { showAsOnHover } from "./hover";
import { describe } from "./locate";
import { canScroll, isShown } from "./sight";

export interface Point {
  x: number;
  y: number;
}

export const TOUCH_ANIMATION = "tabwright-touch";
const SPOTS = [0.5, 0.15, 0.85];
const PRESSED = "a, button, [role=button], [role=tab], [role^=menuitem], [role=option]";
const SMALLEST_SURFACE_PX = 10;

/** Scrolls to it if needed. Throws if it is hidden, disabled or covered. */
export function reach(element: Element, mustBeEnabled = true): Point {
  if (mustBeEnabled && (isDisabled(element) || element.parentElement?.closest("button:disabled"))) {
    throw new TabwrightError("disabled", phrase("element_disabled", { element: describe(element) }));
  }
  if (!isShown(element) || isFarOff(element)) showAsOnHover(element);
  const surfaces = [surfaceOf(element), ...((isField(element) && element.labels) || [])].filter(isShown);
  if (!surfaces.length) {
    throw new TabwrightError("hidden", phrase("element_folded_away", { element: describe(element) }));
  }
  let cover: Element | null = null;
  for (const block of [undefined, "center", "end", "start"] as const) {
    for (const surface of surfaces) {
      if (block) withBox(surface).scrollIntoView({ block, inline: "nearest", behavior: "instant" });
      for (const point of spotsOf(surface)) {
        const hit = elementAt(point.x, point.y);
        if (hit && touches(hit, element)) return point;
        if (block) cover ??= hit;
      }
    }
  }
  if (!cover) throw new TabwrightError("hidden", phrase("element_outside_page", { element: describe(element) }));
  throw covered(element, cover);
}

function isFarOff(element: Element): boolean {
  const { left, right } = element.getBoundingClientRect();
  return right < 0 || left > innerWidth;
}

/** Scrolls to it if needed, unless it is a point of the viewport. */
export function reachSpot(element: Element, { x, y, in_viewport }: Spot): Point {
  const [width, height] = in_viewport ? [innerWidth, innerHeight] : sizeOf(element);
  if (!in_viewport && !isShown(element))
    throw new TabwrightError("hidden", phrase("element_not_visible", { element: describe(element) }));
  if (x >= width || y >= height) {
    const what = in_viewport ? phrase("the_viewport") : describe(element);
    throw new TabwrightError(
      "invalid_arguments",
      phrase("point_outside", { what, width: Math.round(width), height: Math.round(height), x, y }),
    );
  }
  if (in_viewport) return { x, y };
  const place = () => {
    const { left, top } = element.getBoundingClientRect();
    return { x: left + x, y: top + y };
  };
  const hit = () => elementAt(place().x, place().y);
  const regions = [...ancestry(element).drop(1)].filter((one) => canScroll(one) && one !== document.scrollingElement);
  for (const scroller of [...regions, window]) {
    if (touches(hit() ?? document.head, element) && hit()) return place();
    const middle = scroller instanceof Element ? centreOf(scroller) : { x: innerWidth / 2, y: innerHeight / 2 };
    scroller.scrollBy({ left: place().x - middle.x, top: place().y - middle.y, behavior: "instant" });
  }
  const found = hit();
  if (found && touches(found, element)) return place();
  if (found) throw covered(element, found);
  throw new TabwrightError("hidden", phrase("point_out_of_view"));
}

function sizeOf(element: Element): [number, number] {
  const { width, height } = element.getBoundingClientRect();
  return element === document.documentElement ? [element.scrollWidth, element.scrollHeight] : [width, height];
}

function covered(element: Element, cover: Element): TabwrightError {
  const layer = ancestry(cover).find((one) => one.matches("dialog, [role=dialog], [role=alertdialog]")) ?? cover;
  return new TabwrightError(
    "covered",
    phrase("element_covered", { element: describe(element), cover: describe(layer) }),
  );
}

export function touches(hit: Element, element: Element): boolean {
  const surface = surfaceOf(element);
  if (isWithin(hit, surface) || surface.contains(hit)) return true;
  // What a closed shadow root shows in a slot doesn't name that slot.
  const slotted = [...element.querySelectorAll("slot")].flatMap((slot) => slot.assignedElements({ flatten: true }));
  if (slotted.some((one) => isWithin(hit, one))) return true;
  const label = hit.closest("label");
  // A link inside a label is not the label.
  if (label?.control === element) return !label.contains(hit.closest("a[href], button"));
  return isCaptionOf(element, hit);
}

/** A control's own words may let the pointer through to it, or lie under its icon. So may those of a drawn shape. */
function isCaptionOf(element: Element, hit: Element): boolean {
  if (hit === element.closest(PRESSED)) return true;
  const [group, words] = [hit.closest("g"), squash(element.textContent)];
  return Boolean(words && group?.contains(element) && squash(group.textContent) === words);
}

/** What a person points at to use it. An editor or a combobox may keep its real field out of sight. */
function surfaceOf(element: Element): Element {
  const editor = codeEditorAround(element);
  if (editor && element.matches("textarea, .native-edit-context")) return editor;
  if (!isKeySink(element) && !element.matches("input[role=combobox]")) return element;
  const isLarge = (one: Element) => {
    const { width, height } = one.getBoundingClientRect();
    return Math.min(width, height) >= SMALLEST_SURFACE_PX;
  };
  const start = isKeySink(element) ? element.parentElement : element;
  return (isShown(element) && ancestry(start).find(isLarge)) || element;
}

const withBox = (element: Element) => ancestry(element).find((one) => one.getClientRects().length) ?? element;

export function centreOf(element: Element): Point {
  const box = element.getBoundingClientRect();
  return { x: box.left + box.width / 2, y: box.top + box.height / 2 };
}

/** Shows the user what was touched. An animation changes nothing in the document. */
export function highlight(element: Element): void {
  const ring = (colour: string) => ({ outline: `3px solid ${colour}`, outlineOffset: "2px" });
  // The ring stands during the delay, in which the browser need draw no frames.
  const timing = { delay: 1000, duration: 200, fill: "backwards" } as const;
  element.animate([ring("#6158ee"), ring("#6158ee00")], { ...timing, id: TOUCH_ANIMATION });
}

function* spotsOf(surface: Element): Generator<Point> {
  const own = [...surface.getClientRects()];
  const boxes = [
    ...(own.length ? own : rectsOf(surface)),
    ...[...surface.children].slice(0, 3).map((one) => one.getBoundingClientRect()),
  ];
  for (const box of boxes) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width <= 0 || height <= 0) continue;
    for (const down of SPOTS) for (const along of SPOTS) yield { x: left + width * along, y: top + height * down };
  }
}
