/** Filling a rich editor's whole document. Editors differ in what they make of typed and pasted text, so each is tried. */
import { joined, phrase } from "../../bridge/phrases";
import { squash } from "../dom";
import { moveFocus } from "../focus";
import { press, sendKey } from "../keyboard";
import { parseKey, shortcut } from "../keys";
import { describe } from "../locate";
import { withPlainBreaks } from "./code-text";
import { type Check, invalid, type Job, type Request, shownValue, type Way } from "./job";
import { isFormatted, type Line, linesOf, plainText, type Run } from "./rich-lines";
import { asMarkdown, beyondMarkdown, richText } from "./rich-markdown";
import { parsed, selectRange, writeHtml, writeText } from "./rich-writing";
import { watchForNewEditors } from "./surroundings";

const MARKED = /\*\*[^*\n]+\*\*|\[[^\]\n]*\]\([^)\n]+\)|^(?:#+|-|1\.) .+$/gm;

export function richJob(first: Element, request: Request): Job {
  let editor = first;
  let hasWritten = false;
  const newEditors = watchForNewEditors(editor);
  /** What holds the text now. A block editor replaces its element, or adds one for each paragraph. */
  const parts = () => {
    const added = newEditors();
    if (!editor.isConnected) return added;
    return [editor, ...added.filter((part) => hasWritten && part !== editor && part.textContent.trim())];
  };
  const value = withPlainBreaks(request.value);
  const before = richText(editor);
  // Whoever sends back a part of the Markdown that a read showed means it as Markdown.
  const repeatsMarks = before.isMarkdown && before.text.match(MARKED)?.some((marked) => value.includes(marked));
  const isMarkdown = Boolean(value) && (request.format ? request.format === "markdown" : Boolean(repeatsMarks));
  const beyond = isEmpty(editor) ? "" : beyondMarkdown(editor);
  if (beyond && !request.format && (repeatsMarks || keepsMostOf(before.text, value))) {
    throw invalid(phrase("editor_would_lose_content", { element: describe(editor), kinds: beyond }));
  }
  const loss = beyond ? phrase("editor_lost_parts", { parts: beyond }) : undefined;
  const images = [...editor.querySelectorAll("img")].map((image) => image.getAttribute("src") ?? "");
  let wanted: Line[] = [];

  function write(way: Way, html: string): void {
    hasWritten = true;
    if (isMarkdown) {
      const body = parsed(html, images);
      wanted = linesOf(body);
      writeHtml(editor, body.innerHTML, plainText(wanted));
    } else if (value) writeText(editor, value, way);
  }

  function check(): Check {
    const holders = parts();
    const lines = holders.filter((part) => holders.length === 1 || !isEmpty(part)).flatMap(linesOf);
    const shown = shownValue(isFormatted(lines) ? asMarkdown(lines) : plainText(lines));
    if (squash(plainText(lines)) !== squash(isMarkdown ? plainText(wanted) : value))
      return { verdict: "wrong", value: shown };
    if (isMarkdown) {
      if (filledLines(lines) === filledLines(wanted)) return { verdict: "exact", value: shown, note: loss };
      return {
        verdict: "close",
        value: shown,
        note: joined(phrase("editor_changed_formatting"), loss),
      };
    }
    if (plainText(lines) !== value.replaceAll("\xa0", " ") || (value && isFormatted(lines))) {
      const note = joined(phrase("editor_changed_spacing"), loss);
      return { verdict: "close", value: shown, note, distance: Math.abs(plainText(lines).length - value.length) };
    }
    const note = loss ?? (before.isMarkdown ? phrase("editor_formatting_gone") : undefined);
    return { verdict: "exact", value: shown, note: value ? note : undefined };
  }

  const textWays: Way[] = value.includes("\n") ? ["html", "text", "spaced html", "typed"] : ["typed", "text", "html"];
  const select = () => {
    const [only, ...others] = parts();
    // Another try would add to what the other blocks hold.
    if (!only || others.length) return false;
    editor = only;
    return selectAll(editor);
  };
  // The first erasing takes the text, and the second the first line's style.
  const erasing = { select, edit: () => erase(editor) };
  // A browser may type on in the style of the text that was erased.
  const unstyling = {
    select: () => value !== "" && isFormatted(linesOf(editor)) && select(),
    edit: () => void document.execCommand("removeFormat"),
  };
  // An editor may put a pasted list, table or heading below the empty line that it was pasted into.
  const closingUp = {
    select: () =>
      editor.isConnected && beginsWithEmptyLine(linesOf(editor)) && !beginsWithEmptyLine(wanted) && selectStart(editor),
    edit: () => void press(editor, parseKey("Delete")),
  };
  const steps = (way: Way, html: string) => [
    erasing,
    erasing,
    { select, edit: () => write(way, html) },
    isMarkdown ? closingUp : unstyling,
  ];
  const ways: Way[] = isMarkdown ? ["html"] : textWays;
  return {
    kind: "editor",
    check,
    successor: () => parts().at(-1),
    editor: { ways, markdown: isMarkdown ? value : undefined, steps },
  };
}

/** So that it is an edit of that text, and no new one. */
function keepsMostOf(before: string, value: string): boolean {
  const [old, kept] = [before, value].map((text) => new Set(text.split(/\s+/).filter(Boolean))) as [
    Set<string>,
    Set<string>,
  ];
  return old.size > 1 && 2 * old.intersection(kept).size >= old.size;
}

const filledLines = (lines: Line[]) =>
  asMarkdown(lines)
    .replace(/\s*\n\s*\n/g, "\n")
    .trim();

const isContent = ({ text, image, object }: Run) => Boolean(text || image || object);

function isEmpty(editor: Element): boolean {
  const lines = linesOf(editor);
  return lines.length <= 1 && !lines[0]?.runs.some(isContent);
}

const beginsWithEmptyLine = ([first, second]: Line[]) =>
  first !== undefined &&
  second !== undefined &&
  !first.prefix &&
  !first.cell &&
  !first.code &&
  !first.runs.some(isContent);

function selectStart(editor: Element): boolean {
  const first = innermost(editor, "firstChild");
  selectRange(first, 0, first, 0);
  return true;
}

function selectAll(editor: Element): boolean {
  moveFocus(editor);
  // In an empty block of a larger document, that key would select the other blocks.
  if (!isEmpty(editor) && !sendKey(editor, "keydown", shortcut("a"))) return true;
  // From inside its first paragraph, since an editor drops text that lands beside its paragraphs.
  const [first, last] = [innermost(editor, "firstChild"), innermost(editor, "lastChild")];
  selectRange(first, 0, last, isEmpty(editor) ? 0 : last.childNodes.length);
  return true;
}

/** The first line's heading or list outlasts a deletion, and would be the new text's. */
function erase(editor: Element): void {
  if (!isEmpty(editor)) press(editor, parseKey("Backspace"));
  else if (editor.querySelector("li")) {
    document.execCommand(editor.querySelector("ol") ? "insertOrderedList" : "insertUnorderedList");
  } else if (editor.querySelector("h1, h2, h3, h4, h5, h6, blockquote, pre")) {
    document.execCommand("formatBlock", false, "p");
  }
}

function innermost(element: Element, end: "firstChild" | "lastChild"): Element {
  const child = element[end];
  const isOpen = child instanceof HTMLElement && child.hasChildNodes() && child.isContentEditable;
  return isOpen ? innermost(child, end) : element;
}
