/** A file's bytes cross the bridge in pieces, so that neither side holds a large one as text. */

import { TabwrightError } from "../bridge/errors";
import { phrase } from "../bridge/phrases";
import type { Upload } from "../protocol";

export const PIECE_BYTES = 3_000_000;
const ABANDONED_MS = 60_000;

const staged = new Map<string, { pieces: Blob[]; timer: ReturnType<typeof setTimeout> }>();

export function stage(id: string, base64: string): void {
  const { pieces = [], timer } = staged.get(id) ?? {};
  clearTimeout(timer);
  pieces.push(decode(base64));
  staged.set(id, { pieces, timer: setTimeout(() => staged.delete(id), ABANDONED_MS) });
}

export function assemble({ id, size, last }: Upload): Blob {
  const { pieces = [], timer } = staged.get(id) ?? {};
  clearTimeout(timer);
  staged.delete(id);
  const whole = new Blob([...pieces, decode(last)]);
  if (whole.size !== size) throw new TabwrightError("timeout", phrase("transfer_stalled"));
  return whole;
}

export async function pieceOf(file: Blob, offset: number): Promise<string> {
  return new Uint8Array(await file.slice(offset, offset + PIECE_BYTES).arrayBuffer()).toBase64();
}

const decode = (base64: string) => new Blob([Uint8Array.fromBase64(base64)]);
