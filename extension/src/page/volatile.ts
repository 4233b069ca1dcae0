/** Text that changes while a record stays the same. The host reads the same definition. */
import { everywhere, kinds, languages } from "../../../host/tabwright/routines/volatile.json";

export type VolatileKind = keyof typeof kinds;
type Names = Record<string, string>;

const patterns = new Map<string, RegExp>();

/** A page names its language, or else it is most likely in the user's. */
export const pageLanguage = () => document.documentElement.lang || navigator.language;

/** `after` is a pattern for what must follow. */
export function volatile(kind: VolatileKind, language: string, after = ""): RegExp {
  const key = `${kind} ${language} ${after}`;
  let pattern = patterns.get(key);
  if (!pattern) {
    const known = languages as Record<string, Names>;
    const sources: (Names | undefined)[] = [everywhere, known.en, known[language.toLowerCase().replace(/[-_].*/, "")]];
    const namesFor = (slot: string) => [...new Set(sources.flatMap((names) => names?.[slot] ?? []))].join("|");
    const source = kinds[kind].replace(/<(\w+)>/g, (_, slot) => namesFor(slot).replaceAll("#", "(?:\\p{Nd}+|an?)"));
    // A currency's code is told from a word by its capitals.
    pattern = new RegExp(`(?:${source})${after}`, kind === "money" ? "gu" : "giu");
    patterns.set(key, pattern);
  }
  return pattern;
}
