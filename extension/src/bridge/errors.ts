import type { ErrorCode } from "../protocol";

/** The extension's side of the host's `TabwrightError`. It crosses the bridge with its code. */
export class TabwrightError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export function asKnown(error: unknown): TabwrightError {
  if (error instanceof TabwrightError) return error;
  return new TabwrightError("browser_error", error instanceof Error ? error.message : String(error));
}
