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
  if (box.role === "clickable" && box.kind !== "control") {
    // A handler on a wrapper serves the controls inside it.
    const isWrapper = holds.controls > 1 || (holds.controls === 1 && !holds.ownChars);
    const isRecord = box.kind === "row" && holds.ownChars > 0;
    if ((isWrapper && !isRecord) || holds.chars > MAX_CLICKABLE_CHARS) box.role = undefined;
  }
  if (box.kind === "table" && holds.hasStructure) flatten(box);
  if (box.element.localName === "label" && holds.chars <= MAX_LABEL_CHARS) {
    const field = (box.element as HTMLLabelElement).control;
    const isRenamed = field?.matches("[aria-label], [aria-labelledby]");
    const isPresent = field && (isShown(field) || field.matches("[type=checkbox], [type=radio], [type=file]"));
    if (field && isField(field) && isPresent && !isRenamed) box.children = onlyControls(box.children);
  }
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

function onlyControls(items: Item[]): Item[] {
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
