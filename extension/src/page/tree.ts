/** The first pass of a read: the rendered document as a tree of what a person sees. */
import type { Box, Kind } from "./boxes";
import { scriptedRole } from "./clickable";
import { explicitRole, isEditable, isField, roleOf } from "./controls";
import { shadowOf } from "./dom";
import { isCodeEditor, isKeySink } from "./fields/code";
import { formulaOf } from "./formula";
import { findGenerated, generatedText } from "./generated";
import { forgetHoverHints, hoverHint } from "./hover";
import { markText } from "./marks";
import { setReadingsApart } from "./ruby";
import { canScroll, escapeesOf, forgetBackdrops, hidesContent, hidesText, isShown } from "./sight";
import { plainXmlRoot, xmlOutline } from "./xml";

const MAX_DEPTH = 600;
const SKIPPED = /^(script|style|noscript|template|head|datalist|title|desc|defs|metadata|rp)$/;
const LEAVES = /^(input|textarea|select|img|iframe|frame|video|audio|canvas|embed|object)$/;
const KINDS: Record<string, Kind> = {
  heading: "heading",
  ul: "list",
  ol: "list",
  li: "item",
  pre: "pre",
  table: "table",
  grid: "table",
  treegrid: "table",
  tr: "row",
  row: "row",
  td: "cell",
  th: "cell",
  cell: "cell",
  gridcell: "cell",
  columnheader: "cell",
  rowheader: "cell",
  img: "image",
  iframe: "frame",
  frame: "frame",
};
const REGIONS: Record<string, string> = {
  main: "main",
  nav: "nav",
  navigation: "nav",
  aside: "aside",
  complementary: "aside",
  form: "form",
  search: "search",
  banner: "header",
  contentinfo: "footer",
  dialog: "dialog",
  alertdialog: "dialog",
  alert: "alert",
  menu: "menu",
  listbox: "listbox",
  tree: "tree",
  canvas: "canvas",
};

let shadowDepth = 0;

export function buildTree(root: Element): Box {
  const xml = root === (document.body ?? document.documentElement) ? plainXmlRoot() : undefined;
  if (xml) return xmlOutline(xml);
  forgetHoverHints();
  return treeBuilder(root)(root);
}

/** For many small trees in one place, since the style sheets are searched once. */
export function treeBuilder(near: Element): (root: Element) => Box {
  forgetBackdrops();
  findGenerated();
  shadowDepth = Number(near.getRootNode() !== document);
  return (root) => build(root, "auto", 0) ?? { kind: "block", element: root, children: [], isBlock: true };
}

function build(element: Element, inheritedCursor: string, depth: number): Box | undefined {
  const tag = element.localName;
  if ((SKIPPED.test(tag) && (element instanceof HTMLElement || element instanceof SVGElement)) || depth > MAX_DEPTH)
    return undefined;
  const style = getComputedStyle(element);
  const { display, cursor } = style;
  if (display === "none") return hoverHint(element);
  if (hidesContent(element, style) && !isRestyledField(element))
    return remainsOf(element, style, depth) ?? hoverHint(element);

  const isBlock = tag === "br" || !/^(inline|contents|ruby|math)/.test(display);
  const box: Box = { kind: isBlock ? "block" : "inline", element, children: [], isBlock };
  box.spaced = display.startsWith("inline-");
  const isVisible = style.visibility === "visible";
  if (isVisible) classify(box, style, inheritedCursor);
  else {
    const hint = hoverHint(element);
    if (hint) return hint;
  }
  if (LEAVES.test(tag) || (box.role === "textbox" && (isEditable(element) || isCodeEditor(element)))) return box;
  const formula = isVisible ? formulaOf(element) : undefined;
  if (formula) return { ...box, children: [formula] };

  let isTextHidden: boolean | undefined;
  let hasRuby = false;
  const shadow = shadowOf(element);
  if (shadow) shadowDepth++;
  const keepsLines = /^pre|^break/.test(style.whiteSpace);
  for (const child of renderedChildren(element, shadow)) {
    if (child.nodeType === Node.ELEMENT_NODE) {
      const inner = build(child as Element, cursor, depth + 1);
      if (inner) box.children.push(inner);
      hasRuby ||= (child as Element).localName === "ruby";
    } else if (child.nodeType === Node.TEXT_NODE) {
      const text = (child as Text).data;
      isTextHidden ??= text.trim() ? hidesText(element, style) : undefined;
      if (!isTextHidden) box.children.push(keepsLines ? text : text.replace(/\s+/g, " "));
    }
  }
  if (shadow) shadowDepth--;
  if (hasRuby) setReadingsApart(box);
  const generated = generatedText(element, shadowDepth > 0);
  if (generated) box.children = [generated.before, ...box.children, generated.after];
  markText(box, style);
  const standsFor = element instanceof HTMLLabelElement ? element.control : null;
  if (standsFor?.matches("[type=checkbox], [type=radio], [type=file]") && !isShown(standsFor)) {
    box.children.unshift({ kind: "control", element: standsFor, role: roleOf(standsFor), children: [], isBlock });
  }
  return box;
}

/** Of an element whose content is hidden. A cell still takes its place in its row. */
function remainsOf(element: Element, style: CSSStyleDeclaration, depth: number): Box | undefined {
  const children = escapeesOf(element, style).flatMap((one) => build(one, "auto", depth + 1) ?? []);
  const isCell = style.display === "table-cell";
  return children.length || isCell ? { kind: isCell ? "cell" : "block", element, children, isBlock: true } : undefined;
}

function classify(box: Box, style: CSSStyleDeclaration, inheritedCursor: string): void {
  const { element } = box;
  const [tag, explicit] = [element.localName, explicitRole(element) ?? ""];
  const kind = /^h[1-6]$/.test(tag) ? "heading" : (KINDS[explicit] ?? KINDS[tag]);
  const isPageEdge = /^(header|footer)$/.test(tag) && !element.parentElement?.closest("article, section, main, aside");
  const region = REGIONS[explicit] ?? (tag === "menu" ? undefined : REGIONS[tag]) ?? (isPageEdge ? tag : undefined);
  const control = roleOf(element);
  if (control) Object.assign(box, { kind: "control", role: control });
  else if (kind === "frame") box.kind = kind;
  else if (element !== document.body && canScroll(element, style) && kind !== "pre" && kind !== "table") {
    Object.assign(box, { kind: "region", role: region ? `${region} scrollable` : "scrollable" });
  } else if (region) Object.assign(box, { kind: "region", role: region });
  else {
    box.kind = kind && !(explicit === "presentation" && kind === "table") ? kind : box.kind;
    box.role = scriptedRole(element, style.cursor, inheritedCursor);
  }
}

/** Pages hide the browser's own box, and draw a prettier one in its place. */
function isRestyledField(element: Element): boolean {
  if (isKeySink(element) || element.matches("input[role=combobox]")) return element.checkVisibility();
  if (!isField(element) || !element.matches("select, [type=checkbox], [type=radio], [type=file]")) return false;
  const box = element.getBoundingClientRect();
  return (box.width > 4 && box.height > 4 && box.right > 0) || [...(element.labels ?? [])].some(isShown);
}

function renderedChildren(element: Element, shadow: ShadowRoot | null): Node[] {
  if (element.localName === "slot" && element.getRootNode() !== document) {
    const assigned = (element as HTMLSlotElement).assignedNodes();
    if (assigned.length) return assigned;
  }
  if (element.localName === "details" && !element.hasAttribute("open")) {
    return [...element.children].filter((child) => child.localName === "summary").slice(0, 1);
  }
  const children = [];
  for (let child = (shadow ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}
