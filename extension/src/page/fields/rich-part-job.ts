/** Replacing a part of a rich editor's document, so that all else keeps its formatting. */
import { phrase } from "../../bridge/phrases";
import { squash } from "../dom";
import { escapePattern } from "../escapes";
import { moveFocus } from "../focus";
import { withPlainBreaks } from "./code-text";
import { insertInPlace } from "./insert";
import { type Check, invalid, type Job, type Request, requireOnce, type Step, shownValue, type Way } from "./job";
import { type Line, linesOf, plainText } from "./rich-lines";
import { richText } from "./rich-markdown";
import { betweenKeys, parsed, selectRange, writeHtml, writeText } from "./rich-writing";

const INLINE_MARKS = /\*\*|~~|(?<!\\)[*`]|(?<!\\)\[(?=[^\]]*\]\()|\]\([^)]*\)|^(?:#+|-|\d+\.|>) |\\(?=\W)/gm;
// It stands for an image, so that no text is found across one.
const OBJECT = "\ufffc";

/** The text of a document's nodes as it stands in them, with a line break between lines. */
interface Source {
  text: string;
  nodes: { node: Text; start: number }[];
}

/** The part is the text `request.find` or, without that, all of `part`. */
export function richPartJob(editor: Element, part: Element, request: Request): Job {
  const source = sourceOf(linesOf(editor));
  const before = richText(editor).text;
  let value = withPlainBreaks(request.value);
  let isMarkdown = request.format === "markdown";
  let spans = request.find === null ? [spanOf(part, source)] : spansOf(request.find, source.text);
  // A read shows Markdown, so the text to find may come with its marks.
  if (!spans.length && request.find && before.includes(request.find)) {
    spans = spansOf(request.find.replace(INLINE_MARKS, ""), source.text);
    const [from, to, changed] = withoutCommonEnds(request.find, 0, request.find.length, value);
    const marksOf = (text: string) => text.replace(/[^*~`[\]()\s]+/g, "a") + String(text.match(/\]\([^)]*\)/g));
    const changesOnlyWords =
      marksOf(request.find.slice(from, to)) === marksOf(changed) ||
      !(request.find.slice(from, to) + changed).match(INLINE_MARKS);
    if (changesOnlyWords) [value, isMarkdown] = [value.replace(INLINE_MARKS, ""), false];
    else isMarkdown = request.format !== "text";
  }
  requireOnce(spans.length, editor);
  let [start, end] = spans[0] as [number, number];
  if (!isMarkdown) [start, end, value] = withoutCommonEnds(source.text, start, end, value);
  let written = value;
  const touchesEdge = source.nodes.some((one) => one.start === start || one.start + one.node.length === end);
  const marksBefore = isMarkdown ? [] : marksOutside(linesOf(editor), source, start, end);

  function select(from: number, to: number): boolean {
    moveFocus(editor);
    // The editor may have drawn its nodes anew.
    const now = sourceOf(linesOf(editor));
    selectRange(...placeOf(now, from, from < to), ...placeOf(now, to, false));
    return true;
  }

  function steps(way: Way, html: string): Step[] {
    const isUntouched = () => richText(editor).text === before;
    const old = source.text.slice(start, end);
    const [first = "", last = ""] = [[...old.slice(0, 2)][0], [...old.slice(-2)].at(-1)];
    const isInOneNode = !source.nodes.some((one) => one.start > start && one.start < end);
    if (way !== "typed" || !value || old.length < first.length + last.length || !touchesEdge) {
      return [{ select: () => isUntouched() && select(start, end), edit: () => write(way, html) }];
    }
    // An editor drops a link or a style once all its text is gone, and types beside it at its end. So the ends go last.
    const [inside, kept] = [start + first.length, isInOneNode ? last : ""];
    const after = inside + value.length;
    const erasing = (character: string, at: number): Step => ({
      select: () =>
        !isUntouched() && sourceOf(linesOf(editor)).text.startsWith(character, at) && select(at, at + character.length),
      edit: () => betweenKeys(editor, value, () => insertInPlace(editor, "")),
    });
    const typing = { select: () => isUntouched() && select(inside, end - kept.length), edit: () => write(way, html) };
    return [typing, ...(kept ? [erasing(kept, after)] : []), erasing(first, start)];
  }

  function write(way: Way, html: string): void {
    if (isMarkdown) {
      const body = parsed(html, []);
      written = plainText(linesOf(body));
      const isInline = body.childElementCount === 1 && body.firstElementChild?.localName === "p";
      writeHtml(editor, (isInline ? (body.firstElementChild as Element) : body).innerHTML, written);
    } else if (value && way !== "typed") writeText(editor, value, way);
    else if (value || start < end) betweenKeys(editor, value, () => insertInPlace(editor, value));
  }

  function check(): Check {
    const lines = linesOf(editor);
    const shown = shownValue(richText(editor).text);
    const wanted = source.text.slice(0, start) + written + source.text.slice(end);
    const words = (text: string) => squash(text.replace(/[\u200b\ufeff\ufffc]/g, ""));
    if (words(plainText(lines)) !== words(wanted)) return { verdict: "wrong", value: shown };
    const marks = new Set(lines.flatMap(({ runs }) => runs.flatMap((run) => run.marks)));
    if (marksBefore.every((mark) => marks.has(mark))) return { verdict: "exact", value: shown };
    return { verdict: "close", value: shown, note: phrase("editor_dropped_formatting") };
  }

  const ways: Way[] = isMarkdown ? ["html"] : value.includes("\n") ? ["text"] : ["typed", "text"];
  const markdown = isMarkdown ? value : undefined;
  return { kind: "editor", check, editor: { ways, markdown, steps } };
}

