/** Which of a page's namesakes is the element that a routine recorded. In doubt, it is none. */
import { TabwrightError } from "../bridge/errors";
import { phrase } from "../bridge/phrases";
import type { ElementDescriptor, Phrase } from "../protocol";
import { squash } from "./dom";
import { volatile } from "./volatile";

/** A control that may be the one, as its frame describes it. */
export interface Candidate {
  selector: string;
  name: string;
  language: string;
  /** The title of its group. */
  title: string;
  /** That title, with `#` for the number of its rows. */
  uncountedTitle: string;
  isPageTitle: boolean;
  /** Its row's whole text, or else its title. A descriptor's `context` may be either. */
  context: string;
  isInRow: boolean;
  row: string[];
  markup: string;
  /** It is a field or a link, or it sends a form that has fields. */
  isKnownByMarkup: boolean;
  /** Shared by those that do the very same. */
  actionKey: string;
}

export interface Found {
  candidates: Candidate[];
  /** Some control has the markup that was recorded. If the one that fits has not, two labels were swapped. */
  hasMarkup: boolean;
}

/** Of a text that the user pointed at. Its frame tells it from its doubles. */
export const VALUE_ROLE = "value";

export const withoutIds = (text: string) => text.replace(/\d+/g, "#");

/** Without dates, ages, amounts and counts, which change from visit to visit while a record stays the same. */
export function withoutVolatileText(text: string, language: string): string {
  if (text.match(volatile("decimal", language))?.[0] === text) return "";
  const patterns = [
    volatile("date", language),
    volatile("day", language, "(?!\\.? ?[\\p{L}\\p{N}])"), // "12 May Street" is no date
    volatile("age", language),
    volatile("money", language),
    volatile("count", language),
  ];
  return squash(patterns.reduce((rest, pattern) => rest.replace(pattern, " "), text)).toLowerCase();
}

/** Whether a row has all the cells that were recorded, apart from volatile text. It may have more. */
export function hasCells(row: string[], wanted: string[], language: string): boolean {
  const lasting = (cell: string) => withoutVolatileText(cell, language);
  // Beside a name, a small number is a count.
  const keys = wanted.map(lasting).filter((cell, at) => /[\p{L}\p{N}]/u.test(cell) && !(at && /^\d\d?$/.test(cell)));
  const cells = row.map(lasting);
  return keys.length ? keys.every((key) => cells.includes(key)) : hasExactCells(row, wanted);
}

const hasExactCells = (row: string[], wanted: string[]) => wanted.every((cell) => row.includes(cell));

export function chosen(wanted: ElementDescriptor, frames: Found[]): Candidate {
  const all = frames.flatMap(({ candidates }) => candidates);
  const { role, name, context = "", row = [], given_cells = [], markup = "", had_twins } = wanted;
  const what = `${role} "${name}"`;
  const refuse = (said: Phrase) => new TabwrightError("not_found", said);
  if (!all.length) throw refuse(phrase("element_missing", { what }));
  if (had_twins && !row.length && role !== VALUE_ROLE) throw refuse(phrase("element_has_double", { what }));

  const hasInputs = (cells: string[]) =>
    given_cells.every((at) => cells[at]?.toLowerCase() === squash(row[at]).toLowerCase());
  const inRow = all.filter(
    (found) =>
      hasInputs(found.row) && (had_twins ? hasExactCells(found.row, row) : hasCells(found.row, row, found.language)),
  );
  let fitting = inRow.filter((found) => isInGroup(found, context));
  if (!fitting.length && inRow.length === 1) fitting = inRow.filter((found) => hasOnlyNewTitle(found, wanted));
  if (!fitting.length)
    throw refuse(phrase("element_missing_at", { what, where: inRow.length ? context : row.join(" | ") }));

  fitting = narrowed(fitting, (found) => found.name === name);
  fitting = narrowed(fitting, (found) => found.title === context);
  fitting = narrowed(fitting, (found) => hasExactCells(found.row, row));
  const doTheSame = () => new Set(fitting.map(({ actionKey }) => actionKey)).size === 1;
  if (markup && !doTheSame()) fitting = narrowed(fitting, (found) => found.markup === markup);
  const [first] = fitting;
  if (!first || !doTheSame()) throw refuse(phrase("element_several", { what }));
  const isOfOtherKind = withoutIds(first.markup) !== withoutIds(markup) && frames.some(({ hasMarkup }) => hasMarkup);
  const isInOtherGroup =
    first.markup !== markup && all.some((found) => found.markup === markup && found.title !== first.title);
  if (markup && (isOfOtherKind || isInOtherGroup)) throw refuse(phrase("element_relabelled", { what }));
  return first;
}

function narrowed(candidates: Candidate[], isBetter: (candidate: Candidate) => boolean): Candidate[] {
  const better = candidates.filter(isBetter);
  return better.length ? better : candidates;
}

function isInGroup({ title, uncountedTitle, context, language }: Candidate, wanted: string): boolean {
  if (!wanted || [title, uncountedTitle, context].includes(wanted)) return true;
  const lasting = withoutVolatileText(wanted, language);
  return lasting !== "" && [title, context].some((text) => withoutVolatileText(text, language) === lasting);
}

/** The only one of its name may stand under the title of another invoice, or be known by its markup. */
function hasOnlyNewTitle(found: Candidate, { context = "", markup, row = [], is_region }: ElementDescriptor): boolean {
  const isSameMarkup = Boolean(markup) && found.markup === markup;
  if (is_region) return isSameMarkup || found.name !== "";
  if (found.isPageTitle && !found.isInRow && withoutIds(found.title) === withoutIds(context)) return true;
  if (found.isPageTitle && row.length) return true;
  return isSameMarkup && found.isKnownByMarkup && (found.isPageTitle || !found.title);
}
