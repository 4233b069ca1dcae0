import { phrase } from "../bridge/phrases";
import type { Phrase, Scroll } from "../protocol";
import { ancestry, roots } from "./dom";
import { canScroll } from "./sight";

const SCREENFUL = 0.85;
const MARGINS_PX = 50;
const GRID = "[role=grid], [role=treegrid], [role=table]";

/** Tells where it now stands. */
export function scroll(element: Element | undefined, direction: Scroll["direction"]): Phrase {
  if (element && !direction && !canScroll(element) && !element.matches(GRID)) {
    element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    return phrase("scrolled_into_view");
  }
  const isSideways = direction === "left" || direction === "right";
  const box = scrollerOf(element, isSideways ? "x" : "y");
  const [across, down] = [box.clientWidth * SCREENFUL, box.clientHeight * SCREENFUL];
  const moves = { up: -down, down, top: -box.scrollHeight, bottom: box.scrollHeight, left: -across, right: across };
  box.scrollBy({ [isSideways ? "left" : "top"]: moves[direction ?? "down"], behavior: "instant" });
  announceScroll(box);
  const room = isSideways ? box.scrollWidth - box.clientWidth : box.scrollHeight - box.clientHeight;
  if (room < 1) return phrase("nothing_to_scroll");
  const percent = Math.round((100 * Math.abs(isSideways ? box.scrollLeft : box.scrollTop)) / room);
  return phrase("scrolled_to", { percent });
}

/** A tab that is not painted gets the real event late. */
export function announceScroll(box: Element): void {
  const isPage = box === document.scrollingElement;
  if (document.hidden) (isPage ? document : box).dispatchEvent(new Event("scroll", { bubbles: isPage }));
}

/** A grid scrolls in a box that it holds. In many applications the document stands still, and a region scrolls. */
export function scrollerOf(element: Element | undefined, axis: "x" | "y"): Element {
  const page = document.scrollingElement ?? document.documentElement;
  const scrolls = (one: Element) => one !== document.body && one !== page && canScroll(one, undefined, axis);
  const area = (one: Element) => one.clientWidth * one.clientHeight;
  const largest = (all: Element[]) => all.filter(scrolls).sort((one, other) => area(other) - area(one))[0];
  if (element && element !== document.body && element !== page) {
    const inner = largest([element, ...element.querySelectorAll("*")]);
    const own = inner && (inner === element || area(inner) > area(element) / 2 || element.matches(GRID));
    const found = own ? inner : ancestry(element).find(scrolls);
    if (found) return found;
  }
  const room = axis === "x" ? page.scrollWidth - page.clientWidth : page.scrollHeight - page.clientHeight;
  const region = () => largest([...roots()].flatMap((root) => [...root.querySelectorAll("*")]));
  // A page may overflow by no more than its margins.
  return room > MARGINS_PX ? page : (region() ?? page);
}
