/** What appeared, changed or went between two reads. */
import { diffArrays } from "diff";
import { ANNOTATION } from "../../page/notation";

const MAX_EDITS = 1500;
const MAX_GONE_LINES = 6;
const MAX_GONE_CHARS = 60;

export function changesBetween(before: string[], after: string[]): string[] {
  const edits = diffArrays(before, after, { maxEditLength: MAX_EDITS });
  if (!edits) {
    const old = new Set(before);
    return after.filter((line) => !old.has(line));
  }
  const added = edits.flatMap(({ added, value }) => (added ? value : []));
  const kept = new Set(added.flatMap((line) => line.match(ANNOTATION) ?? line));
  // A line whose control is in a new line has only changed.
  const gone = edits
    .flatMap(({ removed, value }) => (removed ? value : []))
    .filter((line) => !(line.match(ANNOTATION) ?? [line]).some((part) => kept.has(part)));
  if (!gone.length) return added;
  const named = gone
    .slice(0, MAX_GONE_LINES)
    .map((line) => line.replace(ANNOTATION, "").trim().slice(0, MAX_GONE_CHARS));
  const more = gone.length > named.length ? ` (and ${gone.length - named.length} more lines)` : "";
  return [`Gone: ${named.join(" / ")}${more}`, ...added];
}
