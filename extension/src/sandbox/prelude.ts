/**
 * What a SkillScript has besides the language. It is sent into the sandbox as source text, so it can use nothing outside
 * itself. `ask` takes a request as JSON with any bytes, and gives JSON with any bytes.
 */
type Ask = (request: string, bytes?: ArrayBuffer) => Promise<[string, ArrayBuffer]>;

export function skillPrelude(ask: Ask, args: string, hasFiles: boolean): void {
  const encode = (text: string) => Uint8Array.from(unescape(encodeURIComponent(text)), (one) => one.charCodeAt(0));
  const bytesOf = (part: unknown): Uint8Array => {
    if (part instanceof Blob) return part.content;
    if (ArrayBuffer.isView(part)) return new Uint8Array(part.buffer, part.byteOffset, part.byteLength);
    return part instanceof ArrayBuffer ? new Uint8Array(part) : encode(String(part));
  };
  async function call(request: object, bytes?: Uint8Array) {
    const [text, body] = await ask(JSON.stringify(request), bytes?.slice().buffer);
    const { value, error } = JSON.parse(text);
    if (error) throw new Error(error);
    return { value, body };
  }
  class Blob {
    readonly content: Uint8Array;
    readonly size: number;
    readonly type: string;
    constructor(parts: unknown[] = [], { type = "" } = {}) {
      const pieces = parts.map(bytesOf);
      this.size = pieces.reduce((sum, { length }) => sum + length, 0);
      this.content = new Uint8Array(this.size);
      this.type = type;
      let offset = 0;
      for (const piece of pieces) {
        this.content.set(piece, offset);
        offset += piece.length;
      }
    }
    arrayBuffer = async () => this.content.buffer;
    bytes = async () => this.content;
    text = async () => (await call({ do: "decode" }, this.content)).value;
  }
  async function fetch(url: string) {
    const { value, body } = await call({ do: "fetch", url: String(url) });
    const blob = new Blob([body], { type: value });
    const { arrayBuffer, bytes, text } = blob;
    return {
      ok: true,
      status: 200,
      arrayBuffer,
      bytes,
      text,
      blob: async () => blob,
      json: async () => JSON.parse(await text()),
    };
  }
  const opfs = {
    async read(path: string, format = "text") {
      const { value, body } = await call({ do: "read", path });
      const data = new Blob([body], { type: value.mimeType });
      return format === "blob" ? { ...value, data } : { ...value, content: await data.text() };
    },
    write: async (path: string, content: unknown) => (await call({ do: "write", path }, bytesOf(content))).value,
    list: async (path = "") => (await call({ do: "list", path })).value,
    delete: async (path: string) => (await call({ do: "delete", path })).value,
  };
  Object.assign(globalThis, { args: JSON.parse(args), fetch, Blob }, hasFiles && { CAT: { agent: { opfs } } });
}
