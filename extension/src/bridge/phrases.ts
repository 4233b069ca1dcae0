/** What the extension says, as data. The texts are in the host's `locales`, by code. */
import type { Phrase } from "../protocol";

/** `code` is always written out at the call, so that a test can check it against the catalogues. */
export const phrase = (code: string, parameters: Phrase["parameters"] = {}): Phrase => ({ code, parameters });

/** Words that are not ours: a server's, a page's or the browser's. */
export const verbatim = (text: string) => phrase("verbatim", { text });

/** One sentence after another. A part that is missing is left out. */
export const joined = (...parts: (Phrase | undefined)[]) =>
  phrase("joined", { parts: parts.filter((part) => part !== undefined) });

export interface Wording {
  template(code: string): string;
  value(value: string | number, format: string): string;
}

// The catalogues use Python's notation: `{name}`, `{count:,}` for a number in groups, and doubled braces for one.
const PLACEHOLDER = /\{\{|\}\}|\{(\w+)(:[^}]*)?\}/g;

export function worded({ code, parameters = {} }: Phrase, wording: Wording): string {
  const fill = (whole: string, name?: string, format = ""): string => {
    if (name === undefined) return whole.charAt(0);
    const value = parameters[name] ?? "";
    if (typeof value !== "object") return wording.value(value, format);
    const parts = [value].flat().map((part) => worded(part, wording));
    return parts.filter(Boolean).join(" ");
  };
  return wording.template(code).replace(PLACEHOLDER, fill).trim();
}
