/** What appeared, changed or went between two reads. */
import { diffArrays } from "diff";
import { ANNOTATION } from "../../page/notation";
import type { Acted } from "../../protocol";

const MAX_EDITS = 1500;
const MAX_GONE_LINES = 6;
const MAX_GONE_CHARS = 60;
const MIN_REDRAWN_CHARS = 400;
// The next step is likely to need a field's or a row's new annotation.
const FIELD_OR_ROW = /^\||\b(textbox|searchbox|combobox|select|checkbox|radio|password|number|date|file)\b.*\{/;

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

const withoutAnnotations = (line: string) => line.replace(ANNOTATION, "");

/**
 * A page draws its menus and sidebars anew, or the next page has the same ones. Only their annotations then differ, so a
 * long run of such lines is named by its ends. `text` is the changes between `before` and `after`.
 */
export function withoutRedrawn(text: string, before: string[], after: string[]): string {
  if (text.length < MIN_REDRAWN_CHARS) return text;
  const edits = diffArrays(before.map(withoutAnnotations), after.map(withoutAnnotations), { maxEditLength: MAX_EDITS });
  const isSame = edits?.flatMap(({ added, removed, value }) => (removed ? [] : value.map(() => !added))) ?? [];
  const written: string[] = [];
  let run: string[] = [];
  const endRun = () => {
    const [first = "", last = ""] = [run[0], run.at(-1)].map((line) => withoutAnnotations(line ?? "").trim());
    const ends = `"${first.slice(0, MAX_GONE_CHARS)}" to "${last.slice(-MAX_GONE_CHARS)}"`;
    // A run without controls is what the page says, and may be its answer again.
    const whole = run.join("");
    if (whole.length < MIN_REDRAWN_CHARS || !whole.match(ANNOTATION)) written.push(...run);
    else written.push(`(As before, from ${ends}. Its annotations are new, so use text= there.)`);
    run = [];
  };
  let at = 0;
  for (const line of text.split("\n")) {
    at = after.indexOf(line, at) + 1;
    if (isSame[at - 1] && !FIELD_OR_ROW.test(line)) run.push(line);
    else {
      endRun();
      written.push(line);
    }
  }
  endRun();
  return written.join("\n");
}
