/** What a control stands for. A list that scrolls, sorts or turns its page gives the same element to another record. */
import { cellsIn, neighboursOf, remembered, rowsOf, steady, steadyName } from "./rows";

/** A row, and the phrases that tell it from its neighbours. */
interface Level {
  row: Element;
  keys: string[];
}

export interface Fingerprint {
  name: string;
  levels: Level[];
}

/** Each cell as it stands, and without its passing figures. */
const phrasesOf = remembered((row) => new Set(cellsIn(row).flatMap(({ text }) => [steady(text) || text, text])));
const levelOf = remembered(readLevel);

export const fingerprintOf = (element: Element): Fingerprint => ({
  name: steadyName(element),
  levels: rowsOf(element).map(levelOf),
});

export const isSame = (element: Element, known: Fingerprint) =>
  steadyName(element) === known.name && isInSameRow(known.levels);

/** Text may be added to a row, such as a message beside a field. */
export function isInSameRow(known: Level[]): boolean {
  return known.every(({ row, keys }) => keys.every((key) => phrasesOf(row).has(key)));
}

export function keysBeside(row: Element): string[] {
  return neighboursOf(row).flatMap((neighbour) => levelOf(neighbour).keys);
}

export const showsAny = (row: Element, keys: string[]) => keys.some((key) => phrasesOf(row).has(key));

function readLevel(row: Element): Level {
  const others = neighboursOf(row).map(phrasesOf);
  const phrases = [...phrasesOf(row)];
  const own = phrases.filter((phrase) => !others.some((other) => other.has(phrase)));
  const lasting = own.filter((phrase) => phrase === steady(phrase));
  // Passing figures count where nothing else tells rows apart. Of twins, all must stay.
  return { row, keys: [lasting, own, phrases].find((keys) => keys.length) ?? [] };
}
