/** The tree that a read's three passes hand on. */

export type Kind =
  | "inline"
  | "block"
  | "heading"
  | "list"
  | "item"
  | "pre"
  | "table"
  | "row"
  | "cell"
  | "image"
  | "frame"
  | "region"
  | "control";

export interface Box {
  kind: Kind;
  element: Element;
  children: Item[];
  isBlock: boolean;
  /** Of a control or a region. */
  role?: string;
  /** What its annotation points to, where that is not `element`. */
  target?: Element;
  /** Laid out in a row or a grid, so that its children stand apart. */
  spaced?: boolean;
  /** Of a virtual list or grid: which part of it is in the page. */
  note?: string;
  /** Its text is ours, and no part of what the page says. */
  isHint?: boolean;
}

export type Item = Box | string;

export function textOf(item: Item): string {
  if (typeof item === "string") return item;
  if (item.isHint) return "";
  const text = item.children.map(textOf).join("");
  return item.isBlock && !text.endsWith("\n") ? `${text}\n` : text;
}

export const boxesIn = (box: Box) => box.children.filter((child) => typeof child !== "string");

export const paragraph = ({ element }: Box, text: string): Box => ({
  kind: "block",
  element,
  children: [text],
  isBlock: true,
});
