/** What a person can see. */
import { ancestry, parentOf, rectsOf } from "./dom";

const TRANSPARENT = /^rgba\(.*, 0\)$/;
const SMALLEST_FONT_PX = 2;
const MAX_SEARCHED = 300;

/** Whether nothing in this element shows. */
export function hidesContent(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.display === "none" || style.contentVisibility === "hidden") return true;
  if (style.opacity === "0" && !fadesInOnScroll(element, style)) return true;
  const isPlaced = style.position === "absolute" || style.position === "fixed" || style.position === "relative";
  const clips = style.overflow !== "visible" && element !== document.body;
  if (!isPlaced && !clips) return Number.parseFloat(style.textIndent) < -999 && !element.matches("a, button");
  if (/^rect\((?:[01]px,? ?){4}\)$/.test(style.clip) || /^inset\((50|100)%\)$/.test(style.clipPath)) return true;
  const box = element.getBoundingClientRect();
  return (clips && isFlat(box, style)) || (isPlaced && isOffPage(element, box, style));
}

/** What still shows of an element that `hidesContent`. A box clips only what it is the containing block of. */
export function escapeesOf(element: Element, style: CSSStyleDeclaration): Element[] {
  const isDrawn = style.opacity !== "0" && style.clip === "auto" && style.clipPath === "none";
  if (!isDrawn || style.contentVisibility === "hidden") return [];
  const box = element.getBoundingClientRect();
  // The parent of a panel that slides in may stay off the page, and only the panel's own place counts.
  const isAway = style.position !== "static" && isOffPage(element, box, style);
  if (!isAway && !isFlat(box, style)) return [];
  const clips = style.overflow !== "visible";
  let searched = 0;
  const search = (parent: Element, parentStyle: CSSStyleDeclaration, isInPlaced: boolean): Element[] => {
    if ((clips && parentStyle.transform !== "none") || parentStyle.opacity === "0") return [];
    const holdsAbsolute = clips && (isInPlaced || parentStyle.position !== "static");
    return [...parent.children].flatMap((child) => {
      const inner = ++searched > MAX_SEARCHED ? undefined : getComputedStyle(child);
      if (!inner || inner.display === "none") return [];
      const escapes = inner.position === "fixed" || (inner.position === "absolute" && !holdsAbsolute);
      return escapes && (!isAway || isInView(child)) ? [child] : search(child, inner, holdsAbsolute);
    });
  };
  return search(element, style, false);
}

function isInView(element: Element): boolean {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
}

function isFlat(box: DOMRect, { display, overflowX, overflowY }: CSSStyleDeclaration): boolean {
  if (display === "inline" || display === "contents") return false;
  return (box.width <= 1 && overflowX !== "visible") || (box.height <= 1 && overflowY !== "visible");
}

/** Whether the element's own text is too small, or has the colour of what is behind it. */
export function hidesText(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.visibility !== "visible" || Number.parseFloat(style.fontSize) < SMALLEST_FONT_PX) return true;
  if (TRANSPARENT.test(style.color)) return style.backgroundClip !== "text" && !(element instanceof SVGElement);
  return style.color === backdropOf(element) && style.textShadow === "none";
}

export function isShown(element: Element): boolean {
  if (element instanceof HTMLOptionElement) return isShown(element.closest("select") ?? document.body);
  if (getComputedStyle(element).display === "contents")
    return rectsOf(element).length > 0 || [...element.children].some(isShown);
  return element.checkVisibility({ visibilityProperty: true }) && element.getClientRects().length > 0;
}

export function canScroll(element: Element, style = getComputedStyle(element), axis?: "x" | "y"): boolean {
  // In Firefox, a textarea's overflow is that of a box inside it.
  const scrolls = (overflow: string) =>
    overflow === "auto" || overflow === "scroll" || element.localName === "textarea";
  return (
    (axis !== "x" && scrolls(style.overflowY) && element.scrollHeight > element.clientHeight + 4) ||
    (axis !== "y" && scrolls(style.overflowX) && element.scrollWidth > element.clientWidth + 4)
  );
}

let backdrops = new WeakMap<Element, string>();

export function forgetBackdrops(): void {
  backdrops = new WeakMap();
}

/** Empty where it can't be told: over an image, or in a positioned box, which may lie over anything. */
function backdropOf(element: Element | null): string {
  if (!element) return getComputedStyle(document.documentElement).colorScheme === "normal" ? "rgb(255, 255, 255)" : "";
  let colour = backdrops.get(element);
  if (colour === undefined) {
    const { backgroundColor, backgroundImage, position } = getComputedStyle(element);
    if (backgroundImage !== "none" || position !== "static") colour = "";
    else colour = TRANSPARENT.test(backgroundColor) ? backdropOf(parentOf(element)) : backgroundColor;
    backdrops.set(element, colour);
  }
  return colour;
}

function fadesInOnScroll(element: Element, style: CSSStyleDeclaration): boolean {
  const isInFlow = style.position === "static" || style.position === "relative";
  const isPoised = style.transitionDuration !== "0s" || style.transform !== "none";
  return isInFlow && isPoised && element.getBoundingClientRect().top > innerHeight;
}

function isOffPage(element: Element, box: DOMRect, style: CSSStyleDeclaration): boolean {
  if (!box.width && !box.height) return false;
  if (style.position === "fixed" && (box.left >= innerWidth || box.right <= 0)) return innerWidth > 0;
  const isBeforeStart = style.direction === "rtl" ? box.left + scrollX > innerWidth + 500 : box.right + scrollX < -500;
  if (!isBeforeStart && box.bottom + scrollY >= -500) return false;
  return !ancestry(parentOf(element)).some(
    (one) => one !== document.scrollingElement && (one.scrollLeft || one.scrollTop),
  );
}
