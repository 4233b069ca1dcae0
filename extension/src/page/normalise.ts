/** The second pass of a read: drop what repeats, settle what is a control or a table, and put first things first. */
import { isField } from "./controls";
import { isShown } from "./sight";
import type { Box, Item } from "./tree";

const MAX_CLICKABLE_CHARS = 300;
const MAX_CHARS_BEFORE_MAIN = 1500;
const MAX_LABEL_CHARS = 150;

interface Holds {
  chars: number;
  /** Text outside any control. */
  ownChars: number;
  controls: number;
  hasStructure: boolean;
}

export function normalise(root: Box): Box {
  let charsSoFar = 0;
  const first: [Box, Box][] = [];
  let main: [Box, Box] | undefined;
  let hasMain = false;

  function visit(box: Box, parent?: Box): Holds {
    const holds: Holds = { chars: 0, ownChars: 0, controls: 0, hasStructure: false };
    if (box.kind === "list" && box.role) passToItems(box);
    if (namesItsField(box.element)) box.children = onlyControls(box.children);
    if (parent && box.role?.startsWith("dialog") && isModal(box.element)) first.unshift([box, parent]);
    if (parent && box.role?.startsWith("main") && !hasMain) {
      hasMain = true;
      if (charsSoFar > MAX_CHARS_BEFORE_MAIN) main = [box, parent];
    }
    for (const child of box.children) {
      const inner = typeof child === "string" ? ofText(child) : visit(child, box);
      if (typeof child === "string") charsSoFar += inner.chars;
      holds.chars += inner.chars;
      holds.ownChars += inner.ownChars;
      holds.controls += inner.controls;
      holds.hasStructure ||= inner.hasStructure;
    }
    settle(box, holds);
    if (box.kind === "control" || (box.role && box.kind !== "region")) {
      return { ...holds, ownChars: 0, controls: holds.controls + 1 };
    }
    return { ...holds, hasStructure: holds.hasStructure || /^(table|heading|frame)$/.test(box.kind) };
  }

  visit(root);
  const moved = [...first, ...(main ? [main] : [])];
  for (const [box, parent] of moved) parent.children = parent.children.filter((child) => child !== box);
  if (moved.length)
    root.children = [...moved.map(([box]) => box), paragraph(root, "(Rest of the page)"), ...root.children];
  return root;
}

function settle(box: Box, holds: Holds): void {
  const isWrapper = holds.controls > 0 && !holds.ownChars;
  if (box.role && box.kind !== "control" && box.kind !== "region") {
    const serves = box.role === "listening" && box.kind !== "row" && holds.controls > 1;
    const isLong = holds.chars > MAX_CLICKABLE_CHARS && box.role !== "draggable";
    box.role = isWrapper || serves || isLong ? undefined : box.role.replace("listening", "clickable");
  }
  // A tab or a menu's item that only wraps a link is one control.
  const [only] = box.kind === "control" && isWrapper && holds.controls === 1 ? onlyControls(box.children) : [];
  if (only?.role === "link") Object.assign(box, { children: only.children, target: only.element });
  if (box.kind === "table" && holds.hasStructure) flatten(box);
}

/** A list's handler is there for its items. */
function passToItems(list: Box): void {
  for (const item of list.children) if (typeof item !== "string" && item.kind === "item") item.role ??= list.role;
  list.role = undefined;
}

/** Such a label's text is shown with its field. */
function namesItsField(element: Element): boolean {
  const field = element.localName === "label" ? (element as HTMLLabelElement).control : null;
  if (!field || !isField(field) || field.matches("[aria-label], [aria-labelledby]")) return false;
  const chars = (element.textContent ?? "").trim().length - (element.contains(field) ? field.textContent.length : 0);
  return chars <= MAX_LABEL_CHARS && (isShown(field) || field.matches("[type=checkbox], [type=radio], [type=file]"));
}

/** A table that holds headings or other tables only lays the page out. */
function flatten(box: Box): void {
  box.kind = "block";
  for (const child of box.children) {
    if (typeof child !== "string" && box.element.localName !== "td" && /^(row|cell|block)$/.test(child.kind)) {
      if (child.kind === "cell") child.kind = "block";
      else flatten(child);
    }
  }
}

function onlyControls(items: Item[]): Box[] {
  return items.flatMap((item) => {
    if (typeof item === "string") return [];
    return item.kind === "control" ? [item] : onlyControls(item.children);
  });
}

function ofText(text: string): Holds {
  const chars = text.trim().length;
  return { chars, ownChars: chars, controls: 0, hasStructure: false };
}

const isModal = (element: Element) => element.matches(':modal, [aria-modal="true"]');

const paragraph = ({ element }: Box, text: string): Box => ({
  kind: "block",
  element,
  children: [text],
  isBlock: true,
});
