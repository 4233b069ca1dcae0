/** The second pass of a read: drop what repeats, settle what is a control or a table, and put first things first. */
import { type Box, boxesIn, type Item, paragraph } from "./boxes";
import { givenName, isEditable, isField } from "./controls";
import { isCodeEditor } from "./fields/code";
import { arrange } from "./grid";
import { isShown } from "./sight";
import { partDrawn } from "./virtual";

const MAX_CLICKABLE_CHARS = 300;
const MAX_CHARS_BEFORE_MAIN = 1500;
const MAX_LABEL_CHARS = 150;
const MAX_NAMELESS = 40;
export const GATHERED = "graphic";

interface Holds {
  chars: number;
  /** Text outside any control. */
  ownChars: number;
  controls: number;
  /** Those that only a script makes usable, and that have no text or name. */
  nameless: number;
  hasStructure: boolean;
  isPartlyDrawn: boolean;
}

export function normalise(root: Box): Box {
  let charsSoFar = 0;
  const first: [Box, Box][] = [];
  let main: [Box, Box] | undefined;
  let hasMain = false;

  function visit(box: Box, parent?: Box): Holds {
    const holds: Holds = ofText("");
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
      holds.nameless += inner.nameless;
      holds.hasStructure ||= inner.hasStructure;
      holds.isPartlyDrawn ||= inner.isPartlyDrawn;
    }
    const isPicture = !holds.ownChars || box.element.localName === "svg";
    if (holds.nameless > MAX_NAMELESS && isPicture && root.element === document.body) gatherNameless(box, holds);
    if (box.kind === "control" && holds.nameless) dropNameless(box, holds);
    settle(box, holds);
    if (!holds.isPartlyDrawn && (box.kind === "region" || box.kind === "list")) box.note ??= partDrawn(box);
    holds.isPartlyDrawn ||= Boolean(box.note) && box.role !== GATHERED;
    if (box.kind === "control" || (box.role && box.kind !== "region")) {
      // A document in a table's cell would lose its lines.
      holds.hasStructure ||= box.role === "textbox" && isLongEditor(box.element);
      const nameless = holds.nameless + Number(!holds.chars && isNameless(box));
      return { ...holds, ownChars: 0, controls: holds.controls + 1, nameless };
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
    const isEmpty = !holds.chars && !boxesIn(box).length && hasNoArea(box.element);
    const holdsCombobox = holds.controls === 1 && onlyControls(box.children)[0]?.role === "combobox";
    box.role =
      isWrapper || holdsCombobox || serves || isLong || isEmpty
        ? undefined
        : box.role.replace("listening", "clickable");
  }
  // A tab or a menu's item that only wraps a link is one control.
  const [only] = box.kind === "control" && isWrapper && holds.controls === 1 ? onlyControls(box.children) : [];
  if (only?.role === "link") Object.assign(box, { children: only.children, target: only.element });
  // So is a web component with a role, and the same control in its shadow root.
  else if (box.kind === "control" && holds.controls === 1) unwrapTwin(box);
  if (box.kind !== "table") return;
  if (holds.hasStructure && !box.element.matches("[aria-rowcount]")) flatten(box);
  else arrange(box);
}

function hasNoArea(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return (
    (!width || !height) &&
    ["::before", "::after"].every((pseudo) => getComputedStyle(element, pseudo).content === "none")
  );
}

function unwrapTwin(box: Box): void {
  const [inner] = onlyControls(box.children);
  if (inner && inner.role === box.role && inner.element.getRootNode() !== box.element.getRootNode()) {
    Object.assign(inner, { kind: "inline", role: undefined, isBlock: false });
  }
}

const isLongEditor = (element: Element) =>
  isCodeEditor(element) || (isEditable(element) && element.childElementCount > 1);

const isNameless = ({ kind, role, element }: Box) =>
  role === "clickable" && kind !== "image" && !element.id && !givenName(element) && !element.textContent.trim();

/** An icon in a button is a part of that button. */
function dropNameless(box: Box, holds: Holds): void {
  for (const child of boxesIn(box)) {
    if (
      isNameless(child) &&
      !(box.role !== GATHERED && /close|remove|delete|clear/i.test(child.element.getAttribute("class") ?? ""))
    ) {
      child.role = undefined;
      holds.controls--;
    }
    dropNameless(child, holds);
  }
  holds.nameless = 0;
}

/** The squares of a chart would fill a read. Reading the chart by its selector lists them. */
function gatherNameless(box: Box, holds: Holds): void {
  Object.assign(box, { kind: "region", role: GATHERED, note: `${holds.nameless} nameless clickables`, isBlock: true });
  dropNameless(box, holds);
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
  return { chars, ownChars: chars, controls: 0, nameless: 0, hasStructure: false, isPartlyDrawn: false };
}

const isModal = (element: Element) => element.matches(':modal, [aria-modal="true"]');
