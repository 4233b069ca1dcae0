/** Joins an answer that was cut at the model's length limit with its continuation. */

const DELIMITER_ROW = /^\s*\|?(\s*:?-+:?\s*\|)+\s*(:?-+:?)?\s*$/;

const bars = (line: string) => line.match(/(?<!\\)\|/g)?.length ?? 0;
const squeezed = (line: string) => line.replace(/\s+/g, "");

/** In a table, a model may go on in the middle of a cell, begin the cut row again, or repeat the header first. */
export function continued(start: string, rest: string): string {
  const lines = start.trimEnd().split("\n");
  const delimiter = lines.findLastIndex((line) => DELIMITER_ROW.test(line));
  const header = lines[delimiter - 1];
  if (header === undefined || !lines.slice(delimiter).every(bars)) return start + rest;

  const more = rest.trimStart().split("\n");
  const repeatedHeader = more.findIndex((line) => squeezed(line) === squeezed(header));
  const firstRow = repeatedHeader >= 0 ? repeatedHeader + 2 : more.findIndex(bars);
  const [cut = "", row = ""] = [lines.at(-1), more[firstRow]];
  const isCutWhole = bars(cut) >= bars(header);
  const beginsRow = bars(row) >= bars(header) && row.trimStart().startsWith("|") === header.trimStart().startsWith("|");
  if (!beginsRow) return isCutWhole && firstRow < 0 ? `${start.trimEnd()}\n\n${rest.trimStart()}` : start + rest;

  if (!isCutWhole && squeezed(row).startsWith(squeezed(cut))) lines.pop();
  // Words before the rows, such as "Here is the rest", would split the table, so they go above it.
  const words = more
    .slice(0, repeatedHeader >= 0 ? repeatedHeader : firstRow)
    .join("\n")
    .trim();
  if (words) lines.splice(delimiter - 1, 0, "", words, "");
  return [...lines, ...more.slice(firstRow)].join("\n");
}
