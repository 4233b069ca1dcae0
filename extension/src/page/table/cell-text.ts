/** A cell as data: its visible text, with each field's value in its place. */
import { type Box, boxesIn, type Item } from "../boxes";
import { currentValue, givenName, isBox, isChecked, isEditable, isField } from "../controls";
import { clean } from "../notation";

export function textIn(cell: Box): string {
  const lines = tidy(words(cell));
  return lines || tidy(iconsIn(cell).join(" "));
}

/** A header's fields filter or select, and are no part of its name. */
export const headingIn = (cell: Box) => tidy(words(cell, false)).replaceAll("\n", " ");

export function linkIn(box: Box): string {
  const { href } = box.element as HTMLAnchorElement;
  const isOwn = box.role === "link" && typeof href === "string" && /^(https?|mailto|tel):/.test(href);
  if (isOwn && box.element.getAttribute("href") !== "#") return clean(href);
  return boxesIn(box).values().map(linkIn).find(Boolean) ?? "";
}

export const holdsBox = (box: Box): boolean => isBox(box.element) || boxesIn(box).some(holdsBox);

function words(item: Item, withFields = true): string {
  if (typeof item === "string") return item;
  if (item.isHint) return "";
  const { element, kind, children, isBlock, spaced } = item;
  const isValue =
    kind === "control" && (isField(element) || isEditable(element) || (isBox(element) && !children.length));
  const own = isValue
    ? withFields
      ? fieldValue(element)
      : ""
    : children.map((one) => words(one, withFields)).join("");
  return isBlock ? `\n${own}\n` : spaced || isValue ? ` ${own} ` : own;
}

const fieldValue = (field: Element) => (isBox(field) ? String(isChecked(field)) : (currentValue(field) ?? ""));

/** Such as the tick that stands for "yes". */
function iconsIn(box: Box): string[] {
  const isIcon = /^(img|svg|i)$/.test(box.element.localName) || box.kind === "image";
  if (isIcon) return [givenName(box.element) || (box.element.querySelector("title")?.textContent ?? "")];
  return boxesIn(box).flatMap(iconsIn);
}

function tidy(text: string): string {
  const lines = clean(text).split("\n");
  return lines
    .map((line) => line.replace(/[ \t]+/g, " ").trim())
    .filter(Boolean)
    .join("\n");
}
