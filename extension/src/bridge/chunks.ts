import { CHUNK_CHARS, type ChunkFrame, MAX_MESSAGE_CHARS } from "../protocol";
import { TabwrightError } from "./errors";
import { phrase } from "./phrases";

/** JSON that the host can read. Pages hold halves of surrogate pairs, which are no text in UTF-8. */
export function wellFormedJson(value: unknown): string {
  const text = JSON.stringify(value);
  if (!text.includes("\\ud")) return text;
  return text.replace(/\\(?:\\|ud[89a-f][0-9a-f]{2})/g, (found) => (found === "\\\\" ? found : "\ufffd"));
}

export function* split(text: string, stream: number, size = CHUNK_CHARS): Generator<ChunkFrame> {
  if (text.length > MAX_MESSAGE_CHARS) {
    throw new TabwrightError("too_large", phrase("message_too_large", { limit: MAX_MESSAGE_CHARS }));
  }
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + size;
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
    yield { kind: "chunk", stream, text: text.slice(start, end), state: end >= text.length ? "last" : "more" };
  }
}

export class Joiner {
  private readonly streams = new Map<number, string>();

  /** The whole text, once its last chunk is in. */
  add(chunk: ChunkFrame): string | undefined {
    const text = (this.streams.get(chunk.stream) ?? "") + chunk.text;
    if (chunk.state === "more") this.streams.set(chunk.stream, text);
    else this.streams.delete(chunk.stream);
    return chunk.state === "last" ? text : undefined;
  }
}
