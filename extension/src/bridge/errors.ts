import type { ErrorCode, Phrase } from "../protocol";
import { verbatim } from "./phrases";

/** The extension's side of the host's `TabwrightError`. It crosses the bridge as its code and its phrase. */
export class TabwrightError extends Error {
  constructor(
    readonly code: ErrorCode,
    readonly phrase: Phrase,
  ) {
    super(phrase.code);
  }
}

export function asKnown(error: unknown): TabwrightError {
  if (error instanceof TabwrightError) return error;
  return new TabwrightError("browser_error", verbatim(error instanceof Error ? error.message : String(error)));
}
