/** What the extension says, as data. The texts are in the host's `locales`, by code. */
import type { Phrase } from "../protocol";

/** `code` is always written out at the call, so that a test can check it against the catalogues. */
export const phrase = (code: string, parameters: Phrase["parameters"] = {}): Phrase => ({ code, parameters });

/** Words that are not ours: a server's, a page's or the browser's. */
export const verbatim = (text: string) => phrase("verbatim", { text });

/** One sentence after another. A part that is missing is left out. */
export const joined = (...parts: (Phrase | undefined)[]) =>
  phrase("joined", { parts: parts.filter((part) => part !== undefined) });
