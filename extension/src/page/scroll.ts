import type { Scroll } from "../protocol";
import { ancestry } from "./dom";
import { canScroll } from "./sight";

const SCREENFUL = 0.85;

/** Gives a line that says where it now stands. */
export function scroll(element: Element | undefined, direction: Scroll["direction"]): string {
  if (element && !direction && !canScroll(element)) {
    element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    return "Scrolled it into view.";
  }
  const box = ancestry(element ?? null).find((one) => one !== document.body && canScroll(one)) ?? pageScroller();
  const [across, down] = [box.clientWidth * SCREENFUL, box.clientHeight * SCREENFUL];
  const moves = { up: -down, down, top: -box.scrollHeight, bottom: box.scrollHeight, left: -across, right: across };
  const isSideways = direction === "left" || direction === "right";
  box.scrollBy({ [isSideways ? "left" : "top"]: moves[direction ?? "down"], behavior: "instant" });
  // A tab that is not painted gets the real event late.
  const isPage = box === document.scrollingElement;
  if (document.hidden) (isPage ? document : box).dispatchEvent(new Event("scroll", { bubbles: isPage }));
  const room = isSideways ? box.scrollWidth - box.clientWidth : box.scrollHeight - box.clientHeight;
  if (room < 1) return "There is nothing to scroll.";
  return `Scrolled to ${Math.round((100 * Math.abs(isSideways ? box.scrollLeft : box.scrollTop)) / room)}%.`;
}

/** In many applications the document stands still, and its largest region scrolls. */
function pageScroller(): Element {
  const page = document.scrollingElement ?? document.documentElement;
  if (page.scrollHeight > page.clientHeight + 4 || page.scrollWidth > page.clientWidth + 4) return page;
  const area = (one: Element) => one.clientWidth * one.clientHeight;
  const regions = [...document.querySelectorAll("*")].filter((one) => canScroll(one));
  return regions.sort((one, other) => area(other) - area(one))[0] ?? page;
}
