/** The document as it is rendered, through shadow roots and slots. */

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
  return descend(document.elementFromPoint(x, y), (root) => root.elementFromPoint(x, y));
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
