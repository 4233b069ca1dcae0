/**
 * Joins an answer that was cut at the model's length limit with its continuation, while that arrives.
 * `agent/continuing.py` does the same for an export. Both must pass `tests/extension/continuations.json`.
 */

const DELIMITER_ROW = /^\s*\|?(\s*:?-+:?\s*\|)+\s*(:?-+:?)?\s*$/;

const bars = (line: string) => line.match(/(?<!\\)\|/g)?.length ?? 0;
const squeezed = (line: string) => line.replace(/[\s*_`]+/g, "");

/** In a table, a model may go on in the middle of a cell, begin at the cut row or an earlier one, or repeat the header. */
export function continued(start: string, rest: string): string {
  const lines = start.trimEnd().split("\n");
  const delimiter = lines.findLastIndex((line) => DELIMITER_ROW.test(line));
  const header = lines[delimiter - 1];
  if (header === undefined || !lines.slice(delimiter).every(bars)) return start + rest;

  const more = rest.trimStart().split("\n");
  const repeatedHeader = more.findIndex((line) => squeezed(line) === squeezed(header));
  const firstRow = repeatedHeader >= 0 ? repeatedHeader + 2 : more.findIndex(bars);
  const [cut = "", row = ""] = [lines.at(-1), more[firstRow]];
  const endsLine = /\n\s*$/.test(start) || /^\s*\n/.test(rest);
  const isCutWhole = bars(cut) >= bars(header) && (cut.endsWith("|") || endsLine);
  const beginsRow = bars(row) >= bars(header) && row.trimStart().startsWith("|") === header.trimStart().startsWith("|");
  if (!beginsRow) return isCutWhole && firstRow < 0 ? `${start.trimEnd()}\n\n${rest.trimStart()}` : start + rest;

  // A row that is only like the last whole one may be a record of its own.
  const repeated =
    isCutWhole && repeatedHeader < 0 ? 0 : countRepeated(lines.slice(delimiter + 1), more.slice(firstRow));
  if (!isCutWhole && !repeated && firstRow === 1) return start + rest;
  lines.splice(lines.length - repeated);
  if (!isCutWhole && !repeated) lines[lines.length - 1] = `${cut}…`;
  // Words before the rows, such as "Here is the rest", would split the table, so they go above it.
  const words = more
    .slice(0, repeatedHeader >= 0 ? repeatedHeader : firstRow)
    .join("\n")
    .trim();
  if (words) lines.splice(delimiter - 1, 0, "", words, "");
  return [...lines, ...more.slice(firstRow)].join("\n");
}

/** How many of the last rows the continuation begins with. The very last may have been cut. */
function countRepeated(rows: string[], more: string[]): number {
  const beginsAt = (_: string, from: number) =>
    rows.slice(from).every((row, at) => squeezed(more[at] ?? "").startsWith(squeezed(row)));
  const first = rows.findIndex(beginsAt);
  return first < 0 ? 0 : rows.length - first;
}
