/** Readings that are printed above Japanese or Chinese words. In the markup they stand between a word's characters. */
import { type Box, type Item, textOf } from "./boxes";

const isReading = (item: Item) => typeof item !== "string" && /^(rt|rtc)$/.test(item.element.localName);

const isRuby = (item: Item | undefined): item is Box => typeof item === "object" && item.element.localName === "ruby";

/** Puts the readings in brackets after their word, which may be several `ruby` elements in a row. */
export function setReadingsApart(parent: Box): void {
  let reading = "";
  for (const [index, child] of parent.children.entries()) {
    if (!isRuby(child)) continue;
    reading += child.children.filter(isReading).map(textOf).join("").replaceAll("\n", "").trim();
    child.children = child.children.filter((part) => !isReading(part) && (typeof part !== "string" || part.trim()));
    if (!reading || isRuby(parent.children[index + 1])) continue;
    child.children.push(`(${reading})`);
    reading = "";
  }
}

export function textWithoutReadings(node: Node): string {
  if (!(node instanceof Element) || !node.querySelector("rt")) return node.textContent ?? "";
  const parts = [...node.childNodes].filter((child) => !/^(rt|rtc|rp)$/i.test(child.nodeName));
  return parts.map(textWithoutReadings).join("");
}
