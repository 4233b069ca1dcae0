/** Whether a field holds what was put in. A mask may punctuate it, change its case, or add a prefix or a unit. */

const SEPARATORS = /[\s\-–()/.:,_+]/g;
const NUMBER = /^[+-]?(\p{Sc} ?)?(\d*[.,]?\d+|\d{1,3}([.,]\d{3})+([.,]\d+)?)( ?\p{Sc})?$/u;
const AMOUNT = /^[^\d\-−+(]*([-−]?)[^\d+(]*?(\d[\d.,'’\s]*|[.,]\d+)[^\d]*$/;

/** `before` is what it held before, which must be gone. */
export function holds(held: string, wanted: string, before: string): boolean {
  const [has, wants] = [folded(held), folded(wanted)];
  if (has === wants) return true;
  // An empty mask shows its own signs, such as a country's code.
  if (!wants) return lettersOf(has.replace(/^\+\d{1,3}(?!\d)/, "")) === "";
  if (NUMBER.test(wants) && AMOUNT.test(has)) return isSameAmount(has, wants);
  if (!isSubsequence(essential(wants), has)) return false;
  const [old, now] = [lettersOf(folded(before)), lettersOf(has)];
  const isMaskAlone = before.includes("_") && old.length <= 3;
  const keepsOld = old && !isMaskAlone && now.length >= old.length + lettersOf(wants).length && now.includes(old);
  return !keepsOld && !(held === before && now.length > lettersOf(wants).length + 3);
}

/** Whether the letters and digits of `typed` stand in `held` in their order. */
export const hasLettersOf = (held: string, typed: string) => isSubsequence(lettersOf(folded(typed)), folded(held));

/** As `hasLettersOf`, but only a code's separators may be lost. */
export const hasAllOf = (held: string, typed: string) => isSubsequence(essential(folded(typed)), folded(held));

export const lettersOf = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, "");

const folded = (text: string) => text.normalize("NFKC").toUpperCase().replace(/\s+/g, " ").trim();

/** A code, a date, an amount or a telephone number, which is what masks take. */
export const isCode = (text: string) => /\d/.test(text) && !/@|\p{L}{5}/u.test(text);

/** Only a code may lose its separators. */
const essential = (text: string) => (isCode(text) && !NUMBER.test(text) ? text.replace(SEPARATORS, "") : text);

function isSameAmount(held: string, wanted: string): boolean {
  const [, minus, figure = ""] = held.match(AMOUNT) ?? [];
  if (Boolean(minus) !== wanted.startsWith("-") && /[1-9]/.test(wanted)) return false;
  if (!/[.,]/.test(wanted) && lettersOf(figure) === lettersOf(wanted)) return true;
  // A leading zero belongs to a code, and must stay. A caller's lone point is a decimal one.
  if (/^0\d/.test(wanted)) return false;
  const meant = /^[^.,]*\.\d+[^.,]*$/.test(wanted) ? [Number(wanted.replace(/[^\d.]/g, ""))] : readingsOf(wanted);
  return readingsOf(figure).some((amount) => meant.includes(amount));
}

/** The last mark is a decimal one, unless it is repeated. Before three digits it may be either. */
function readingsOf(figure: string): number[] {
  const [, whole = "", mark, fraction = ""] = figure.replace(/[^\d.,]/g, "").match(/^(.*?)(?:([.,])(\d*))?$/) ?? [];
  const [grouped, decimal] = [Number(lettersOf(figure)), Number(`0${lettersOf(whole)}.${fraction}`)];
  if (!mark || whole.includes(mark)) return [grouped];
  return fraction.length === 3 && !/[.,]/.test(whole) ? [grouped, decimal] : [decimal];
}

function isSubsequence(part: string, whole: string): boolean {
  let from = 0;
  for (const character of part) {
    from = whole.indexOf(character, from) + 1;
    if (!from) return false;
  }
  return true;
}
