import { TabwrightError } from "../bridge/errors";
import { phrase } from "../bridge/phrases";

export async function cappedBytes(response: Response, maxBytes: number): Promise<Uint8Array> {
  let size = 0;
  const capped = new TransformStream<Uint8Array>({
    transform(piece, stream) {
      size += piece.length;
      if (size <= maxBytes) stream.enqueue(piece);
      else stream.terminate();
    },
  });
  const bytes = await new Response(response.body?.pipeThrough(capped)).bytes();
  if (size <= maxBytes) return bytes;
  throw new TabwrightError("too_large", phrase("response_too_large", { limit: maxBytes / 1e6 }));
}
