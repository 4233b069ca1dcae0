/** Where Markdown's own rules for stars would drop characters from a text, or show stars that were meant as bold. */

const OPERAND_END = /[\p{L}\p{N})\]%"'”°]$/u;
const OPERAND_START = /^[\p{L}\p{N}([$€£¥]/u;
/** Stars that can't close emphasis, as in `*20*15 cm*` and `**138****5678**`. */
const INNER_STARS = /(?<=[A-Za-z\d)\]])\*(?=[A-Za-z\d(])|(?<=[\d)])\*{2,}(?=\d)/g;
const BOLD = /^\*\*([^\s*](?:[^*`\n]*[^\s*])?)\*\*(?!\*)/;
const UNSPACED = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u;

export const withoutInnerStars = (text: string) => text.replace(INNER_STARS, (stars) => "a".repeat(stars.length));

/**
 * The stars that `rest` begins with, if they are text: `20*15*25`, `2**10`, `138****5678`. Chinese has no spaces, so
 * `这是**重点**` is still bold. `这是*重点*内容` can't be told from `长*宽*高`, and keeping the stars loses nothing.
 */
export function literalStars(before: string, rest: string): string | undefined {
  const stars = rest.match(/^\*+/)?.[0];
  if (!stars) return undefined;
  const after = rest.slice(stars.length, stars.length + 2);
  if (stars.length === 1) return OPERAND_END.test(before) && OPERAND_START.test(after) ? stars : undefined;
  const isInWord = /[A-Za-z\d)]/.test(before) && /^[A-Za-z\d(]/.test(after);
  return isInWord || stars.length > 3 ? stars : undefined;
}

/** As in `**注意：**这是`. Markdown wants a space outside the stars where there is punctuation inside. */
export function unspacedBold(before: string, rest: string): { raw: string; text: string } | undefined {
  const [raw, text] = rest.match(BOLD) ?? [];
  if (!raw || !text || /^(?![\p{Ps}\p{Pi}"$])\p{P}/u.test(text)) return undefined; // `张**，李**` hides names
  return UNSPACED.test(before) || UNSPACED.test(rest.slice(raw.length, raw.length + 2)) ? { raw, text } : undefined;
}
