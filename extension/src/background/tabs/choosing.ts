/** Which of a page's namesakes is the element that a routine recorded. In doubt, it is none. */
import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import { type Candidate, hasCells, lasting, withoutIds } from "../../page/identity";
import type { ElementDescriptor, Phrase } from "../../protocol";

export interface Found {
  candidates: Candidate[];
  /** Some control has the markup that was recorded. If the one that fits has not, two labels were swapped. */
  hasMarkup: boolean;
}

export function chosen(wanted: ElementDescriptor, frames: Found[]): string {
  const all = frames.flatMap(({ candidates }) => candidates);
  const { role, name, context, row = [], markup = "" } = wanted;
  const what = `${role} "${name}"`;
  const refuse = (said: Phrase) => new TabwrightError("not_found", said);
  if (!all.length) throw refuse(phrase("element_missing", { what }));
  if (wanted.had_twins && !row.length) throw refuse(phrase("element_has_double", { what }));

  const inRow = all.filter((one) => hasCells(one.row, row, wanted.had_twins ?? false));
  let fitting = inRow.filter((one) => isInGroup(one, wanted));
  if (!fitting.length && inRow.length === 1) fitting = inRow.filter((one) => hasOnlyNewTitle(one, wanted));
  const where = inRow.length ? context : row.join(" | ");
  if (!fitting.length) throw refuse(phrase("element_missing_at", { what, where: where ?? "" }));

  fitting = narrowed(fitting, (one) => one.name === name);
  fitting = narrowed(fitting, (one) => one.title === context);
  fitting = narrowed(fitting, (one) => hasCells(one.row, row, true));
  const isOneDeed = new Set(fitting.map(({ deed }) => deed)).size === 1;
  if (markup && !isOneDeed) fitting = narrowed(fitting, (one) => one.markup === markup);
  const [first] = fitting;
  if (!first || fitting.some(({ deed }) => deed !== first.deed)) throw refuse(phrase("element_several", { what }));
  const isOfOtherKind = withoutIds(first.markup) !== withoutIds(markup) && frames.some((one) => one.hasMarkup);
  const isInOtherGroup =
    first.markup !== markup && all.some((one) => one.markup === markup && one.title !== first.title);
  if (markup && (isOfOtherKind || isInOtherGroup)) throw refuse(phrase("element_relabelled", { what }));
  return first.selector;
}

function narrowed(candidates: Candidate[], isBetter: (one: Candidate) => boolean): Candidate[] {
  const better = candidates.filter(isBetter);
  return better.length ? better : candidates;
}

function isInGroup(one: Candidate, { context = "" }: ElementDescriptor): boolean {
  if (!context || one.title === context || one.context === context) return true;
  const steady = lasting(context);
  return steady !== "" && (lasting(one.title) === steady || lasting(one.context) === steady);
}

/** The only one of its name may stand under the title of another invoice, or be known by its markup. */
function hasOnlyNewTitle(one: Candidate, { context = "", markup, row = [], is_region }: ElementDescriptor): boolean {
  const isSameMarkup = Boolean(markup) && one.markup === markup;
  if (is_region) return isSameMarkup || one.name !== "";
  if (one.isPageTitle && !one.isInRow && withoutIds(one.title) === withoutIds(context)) return true;
  if (one.isPageTitle && row.length) return true;
  return isSameMarkup && one.isKnownByMarkup && (one.isPageTitle || !one.title);
}
