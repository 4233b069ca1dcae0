/** A model's Markdown as nodes that run nothing and load nothing. */
import DOMPurify from "dompurify";
import { Marked, type Token } from "marked";
import { escapeHtml } from "../page/escapes";

const TAGS = "a blockquote br code del em h1 h2 h3 h4 h5 h6 hr li ol p pre strong table tbody td th thead tr ul";
const MAX_BLOCK_CHARS = 100_000;

const OPERAND_END = /[\p{L}\p{N})\]%"'”°]$/u;
const OPERAND_START = /^[\p{L}\p{N}([$€£¥]/u;
/** Stars that can't close emphasis, as in `*20*15 cm*`. */
const INNER_STARS = /(?<=[A-Za-z\d)\]])\*(?=[A-Za-z\d(])|(?<=[\d)])\*\*(?=\d)/g;

/** As in `20*15*25`, `长*宽*高` and `2**10`. Chinese has no spaces, so `这是**重点**` is still bold. */
function isArithmetic(before: string, rest: string): boolean {
  if (rest.startsWith("**")) return /[A-Za-z\d)]/.test(before) && /^[\d(]/.test(rest.slice(2));
  return rest.startsWith("*") && OPERAND_END.test(before) && OPERAND_START.test(rest.slice(1, 3));
}

const markdown = new Marked({
  breaks: true,
  hooks: { emStrongMask: (text) => text.replace(INNER_STARS, (stars) => "a".repeat(stars.length)) },
  // Undefined leaves the text as it is, and false has it read as usual.
  tokenizer: {
    emStrong: (rest, _masked, before = "") => (isArithmetic(before, rest) ? undefined : false),
    // One tilde is a range or "about", as in `80~120`.
    del: (rest, _masked, before = "") =>
      rest.startsWith("~~") && !/\d~~\d/.test(before + rest.slice(0, 3)) ? false : undefined,
  },
  renderer: {
    html: ({ text }) => (/^<br\s*\/?>$/i.test(text) ? "<br>" : escapeHtml(text)),
    // An image's address could carry off what the model has read, without a click.
    image: ({ href, text }) => `<a href="${escapeHtml(href)}">${escapeHtml(text || href)}</a>`,
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
  },
});

export function blocksOf(text: string): Token[] {
  try {
    if (text.length < MAX_BLOCK_CHARS) return markdown.lexer(text).filter(({ type }) => type !== "space");
  } catch {
    // Nested too deeply for the parser.
  }
  return [{ type: "code", raw: text, text }];
}

export const asHtml = (block: Token): string => markdown.parser([block]);

export function sanitised(block: Token): DocumentFragment {
  const allowed = { ALLOWED_TAGS: TAGS.split(" "), ALLOWED_ATTR: ["href", "start", "align"] };
  const fragment =
    DOMPurify.sanitize(asHtml(block), { ...allowed, RETURN_DOM_FRAGMENT: true }) ?? new DocumentFragment();
  for (const element of fragment.querySelectorAll("p, ul, ol, table, blockquote, h1, h2, h3, h4, h5, h6"))
    element.setAttribute("dir", "auto");
  for (const table of fragment.querySelectorAll("table")) {
    // The keyboard must be able to scroll a wide one.
    const frame = Object.assign(document.createElement("div"), { className: "table-frame", tabIndex: 0 });
    table.replaceWith(frame);
    frame.append(table);
  }
  return fragment;
}
