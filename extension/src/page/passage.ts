/** Finding a quoted passage in a text. Only letters and digits count, since a read of a page changes the rest. */

export type Span = [start: number, end: number];

// Scripts without spaces are cut into single characters, each of which says about as much as a short word.
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu;
const UNSPACED_WEIGHT = 3;
const MAX_WORDS = 1000;
const MAX_PLACES = 20;
/** How far from the longest piece the others may lie. */
const NEARBY_LETTERS = 5000;
/** After a gap, this much must match before the passage is taken to go on. */
const RESUMING_WEIGHT = 14;
/** A piece this long is no chance match, however little of the rest is left. */
const TELLING_WEIGHT = 40;

export const lettersOf = (text: string) =>
  text
    .normalize("NFKD")
    .replace(/[^\p{L}\p{N}]/gu, "")
    .toUpperCase();

export const lengthOf = (spans: Span[]) => spans.reduce((sum, [start, end]) => sum + end - start, 0);

/** Where the passage's pieces lie in `letters`, in order: its longest piece, and what is found around that. */
export function findPassage(passage: string, letters: string): Span[] {
  const words = wordsOf(passage);
  const [first, last] = longestPiece(words, letters);
  const piece = words.slice(first, last).join("");
  if (!piece) return [];
  let best: Span[] = [];
  for (const start of placesOf(piece, letters)) {
    const end = start + piece.length;
    const before = letters.slice(Math.max(start - NEARBY_LETTERS, 0), start);
    const earlier = follow(words.slice(0, first).reverse().map(reversed), reversed(before)).reverse();
    const later = follow(words.slice(last), letters.slice(end, end + NEARBY_LETTERS));
    const spans: Span[] = [
      ...earlier.map(([from, to]): Span => [start - to, start - from]),
      [start, end],
      ...later.map(([from, to]): Span => [end + from, end + to]),
    ];
    if (lengthOf(spans) > lengthOf(best)) best = spans;
  }
  const isMostlyFound = lengthOf(best) * 2 > words.join("").length;
  return isMostlyFound || weightOf(piece) >= TELLING_WEIGHT ? joined(best) : [];
}

function wordsOf(passage: string): string[] {
  const words = passage.replace(UNSPACED, " $& ").split(/[^\p{L}\p{N}\p{M}]+/u);
  return words.map(lettersOf).filter(Boolean).slice(0, MAX_WORDS);
}

/** The longest run of words that the text holds, as indexes into `words`. */
function longestPiece(words: string[], letters: string): Span {
  if (letters.includes(words.join(""))) return [0, words.length];
  let [best, bestLength, first]: [Span, number, number] = [[0, 0], 0, 0];
  for (let last = 1; last <= words.length; last++) {
    const piece = () => words.slice(first, last).join("");
    while (!letters.includes(piece())) first++;
    if (piece().length > bestLength) [best, bestLength] = [[first, last], piece().length];
  }
  return best;
}

function placesOf(piece: string, letters: string): number[] {
  const places = [];
  for (let at = letters.indexOf(piece); at >= 0 && places.length < MAX_PLACES; at = letters.indexOf(piece, at + 1))
    places.push(at);
  return places;
}

/** Matches words from the text's start, passing over what only one of the two has. */
function follow(words: string[], letters: string): Span[] {
  const spans: Span[] = [];
  let cursor = 0;
  for (const [index, word] of words.entries()) {
    let ahead = "";
    for (let next = index; next < words.length && weightOf(ahead) < RESUMING_WEIGHT; next++) ahead += words[next];
    let start = weightOf(ahead) < RESUMING_WEIGHT ? -1 : letters.indexOf(ahead, cursor);
    if (start < 0 && letters.startsWith(word, cursor)) start = cursor;
    if (start < 0) continue;
    cursor = start + word.length;
    spans.push([start, cursor]);
  }
  return spans;
}

function joined(spans: Span[]): Span[] {
  const whole: Span[] = [];
  for (const [start, end] of spans) {
    const previous = whole.at(-1);
    if (previous?.[1] === start) previous[1] = end;
    else whole.push([start, end]);
  }
  return whole;
}

const weightOf = (letters: string) => letters.length + (letters.match(UNSPACED)?.length ?? 0) * (UNSPACED_WEIGHT - 1);

const reversed = (text: string) => text.split("").reverse().join("");
