/** What a line beside a table says of its pages. Only its figures are read, so its language doesn't matter. */

const MAX_PAGE_CAPTION_CHARS = 40;
const MAX_JOINING_CHARS = 7; // as " von ", " sur " or "页/共"
const FIGURE = /\d{1,3}(?:[,.'’\u00a0\u202f ]\d{3})+(?!\d)|\d+(?:[.,:]\d+)*/g;

export interface Extent {
  /** Of all pages' rows. */
  total?: number;
  hasEarlier: boolean;
  hasLater: boolean;
}

interface Figure {
  value: number;
  start: number;
  end: number;
}

/** Unicode gives each script's digits ten places in a row, from zero. */
export const withAsciiDigits = (text: string) =>
  text.replace(/(?![0-9])\p{Nd}/gu, (digit) => {
    const code = digit.codePointAt(0) ?? 0;
    let zero = code;
    while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
    return String((code - zero) % 10);
  });

/** Without decimals and times of day. */
function figuresIn(text: string): Figure[] {
  return [...text.matchAll(FIGURE)]
    .filter(([figure]) => /^\d+$|^\d{1,3}(\D\d{3})+$/.test(figure))
    .map(({ 0: figure, index }) => ({
      value: Number(figure.replace(/\D/g, "")),
      start: index,
      end: index + figure.length,
    }));
}

/** Such as "26 to 50 of 137" or "137件中 26～50件": a range that is as long as the table, and a total. */
export function rowsCaption(caption: string, rowCount: number): Extent | undefined {
  const figures = figuresIn(withAsciiDigits(caption));
  for (const [at, from] of figures.entries()) {
    const to = figures[at + 1];
    // Headings of groups may stand among the rows.
    if (!to || to.start - from.end > MAX_JOINING_CHARS || Math.abs(to.value - from.value + 1 - rowCount) > rowCount / 5)
      continue;
    const total = [figures[at + 2], figures[at - 1]].find((figure) => figure && figure.value >= to.value)?.value;
    // Some count from zero, so only the total tells whether later rows are missing.
    if (total !== undefined) return { total, hasEarlier: from.value > 1, hasLater: to.value + 1 < total };
  }
  return undefined;
}

/** Such as "Strona 2 z 5" or "25 of 137". */
export function pairCaption(caption: string, rowCount: number): Extent | undefined {
  const text = withAsciiDigits(caption);
  const [first, second, ...others] = figuresIn(text);
  if (!first || !second || others.length || text.length > MAX_PAGE_CAPTION_CHARS || /[%\p{Sc}©]/u.test(text))
    return undefined;
  const isYear = second.value >= 1900 && second.value <= 2100;
  if (second.start - first.end > MAX_JOINING_CHARS || !first.value || first.value > second.value) return undefined;
  if (first.value === rowCount && rowCount > 1) return { total: second.value, hasEarlier: false, hasLater: false };
  // "2 of 8 selected" counts the table's own rows.
  if (isYear || (second.value === rowCount && first.value > 1)) return undefined;
  return { hasEarlier: first.value > 1, hasLater: first.value < second.value };
}
