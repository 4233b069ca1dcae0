/** What appeared, changed or went between two reads. */
import { diffArrays } from "diff";
import { ANNOTATION } from "../../page/notation";
import type { Acted } from "../../protocol";

const MAX_EDITS = 1500;
const MAX_GONE_LINES = 6;
const MAX_GONE_CHARS = 60;

export type Changes = Pick<Acted, "text" | "gone" | "gone_count">;

export const allNew = (lines: string[]): Changes => ({ text: lines.join("\n"), gone: [], gone_count: 0 });

export const isChange = ({ text, gone_count }: Changes) => Boolean(text || gone_count);

export function changesBetween(before: string[], after: string[]): Changes {
  const edits = diffArrays(before, after, { maxEditLength: MAX_EDITS });
  if (!edits) {
    const old = new Set(before);
    return allNew(after.filter((line) => !old.has(line)));
  }
  const added = edits.flatMap(({ added, value }) => (added ? value : []));
  const kept = new Set(added.flatMap((line) => line.match(ANNOTATION) ?? line));
  // A line whose control is in a new line has only changed.
  const gone = edits
    .flatMap(({ removed, value }) => (removed ? value : []))
    .filter((line) => !(line.match(ANNOTATION) ?? [line]).some((part) => kept.has(part)));
  const named = gone
    .slice(0, MAX_GONE_LINES)
    .map((line) => line.replace(ANNOTATION, "").trim().slice(0, MAX_GONE_CHARS));
  return { text: added.join("\n"), gone: named, gone_count: gone.length };
}
