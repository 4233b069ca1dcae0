/** What a page says, as data: its lines, what kind each is, and which of them it marks as errors or messages. */
import type { Line } from "../protocol";
import type { Box, Item } from "./boxes";
import { isEditable, isField } from "./controls";
import { squash } from "./dom";
import { isCodeEditor } from "./fields/code";
import { normalise } from "./normalise";
import { clean, finish } from "./notation";
import { hasNeighbours, NAVIGATION } from "./rows";
import { allInputs, withSecretsMasked } from "./secrets";
import { isShown } from "./sight";
import { rowsAround } from "./stamps";
import { buildTree } from "./tree";

const MAX_LINE_CHARS = 2000;
const MAX_LISTED_LINES = 2000; // of records and controls
const ERROR_CLASS = /(^|[\s_-])(err|errors?|errorlist|errornote|danger|invalid-feedback|failure)($|[\s_-])/i;
const MESSAGE_CLASS = /(^|[\s_-])(success|alert|flash|toast|snackbar|notice|messagelist)($|[\s_-])/i;
const MESSAGE_ROLE = /^(alert|status)$/;
const COLUMN_HEADERS = "thead th, tr:first-child > th + th, [role=columnheader]";
const ASKS_SECRET = "[type=password i], [autocomplete~=one-time-code]";
const HAS_WORDS = /[\p{L}\p{N}\p{So}]/u;

/** The last read of the whole page, until its text changes. */
let latest: Box | undefined;
const observer = new MutationObserver(forgetTree);

function forgetTree(): void {
  latest = undefined;
  observer.disconnect();
}

export function keepTree(tree: Box): void {
  forgetTree();
  latest = tree;
  observer.observe(document, { subtree: true, childList: true, characterData: true });
}

export function state() {
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return {
    status: navigation?.responseStatus ?? 0,
    language: document.documentElement.lang.slice(0, 20),
    is_loading: document.readyState === "loading",
    wants_login: allInputs().some((field) => field.matches(ASKS_SECRET) && !field.value && isShown(field)),
  };
}

export function words(readsAgain: boolean): Line[] {
  const tree = (!readsAgain && latest) || normalise(buildTree(document.body ?? document.documentElement));
  let listed = 0;
  const lines = linesOf(tree).filter(
    ({ kind, mark }) => mark || !/record|control/.test(kind ?? "") || ++listed <= MAX_LISTED_LINES,
  );
  const texts = withSecretsMasked(lines.map(({ text }) => text));
  return lines.map((line, at) => ({ ...line, text: finish(clean(texts[at] ?? "")).slice(0, MAX_LINE_CHARS) }));
}

function linesOf(tree: Box): Line[] {
  const records = recordsIn(tree);
  const lines: Line[] = [];
  let open = { text: "", ownText: "", mark: undefined as Line["mark"] };

  function end(kind: Line["kind"]): void {
    const { text, ownText, mark } = open;
    open = { text: "", ownText: "", mark: undefined };
    if (!HAS_WORDS.test(text)) return;
    // Links alone are a menu, unless the page marks them.
    lines.push({ text: squash(text), kind: HAS_WORDS.test(ownText) || mark ? kind : "control", mark });
  }

  function visit(item: Item, kind: Line["kind"], mark: Line["mark"], isInLink: boolean): void {
    if (typeof item === "string") {
      open.text += item;
      if (!isInLink) open.ownText += item;
      if (HAS_WORDS.test(item) && open.mark !== "error") open.mark = mark ?? open.mark;
      return;
    }
    const { element, isBlock, spaced } = item;
    if (element === tree.element || item.isHint) return; // a remark of the read's own
    if (item.kind === "control" && item.role !== "link") {
      lines.push({ text: controlText(item), kind: "control" });
      open.text += " ";
      return;
    }
    const ownMark = (item.kind !== "control" && mark !== "error" && markOf(element)) || mark;
    if (!ownMark && (records.has(element) || item.kind === "row")) {
      end(kind);
      const text = cellsOf(item).join(" | ");
      if (HAS_WORDS.test(text)) lines.push({ text, kind: records.has(element) ? "record" : "item" });
      return;
    }
    // What a menu or a pager says is about the way around the site, and not about the step.
    const isNavigation = kind === "control" || (isBlock && element.matches(NAVIGATION));
    const ownKind = isNavigation ? "control" : item.kind === "heading" || item.kind === "item" ? item.kind : kind;
    if (isBlock) end(kind);
    else if (spaced) open.text += " ";
    for (const child of item.children) visit(child, ownKind, ownMark, isInLink || item.kind === "control");
    if (isBlock) end(ownKind);
    else if (spaced) open.text += " ";
  }

  for (const child of tree.children) visit(child, "text", undefined, false);
  end("text");
  return lines.filter(({ text }) => HAS_WORDS.test(text));
}

function markOf(element: Element): Line["mark"] {
  const names = `${element.getAttribute("class") ?? ""} ${element.getAttribute("id") ?? ""}`;
  if (ERROR_CLASS.test(names)) return "error";
  return MESSAGE_CLASS.test(names) || MESSAGE_ROLE.test(element.getAttribute("role") ?? "") ? "message" : undefined;
}

/** The rows and cards that list data: those under column headers, and those that each have their own controls. */
function recordsIn(tree: Box): Set<Element> {
  const records = new Set<Element>();
  const visit = (item: Item, hasHeaders: boolean) => {
    if (typeof item === "string") return;
    if (item.kind === "row" && hasHeaders) return void records.add(item.element);
    if (item.kind === "control") for (const row of rowsAround(item.element)) if (hasNeighbours(row)) records.add(row);
    const isTable = item.kind === "table";
    for (const child of item.children)
      visit(child, isTable ? item.element.querySelector(COLUMN_HEADERS) !== null : hasHeaders);
  };
  visit(tree, false);
  return records;
}

/** Without what a field holds, which is the user's own text and says nothing of how the site took it. */
function controlText(box: Box): string {
  const { element } = box;
  if (!isField(element) && !isEditable(element) && !isCodeEditor(element)) return cellsOf(box).join(" ");
  return squash(element.getAttribute("aria-label") ?? element.getAttribute("name") ?? box.role);
}

function cellsOf(box: Box): string[] {
  const textIn = (item: Item): string => {
    if (typeof item === "string") return item.replaceAll("\n", " ");
    if (item.kind === "control" && item.role !== "link") return "\n";
    const text = item.children.map(textIn).join("");
    return item.isBlock || item.spaced ? `\n${text}\n` : text;
  };
  return box.children
    .map(textIn)
    .join("")
    .split("\n")
    .map(squash)
    .filter((cell) => HAS_WORDS.test(cell));
}