function sourceOf(lines: Line[]): Source {
  const source: Source = { text: "", nodes: [] };
  for (const { runs } of lines) {
    for (const { node, image, object } of runs) {
      if (image || object) source.text += OBJECT;
      if (!node || node === source.nodes.at(-1)?.node) continue;
      source.nodes.push({ node, start: source.text.length });
      source.text += node.data;
    }
    source.text += "\n";
  }
  return source;
}

/** Any white space matches any other, since markup and a read write it differently. */
function spansOf(find: string, text: string): [number, number][] {
  const words = find.split(/\s+/).map(escapePattern);
  if (!words.some(Boolean)) return [];
  const pattern = words.join("\\s+").replace(/^\\s\+|\\s\+$/g, "\\s");
  return [...text.matchAll(new RegExp(pattern, "g"))].map(({ index, 0: found }) => [index, index + found.length]);
}

function spanOf(part: Element, { nodes }: Source): [number, number] {
  const inside = nodes.filter(({ node }) => part.contains(node));
  const [first, last] = [inside[0], inside.at(-1)];
  if (!first || !last) throw invalid(phrase("editor_part_empty"));
  return [first.start, last.start + last.node.length];
}

/** Words that stay are left alone, and so keep their own formatting. */
function withoutCommonEnds(text: string, start: number, end: number, value: string): [number, number, string] {
  const [old, next] = [text.slice(start, end), value].map((one) => one.split(/(?<=\s)|(?=\s)/)) as [string[], string[]];
  const isSame = (at: number) => old.length > 1 && next.length > 0 && squash(old.at(at)) === squash(next.at(at));
  let [from, to] = [start, end];
  for (; isSame(0); next.shift()) from += old.shift()?.length ?? 0;
  for (; isSame(-1); next.pop()) to -= old.pop()?.length ?? 0;
  return [from, to, next.join("")];
}

/** Between two nodes, it is the start of the second if `leansForward`. */
function placeOf({ nodes }: Source, offset: number, leansForward: boolean): [Node, number] {
  const found = leansForward
    ? nodes.find(({ node, start }) => offset < start + node.length)
    : nodes.findLast(({ start }) => start < offset);
  const { node, start } = found ?? (nodes.at(leansForward ? -1 : 0) as Source["nodes"][number]);
  return [node, Math.min(Math.max(offset - start, 0), node.length)];
}

/** Those of the text that stays, and of the first character that goes, whose style the new text should take. */
function marksOutside(lines: Line[], { nodes }: Source, start: number, end: number): string[] {
  const gone = new Set(
    nodes.filter((one) => one.start > start && one.start + one.node.length <= end).map(({ node }) => node),
  );
  return lines.flatMap(({ runs }) => runs.flatMap(({ node, marks }) => (node && gone.has(node) ? [] : marks)));
}
