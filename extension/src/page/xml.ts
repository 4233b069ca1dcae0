/** An XML document that has no look of its own, such as a feed. A browser draws it out of our sight, or as one run of text. */
import type { Box } from "./boxes";
import { squash } from "./dom";

const MAX_DEPTH = 100;

/** Undefined for a web page, a drawing, and XML that has a style sheet. */
export function plainXmlRoot(): Element | undefined {
  if (!document.contentType.endsWith("xml")) return undefined;
  // Chromium puts its own viewer in the document's place.
  const source = document.getElementById("webkit-xml-viewer-source-xml")?.firstElementChild;
  const root = document.documentElement as Element;
  return source ?? (isDrawn(root) || document.styleSheets.length ? undefined : root);
}

const isDrawn = (element: Element) => element instanceof HTMLElement || element instanceof SVGElement;

/** A line for each element: its name, its attributes and its text. */
export function xmlOutline(element: Element, depth = 0): Box {
  const attributes = [...element.attributes]
    .filter(({ name, value }) => value && !name.startsWith("xmlns"))
    .map(({ name, value }) => ` ${name}=${JSON.stringify(value)}`);
  const inner = depth < MAX_DEPTH ? [...element.children].filter((child) => !isDrawn(child)) : [];
  const own = [...element.childNodes].filter(
    (child) => child.nodeType !== Node.COMMENT_NODE && !(inner.length && child instanceof Element && !isDrawn(child)),
  );
  const text = squash(own.map((child) => child.textContent).join(" "));
  const line = `${element.nodeName}${attributes.join("")}${text && `: ${text}`}`;
  const children = [line, ...inner.map((child) => xmlOutline(child, depth + 1))];
  return { kind: "block", element, children, isBlock: true };
}
