/** What tells one request to an address from another, such as `action=archive`. */
import { withoutCredentials } from "./credentials";

const MAX_KEYWORDS = 20;
const MAX_BODY_BYTES = 100_000;
// Longer figures, and values with spaces, are ids, tokens and typed text.
const KEYWORD = /^([a-z_-]{1,24}|\d{1,2})$/i;

export interface RequestBody {
  formData?: Record<string, unknown[]>;
  raw?: { bytes?: ArrayBuffer }[];
}

export function keywordsOf(url: string, body: RequestBody | undefined, secrets: Set<string>): Record<string, string> {
  const inForm = Object.entries(body?.formData ?? {}).map(([name, [value]]) => [name, value] as const);
  const pairs = [...new URL(url).searchParams, ...inForm, ...jsonFieldsOf(body)].flatMap(([name, value]) => {
    const pair = `${name}=${value}`;
    const isKeyword = typeof value === "string" && KEYWORD.test(value) && KEYWORD.test(name);
    return isKeyword && !secrets.has(value) && withoutCredentials(`?${pair}`) === `?${pair}` ? [[name, value]] : [];
  });
  return Object.fromEntries(pairs.slice(0, MAX_KEYWORDS));
}

function jsonFieldsOf(body: RequestBody | undefined): [string, unknown][] {
  const bytes = body?.raw?.[0]?.bytes;
  if (!bytes || bytes.byteLength > MAX_BODY_BYTES) return [];
  try {
    const sent = JSON.parse(new TextDecoder().decode(bytes));
    return typeof sent === "string" ? [] : Object.entries(sent); // a text would come letter by letter
  } catch {
    return []; // it is no JSON
  }
}
