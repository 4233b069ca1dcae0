/**
 * How annotations are written. While a read is rendered, they are set off by control characters, which are removed from
 * the page's own text. So no page can write one, even in pieces.
 */

const [OPEN, CLOSE, START, END] = ["\x01", "\x02", "\x03", "\x04"];

/** Begins the line that stands for a frame. The background puts the frame's own lines there. */
export const FRAME_LINE = "\x05";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const UNPRINTABLE = /[\x00-\x08\x0b-\x1f\x7f\xad\u200b\u2060\ufeff\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;
const LOOKALIKE = /\{[\s\p{Cf}]*((?:\[[\w\s\p{Cf}="'-]{1,24}\]|#[\w\p{Cf}-]{1,64})[\s\p{Cf}]*)\}/gu;
// Where it is plain where a link's text begins, it needs no brackets, which cost two tokens.
const BARE_LINK = new RegExp(
  `(^(?:#+ |\\d+\\. |- )?|\\||${END} ?)${OPEN}([^${OPEN}${CLOSE}]*)${CLOSE}(?= ${START})`,
  "g",
);
const SHORT = `[^${OPEN}-${END}]{0,150}`;
const SHORT_LINKS = new RegExp(`^( ?(${OPEN}${SHORT}${CLOSE}|button "${SHORT}) ${START}${SHORT}${END})+$`);
const MAX_SAID_CHARS = 500;
const MAX_JOINED_CHARS = 600;
const MARKS: Record<string, string> = { [OPEN]: "[", [CLOSE]: "]", [START]: "{", [END]: "}" };
const ANY_MARK = new RegExp(`[${OPEN}-${END}]`, "g");

export const clean = (text: string) => text.replace(UNPRINTABLE, "");

export const annotation = (selector: string) => START + selector + END;

export const linkText = (text: string) => OPEN + text + CLOSE;

export const hasAnnotation = (text: string) => text.includes(START);

export const endsWithAnnotation = (text: string) => text.endsWith(END);

export const quoted = (text: string) => JSON.stringify(clean(text));

/** A menu's links and buttons share a line, since in JSON each line break costs two tokens. */
export function joinLinks(lines: string[]): string[] {
  const joined: string[] = [];
  let isOpen = false;
  for (const line of lines) {
    const isLinks = line.length < MAX_JOINED_CHARS && SHORT_LINKS.test(line);
    const whole: string = isLinks && isOpen ? `${joined.pop()} ${line}` : line;
    joined.push(whole);
    isOpen = isLinks && whole.length < MAX_JOINED_CHARS;
  }
  return joined;
}

export function finish(line: string): string {
  const plain = line.includes("{") ? line.replace(LOOKALIKE, "($1)") : line;
  if (!hasAnnotation(plain)) return plain;
  const bared = plain.replaceAll(END + OPEN, `${END} ${OPEN}`).replace(BARE_LINK, "$1$2");
  return bared.replace(ANY_MARK, (mark) => MARKS[mark] ?? "");
}

/** A page's own words outside a read, such as a dialog's. It can forge no annotation in them. */
export const pageWords = (text: string) => finish(clean(text.slice(0, MAX_SAID_CHARS)));

export const ANNOTATION = /\{(\[w[a-z]*\d+\]|#[\w-]+)\}/g;

export const STAMP = /^\[(w[a-z]{0,3}\d{1,3})\]/;

const AS_SHOWN = /^\{([^{}]+)\}$|^(?!text=|row=)[^{}]*\{(\[w[a-z]*\d+\]|#[\w-]+)\}$/;

/** Models send an annotation with its braces and the words before it, or without its brackets. */
export function bare(selector: string): string {
  const inner = selector.trim().replace(AS_SHOWN, "$1$2");
  return `[${inner}]`.match(STAMP)?.[1] === inner ? `[${inner}]` : inner;
}

/** w1 to w999, then wa0 to wz999, waa0 and so on. A fourth digit would cost a token, and a second letter doesn't. */
export function stampOf(number: number): string {
  let letters = "";
  for (let rest = Math.floor(number / 1000); rest; rest = Math.floor((rest - 1) / 26)) {
    letters = String.fromCharCode(97 + ((rest - 1) % 26)) + letters;
  }
  return `w${letters}${number % 1000}`;
}

export function numberOf(stamp: string): number {
  const [, letters = "", digits] = stamp.match(/^w([a-z]*)(\d+)$/) ?? [];
  return [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 96, 0) * 1000 + Number(digits);
}

export function fenced(text: string): string[] {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return [fence, ...text.split("\n"), fence];
}
