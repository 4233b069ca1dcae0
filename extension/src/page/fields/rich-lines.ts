/** The document of a rich editor, as lines of marked text. A paragraph is a line, and an empty one an empty line. */

const BLOCK_TAG = /^(p|div|h[1-6]|[uo]l|li|blockquote|pre|table|t(head|body|r|d|h)|hr)$/;
const OBJECT_TAG = /^(iframe|video|audio|object|embed|canvas)$/;
// What editors draw beside their text: placeholders, carets and handles.
const NO_CONTENT =
  "script, style, [aria-hidden=true], [data-mce-bogus=all], [data-slate-placeholder], .ProseMirror-separator";
const MAX_DEPTH = 200;

export interface Run {
  text: string;
  node?: Text;
  /** From the outermost: `**`, `*`, `~~`, a backtick, `^`, `_`, or a link's address in brackets. */
  marks: string[];
  image?: { alt: string; src: string };
  /** The tag of something that is neither text nor an image. */
  object?: string;
}

export interface Line {
  runs: Run[];
  /** Markdown for its quote, list item or heading. */
  prefix: string;
  code?: Element;
  cell?: Element;
}

interface Surroundings extends Pick<Line, "code" | "cell"> {
  marks: string[];
  indent: string;
  heading: string;
  keepsSpaces: boolean;
  depth: number;
}

/** It also reads a document that is not rendered, by its tags. */
export function linesOf(root: Element): Line[] {
  const lines: Line[] = [];
  const counts = new Map<Element | null, number[]>();
  let runs: Run[] = [];
  let itemStart: string | undefined;

  function endLine({ indent, heading, code, cell, keepsSpaces }: Surroundings, evenIfEmpty: boolean): void {
    const last = runs.at(-1);
    if (last && !keepsSpaces) last.text = last.text.replace(/ $/, "");
    if (!runs.length && !evenIfEmpty) return;
    lines.push({ runs, prefix: (itemStart ?? indent) + heading, code, cell });
    [runs, itemStart] = [[], undefined];
  }

  function addText(node: Text, around: Surroundings): void {
    const data = node.data.replace(/[\u200b\ufeff]/g, "");
    const parts = around.keepsSpaces ? data.split("\n") : [data.replace(/[ \t\r\n]+/g, " ")];
    for (const [index, part] of parts.entries()) {
      if (index) endLine(around, true);
      const followsSpace = runs.at(-1)?.text.endsWith(" ") ?? true;
      const text = followsSpace && !around.keepsSpaces ? part.replace(/^ /, "") : part;
      // Slate holds an empty line open with a character of no width.
      if (text || (!data && node.data && !runs.length)) runs.push({ text, node, marks: around.marks });
    }
  }

  function itemMarker(item: Element, level: number): string {
    const kind = item.getAttribute("data-list") ?? (item.parentElement?.localName === "ol" ? "ordered" : "bullet");
    const numbers = (counts.get(item.parentElement) ?? []).slice(0, level + 1);
    numbers[level] = kind === "ordered" ? (numbers[level] ?? 0) + 1 : 0;
    counts.set(item.parentElement, numbers);
    return kind === "ordered" ? `${numbers[level]}. ` : "- ";
  }

  function visit(element: Element, outer: Surroundings): void {
    const tag = element.localName;
    const { display, whiteSpace } = getComputedStyle(element);
    if (element !== root && (display === "none" || element.matches(NO_CONTENT) || outer.depth > MAX_DEPTH)) return;
    if (tag === "br") {
      endLine(outer, true);
      return;
    }
    if (tag === "img") {
      const image = { alt: element.getAttribute("alt") ?? "", src: element.getAttribute("src") ?? "" };
      runs.push({ text: "", marks: outer.marks, image });
      return;
    }
    if (OBJECT_TAG.test(tag)) {
      runs.push({ text: "", marks: outer.marks, object: tag });
      return;
    }
    const isBlock = element === root || (display ? !/^(inline|contents|ruby)/.test(display) : BLOCK_TAG.test(tag));
    if (isBlock) endLine(outer, false);
    const keepsSpaces = whiteSpace ? /^(pre|break)/.test(whiteSpace) : outer.keepsSpaces || tag === "pre";
    const around = { ...outer, keepsSpaces, depth: outer.depth + 1 };
    if (element !== root) enter(element, around);
    const linesBefore = lines.length;
    for (const child of element.childNodes) {
      if (child.nodeType === Node.TEXT_NODE) addText(child as Text, around);
      else if (child.nodeType === Node.ELEMENT_NODE) visit(child as Element, around);
    }
    if (isBlock) endLine(around, around.cell === element && lines.length === linesBefore);
  }

  function enter(element: Element, around: Surroundings): void {
    const tag = element.localName;
    if (/^h[1-6]$/.test(tag)) around.heading = `${"#".repeat(Number(tag[1]))} `;
    else if (tag === "blockquote") around.indent += "> ";
    else if (tag === "pre" || element.matches(".ql-code-block-container")) around.code = element;
    else if (tag === "td" || tag === "th") around.cell = element;
    else if (tag === "li") {
      // Quill's lists are flat, and tell an item's level by its class.
      const level = Number(element.className.match(/indent-(\d)/)?.[1] ?? 0);
      around.indent += "    ".repeat(level);
      itemStart = around.indent + itemMarker(element, level);
      around.indent += "    ";
    }
    around.marks = [...new Set([...around.marks, ...marksOf(element, Boolean(around.code))])];
  }

  visit(root, { marks: [], indent: "", heading: "", keepsSpaces: false, depth: 0 });
  return lines;
}

function marksOf(element: Element, isInCode: boolean): string[] {
  if (isInCode) return [];
  const [tag, style] = [element.localName, (element as HTMLElement).style];
  const marks: string[] = [];
  if (tag === "a" && element.hasAttribute("href")) marks.push(`(${element.getAttribute("href")})`);
  if (tag === "b" || tag === "strong" || /bold|[6-9]00/.test(style?.fontWeight)) marks.push("**");
  if (tag === "i" || tag === "em" || style?.fontStyle === "italic") marks.push("*");
  if (/^(s|del|strike)$/.test(tag) || style?.textDecoration.includes("line-through")) marks.push("~~");
  if (tag === "sup" || tag === "sub") marks.push(tag === "sup" ? "^" : "_");
  if (tag === "code") marks.push("`");
  return marks;
}

export const textOfRuns = (runs: Run[]) => runs.map(({ text }) => text.replaceAll("\xa0", " ")).join("");

export const plainText = (lines: Line[]) => lines.map(({ runs }) => textOfRuns(runs)).join("\n");

/** An address that is its own link is no formatting, since editors make those unasked. */
export function isFormatted(lines: Line[]): boolean {
  const isOwnLink = (mark: string, text: string) => mark[0] === "(" && /[.@]/.test(text) && mark.includes(text.trim());
  const isMarked = ({ text, marks, image, object }: Run) =>
    image || object || marks.some((mark) => text && !isOwnLink(mark, text));
  return lines.some(({ prefix, code, cell, runs }) => prefix || code || cell || runs.some(isMarked));
}
