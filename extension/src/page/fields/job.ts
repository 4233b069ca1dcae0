/** One `fill` of one field. The background leads it, since a page must get its turn between the steps. */

import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import type { Phrase } from "../../protocol";
import { shorten } from "../dom";
import { describe } from "../locate";
import { clean, finish } from "../notation";

const MAX_VALUE_CHARS = 1000;

export interface Request {
  value: string;
  find: string | null;
  format: "text" | "markdown" | null;
}

/** How an editor gets its text: typed, or pasted as text or as HTML. */
export type Way = "typed" | "text" | "html" | "spaced html";

export interface Check {
  /** `close` has all the characters, but other spacing or formatting. */
  verdict: "exact" | "close" | "wrong";
  /** What it holds. Null for a secret, and where that can't be known. */
  value: string | null;
  note?: Phrase;
  /** Of a wrong one: typing it key by key may help. It doesn't where the page has taken the text for something. */
  isGarbled?: boolean;
  /** Of a close one: by how many characters its length is off. */
  distance?: number;
}

export interface Job {
  kind: "box" | "set" | "input" | "menu" | "editor" | "terminal";
  /** It gets the field, or the one that the page has drawn in its place. */
  check(field: Element): Check;
  /** The field that the page has drawn in this one's place, once this one is gone. */
  successor?(): Element | undefined;
  /** A box that must be clicked, or a menu that must be opened. */
  needsClick?: boolean;
  /** What an input is to hold, if it may be typed key by key. */
  keys?: string;
  editor?: {
    ways: Way[];
    /** The value, where it is Markdown. `steps` then gets it as HTML. */
    markdown?: string;
    steps(way: Way, html: string): Step[];
  };
}

/** The editor gets a turn between the two, to learn of its selection. */
export interface Step {
  /** False if a failed try has made another one unsafe. */
  select(): boolean;
  edit(): void;
}

export const shownValue = (text: string) => finish(clean(shorten(text, MAX_VALUE_CHARS)));

export const PASSED_ON = phrase("text_passed_on");

export const invalid = (said: Phrase) => new TabwrightError("invalid_arguments", said);

export const readOnly = (field: Element) =>
  new TabwrightError("disabled", phrase("field_read_only", { element: describe(field) }));

export function requireOnce(count: number, field: Element): void {
  if (count === 1) return;
  if (!count) throw new TabwrightError("not_found", phrase("text_not_in_field", { element: describe(field) }));
  throw new TabwrightError("ambiguous", phrase("text_repeats_in_field", { element: describe(field), count }));
}

/** The whole text that a request leaves, where the field holds plain text. */
export function wantedText(before: string, { value, find }: Request, field: Element): string {
  if (find === null) return value;
  let count = 0;
  for (let at = before.indexOf(find); at >= 0; at = before.indexOf(find, at + 1)) count++;
  requireOnce(count, field);
  return before.replace(find, () => value);
}
