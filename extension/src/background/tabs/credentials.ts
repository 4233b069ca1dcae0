/** Credentials in an address or a logged text, known by their names and shapes. */

const NAME =
  /(?:passw(?:or)?d|pwd|secret|token|cookie|auth(?!or(?!iz))|credential|signature|session|csrf|xsrf|jwt|api.?key|access.?key)[\w-]{0,20}/
    .source;
const PATTERNS = [
  /(:\/\/)[^/\s@]{1,500}(?=@)/g,
  /(\b(?:bearer|basic) )[\w.~+/=-]{8,}/gi,
  /(cookie["']?\s?[:=]\s?["']?)[^"'\n]+/gi,
  new RegExp(`(${NAME}["']?\\s?[:=]\\s?)(?:"[^"]*"|'[^']*'|(?!bearer |basic )[^\\s&;,"'}]+)`, "gi"),
  /([?&#;](?:key|sig|sid|code|otp|pass|pin|ticket)=)[^\s&]+/gi,
  /()\beyJ[\w-]{8,}\.[\w.-]+/g,
];

export const withoutCredentials = (text: string) =>
  PATTERNS.reduce((rest, pattern) => rest.replace(pattern, "$1…"), text);
