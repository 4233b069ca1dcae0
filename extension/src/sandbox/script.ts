/** What page scripts and sandbox scripts share. */

import { TabwrightError } from "../bridge/errors";
import { phrase, verbatim } from "../bridge/phrases";
import { outcomeOf } from "./describe";

const MAX_RESULT_CHARS = 20_000_000;

/** An expression that runs `code` and gives its outcome as JSON. */
export const wrapped = (code: string) => `(${outcomeOf})(async () => {${code}\n})`;

export function resultOf(outcome: string): unknown {
  if (outcome.length > MAX_RESULT_CHARS) {
    throw new TabwrightError("too_large", phrase("script_result_too_large", { limit: MAX_RESULT_CHARS }));
  }
  const { result, error } = JSON.parse(outcome);
  if (error !== undefined) throw new TabwrightError("script_error", verbatim(error));
  return result;
}
