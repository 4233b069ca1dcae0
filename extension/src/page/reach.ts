/** Where a pointer can touch an element. */
import { TabwrightError } from "../bridge/errors";
import { isDisabled, isField } from "./controls";
import { ancestry, elementAt, isWithin } from "./dom";
import { describe } from "./locate";
import { isShown } from "./sight";

export interface Point {
  x: number;
  y: number;
}

export const TOUCH_ANIMATION = "tabwright-touch";
const SPOTS = [0.5, 0.15, 0.85];

/** Scrolls to it if needed. Throws if it is hidden, disabled or covered. */
export function reach(element: Element, mustBeEnabled = true): Point {
  if (mustBeEnabled && (isDisabled(element) || element.parentElement?.closest("button:disabled"))) {
    throw new TabwrightError("disabled", `${describe(element)} is disabled, so nothing was done.`);
  }
  const surfaces = [element, ...((isField(element) && element.labels) || [])].filter(isShown);
  if (!surfaces.length) {
    throw new TabwrightError("hidden", `${describe(element)} is not visible. Open the menu or section that holds it.`);
  }
  let cover: Element | null = null;
  for (const block of [undefined, "center", "end", "start"] as const) {
    for (const surface of surfaces) {
      if (block) surface.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
      for (const point of spotsOf(surface)) {
        const hit = elementAt(point.x, point.y);
        if (hit && touches(hit, element)) return point;
        if (block) cover ??= hit;
      }
    }
  }
  if (!cover) throw new TabwrightError("hidden", `${describe(element)} lies outside the page, so nothing was done.`);
  const layer = ancestry(cover).find((one) => one.matches("dialog, [role=dialog], [role=alertdialog]")) ?? cover;
  throw new TabwrightError(
    "covered",
    `${describe(element)} is covered by ${describe(layer)}, so nothing was done. Close that first.`,
  );
}

export function touches(hit: Element, element: Element): boolean {
  if (isWithin(hit, element) || element.contains(hit)) return true;
  const label = hit.closest("label");
  // A link inside a label is not the label.
  if (label?.control === element) return !label.contains(hit.closest("a[href], button"));
  const passesThrough = getComputedStyle(element).pointerEvents === "none";
  return passesThrough && hit === element.closest("a, button");
}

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
  const boxes = [
    ...surface.getClientRects(),
    ...[...surface.children].slice(0, 3).map((one) => one.getBoundingClientRect()),
  ];
  for (const box of boxes) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width <= 0 || height <= 0) continue;
    for (const down of SPOTS) for (const along of SPOTS) yield { x: left + width * along, y: top + height * down };
  }
}
