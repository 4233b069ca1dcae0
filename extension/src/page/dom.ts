/** The document as it is rendered, through shadow roots and slots. */
import { escapePattern } from "./escapes";

const MAX_SEARCHED_CHILDREN = 50;
const SHADOW_HOSTS = /-|^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;

export function shadowOf(element: Element): ShadowRoot | null {
  if (element.shadowRoot || !SHADOW_HOSTS.test(element.localName)) return element.shadowRoot;
  if (BROWSER === "firefox") return (element as { openOrClosedShadowRoot?: ShadowRoot }).openOrClosedShadowRoot ?? null;
  return element instanceof HTMLElement ? chrome.dom.openOrClosedShadowRoot(element) : null;
}

export function parentOf(element: Element): Element | null {
  return element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host ?? null;
}

export function* ancestry(element: Element | null): Generator<Element> {
  for (let one = element; one; one = parentOf(one)) yield one;
}

export const isWithin = (inner: Element | null, outer: Element) => ancestry(inner).some((one) => one === outer);

/** The document, and every shadow root in it. */
export function* roots(root: Document | ShadowRoot = document): Generator<Document | ShadowRoot> {
  yield root;
  for (const element of root.querySelectorAll("*")) {
    const shadow = shadowOf(element);
    if (shadow) yield* roots(shadow);
  }
}

export function elementAt(x: number, y: number): Element | null {
  const hit = descend(document.elementFromPoint(x, y), (root) => root.elementFromPoint(x, y));
  return hit && (boxlessAt(hit, x, y) ?? hit);
}

/** For text in a slot or in an element without a box, a browser names some element around it. */
function boxlessAt(hit: Element, x: number, y: number): Element | undefined {
  const holdsPoint = (node: Node) =>
    rectsOf(node).some(({ left, right, top, bottom }) => x >= left && x <= right && y >= top && y <= bottom);
  const slots = [...(shadowOf(hit)?.querySelectorAll("slot") ?? [])];
  const slot = slots.find((one) => one.assignedNodes().some((node) => node instanceof Text && holdsPoint(node)));
  if (slot || hit.childElementCount > MAX_SEARCHED_CHILDREN) return slot;
  return [...hit.children].find((child) => getComputedStyle(child).display === "contents" && holdsPoint(child));
}

/** Of all that it holds, also where it has no box of its own. */
export function rectsOf(node: Node): DOMRect[] {
  const range = document.createRange();
  range.selectNodeContents(node);
  return [...range.getClientRects()];
}

export function focused(): Element {
  return descend(document.activeElement, (root) => root.activeElement) ?? document.documentElement;
}

function descend(start: Element | null, inside: (root: ShadowRoot) => Element | null): Element | null {
  const shadow = start && shadowOf(start);
  const inner = shadow && inside(shadow);
  return inner && inner.getRootNode() === shadow ? descend(inner, inside) : start;
}

export const squash = (text: string | null | undefined) => (text ?? "").replace(/\s+/g, " ").trim();

export const shorten = (text: string, length: number) => (text.length > length ? `${text.slice(0, length)}…` : text);

/** In any case, and not as a part of a longer word, in scripts that set words apart. */
export function hasWords(text: string, words: string): boolean {
  const letter = "[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}\\d]";
  const edge = `(?:(?<!${letter})|(?!${letter}))`;
  return new RegExp(edge + escapePattern(words) + edge, "iu").test(text);
}
