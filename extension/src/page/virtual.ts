/** Lists that draw only the items near the view. */
import { type Box, boxesIn } from "./boxes";

const MIN_SCREENS = 2;
const MAX_DRAWN_SHARE = 0.6;
const MIN_ITEMS = 3;

/** What part of a list is in the page, or nothing if all is. */
export function partDrawn(list: Box): string {
  const { element } = list;
  const items = element.querySelectorAll("[aria-setsize]");
  const size = Number(items[0]?.getAttribute("aria-setsize"));
  // In a tree, each branch is a set of its own.
  const isOneSet = [...items].every((item) => Number(item.getAttribute("aria-setsize")) === size);
  if (isOneSet && size > items.length) return `${items.length} of ${size} items`;

  if (!list.role?.includes("scrollable") || element.scrollHeight < element.clientHeight * MIN_SCREENS) return "";
  const leaves = leavesOf(list);
  const reach = (boxes: (Box | undefined)[]) => {
    const rects = boxes.flatMap((box) => box?.element.getBoundingClientRect() ?? []).filter(({ height }) => height);
    const top = rects.reduce((least, rect) => Math.min(least, rect.top), Number.POSITIVE_INFINITY);
    return rects.reduce((most, rect) => Math.max(most, rect.bottom - top), 0) / element.scrollHeight;
  };
  if (leaves.length < MIN_ITEMS || reach([leaves[0], leaves.at(-1)]) > MAX_DRAWN_SHARE) return "";
  const share = reach(leaves);
  return share > MAX_DRAWN_SHARE ? "" : `about ${Math.max(Math.round(share * 100), 1)}% of its length`;
}

function leavesOf(box: Box, found: Box[] = []): Box[] {
  const hasText = box.children.some((child) => typeof child === "string" && child.trim());
  if (hasText || /^(image|frame|control)$/.test(box.kind) || /^(canvas|svg)$/.test(box.element.localName))
    found.push(box);
  else for (const child of boxesIn(box)) leavesOf(child, found);
  return found;
}
