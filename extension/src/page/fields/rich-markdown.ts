/** A rich editor's lines as Markdown, such that `fill` can take it back. */
import { fenced } from "../notation";
import { isFormatted, type Line, linesOf, plainText, type Run, textOfRuns } from "./rich-lines";

const MAX_IMAGE_ADDRESS = 300;
const BEYOND_MARKDOWN = {
  "embedded objects": "iframe, video, audio, object, embed, canvas, hr, figure, math",
  "merged cells": "[colspan]:not([colspan='1']), [rowspan]:not([rowspan='1'])",
  "colours or fonts":
    "font, mark, :is([style*=color], [style*=font-size], [style*=font-family], [class*=ql-size], [class*=ql-font])",
  "underlined, raised or lowered text": "u, sup, sub, [style*=underline]",
  alignment: "[align], [style*=text-align], [class*=align-]",
  "check lists": "[data-list$=checked], [data-checked], [type=checkbox], [role=checkbox]",
};

/** Without formatting it is the plain text, where nothing is escaped. */
export function richText(editor: Element): { text: string; isMarkdown: boolean } {
  const lines = linesOf(editor);
  const isMarkdown = isFormatted(lines);
  return { text: isMarkdown ? asMarkdown(lines) : plainText(lines), isMarkdown };
}

/** What the document has, and a read of it can't give back. */
export function beyondMarkdown(editor: Element): string {
  const isContent = (one: Element) => !one.closest("[data-mce-bogus], [data-slate-placeholder], [aria-hidden=true]");
  const has = (selector: string) => [...editor.querySelectorAll(selector)].some(isContent);
  const hasAtoms = [...editor.querySelectorAll("[contenteditable=false]")].some(
    (one) => one.textContent.trim() && isContent(one),
  );
  const kinds = Object.entries(BEYOND_MARKDOWN).flatMap(([kind, selector]) => (has(selector) ? [kind] : []));
  return [...kinds, ...(hasAtoms ? ["mentions or widgets"] : [])].join(", ");
}

export function asMarkdown(lines: Line[]): string {
  const groups = runsOfSame(lines, ({ code, cell }) => cell?.closest("table") ?? code);
  return groups
    .flatMap((group) => {
      if (group[0]?.cell) return table(group);
      if (group[0]?.code) return fenced(plainText(group));
      return group.map(({ prefix, runs }) => prefix + withoutFalseStart(inline(runs, 0)));
    })
    .join("\n");
}

/** An address too long to show keeps its start, by which `fill` knows the image again. */
export const shownAddress = (src: string) => src.slice(0, MAX_IMAGE_ADDRESS).replace(/[ ()]/g, escapedInAddress);

const escapedInAddress = (character: string) => `%${character.charCodeAt(0).toString(16)}`;

function table(lines: Line[]): string[] {
  const rows = runsOfSame(lines, ({ cell }) => cell?.parentElement).map((row) =>
    runsOfSame(row, ({ cell }) => cell).map((cell) => cell.map(({ runs }) => inline(runs, 0)).join(" ")),
  );
  // Markdown drops the cells that its header lacks.
  const width = rows.reduce((most, cells) => Math.max(most, cells.length), 1);
  const written = rows.map(
    (cells) => `|${Array.from({ length: width }, (_, at) => cells[at]?.replaceAll("|", "\\|") ?? "").join("|")}|`,
  );
  return written.toSpliced(1, 0, `${"|-".repeat(width)}|`);
}

function inline(runs: Run[], depth: number): string {
  return runsOfSame(runs, ({ marks }) => marks[depth])
    .map((group) => {
      const mark = group[0]?.marks[depth];
      if (!mark) return group.map(unmarked).join("");
      const text = mark === "`" ? textOfRuns(group) : inline(group, depth + 1);
      const core = text.trim();
      if (!core) return text;
      if (mark === "^" || mark === "_") return mark + text;
      const marked =
        mark[0] === "(" ? `[${core}](${mark.slice(1, -1).replace(/[ ()]/g, escapedInAddress)})` : mark + core + mark;
      return text.replace(core, () => marked);
    })
    .join("");
}

function unmarked(run: Run): string {
  if (run.image) return `![${escaped(run.image.alt)}](${shownAddress(run.image.src)})`;
  return run.object ? `‹${run.object}›` : escaped(textOfRuns([run]));
}

const escaped = (text: string) => text.replace(/[\\*`[\]~]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=#?\w+;)/gu, "\\$&");

const withoutFalseStart = (text: string) =>
  text.replace(/^(?=#+ |[-+] |>|[-=]+$)/, "\\").replace(/^(\d+)([.)] )/, "$1\\$2");

function runsOfSame<T>(items: T[], keyOf: (item: T) => unknown): T[][] {
  const groups: T[][] = [];
  for (const [index, item] of items.entries()) {
    if (index && keyOf(items[index - 1] as T) === keyOf(item)) groups.at(-1)?.push(item);
    else groups.push([item]);
  }
  return groups;
}
