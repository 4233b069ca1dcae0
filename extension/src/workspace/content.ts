/** What a file holds, told by its content first and by its name second. */
const SAMPLE_BYTES = 65_536;
// biome-ignore lint/suspicious/noControlCharactersInRegex: PDF, ZIP and the older Office formats begin so
const DOCUMENT = /^(%PDF-|PK\x03\x04|\xd0\xcf\x11\xe0)/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: the controls that neither prose nor a terminal's log holds
const CONTROL = /[\x00-\x06\x0e-\x19\x1c-\x1f]/;
const UNKNOWN = "application/octet-stream";

/** Over the first bytes, one character each. */
const SIGNATURES = Object.entries({
  "image/png": /^\x89PNG\r\n/,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/gif": /^GIF8[79]a/,
  "image/webp": /^RIFF.{4}WEBP/s,
  "image/avif": /^.{4}ftypavif/s,
  "application/pdf": /^%PDF-\d/,
});

const TEXT_TYPES = byExtension({
  "application/json": "json",
  "application/xml": "xml",
  "application/yaml": "yaml yml",
  "image/svg+xml": "svg",
  "text/css": "css",
  "text/csv": "csv",
  "text/html": "html htm",
  "text/javascript": "js mjs",
  "text/markdown": "md markdown",
  "text/tab-separated-values": "tsv",
});

const BINARY_TYPES = byExtension({
  "application/gzip": "gz tgz",
  "application/msword": "doc",
  "application/pdf": "pdf",
  "application/vnd.ms-excel": "xls",
  "application/vnd.oasis.opendocument.presentation": "odp",
  "application/vnd.oasis.opendocument.spreadsheet": "ods",
  "application/vnd.oasis.opendocument.text": "odt",
  "application/vnd.openxmlformats-officedocument.presentationml.presentation": "pptx",
  "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": "xlsx",
  "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
  "application/wasm": "wasm",
  "application/x-tar": "tar",
  "application/zip": "zip",
  "audio/mpeg": "mp3",
  "audio/ogg": "ogg",
  "audio/wav": "wav",
  "image/bmp": "bmp",
  "image/gif": "gif",
  "image/jpeg": "jpg jpeg",
  "image/png": "png",
  "image/webp": "webp",
  "image/x-icon": "ico",
  "video/mp4": "mp4",
  "video/webm": "webm",
});

export interface Content {
  isText: boolean;
  mimeType: string;
  mayBeDocument: boolean;
}

export async function identify(file: File): Promise<Content> {
  const sample = new Uint8Array(await file.slice(0, SAMPLE_BYTES).arrayBuffer());
  const start = String.fromCharCode(...sample.subarray(0, 16));
  const encoding = { "\xff\xfe": "utf-16le", "\xfe\xff": "utf-16be" }[start.slice(0, 2)] ?? "utf-8";
  const signed = SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
  // The host finds a text's encoding. In all but UTF-16, the controls have the same bytes.
  const isText = !signed && !CONTROL.test(new TextDecoder(encoding).decode(sample));
  const extension = file.name.split(".").slice(1).pop()?.toLowerCase() ?? "";
  const named = isText ? (TEXT_TYPES.get(extension) ?? "text/plain") : (BINARY_TYPES.get(extension) ?? UNKNOWN);
  return { isText, mimeType: signed ?? named, mayBeDocument: DOCUMENT.test(start) };
}

/** The same bytes under a type that no browser runs: at a blob URL, HTML or SVG would run as the extension. */
export function inert(file: Blob, { isText, mimeType }: Content): Blob {
  const isMedia = /^(image|audio|video)\/|^application\/pdf$/.test(mimeType);
  return file.slice(0, file.size, isText ? "text/plain;charset=utf-8" : isMedia ? mimeType : UNKNOWN);
}

function byExtension(types: Record<string, string>): Map<string, string> {
  return new Map(Object.entries(types).flatMap(([type, names]) => names.split(" ").map((name) => [name, type])));
}
