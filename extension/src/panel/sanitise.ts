/** A model's Markdown as nodes that run nothing and load nothing. */
import DOMPurify from "dompurify";
import { Marked, type Token } from "marked";
import { escapeHtml } from "../page/escapes";

const TAGS = "a blockquote br code del em h1 h2 h3 h4 h5 h6 hr li ol p pre strong table tbody td th thead tr ul";
const MAX_BLOCK_CHARS = 100_000;

const markdown = new Marked({
  breaks: true,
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

export function sanitised(block: Token): DocumentFragment {
  const allowed = { ALLOWED_TAGS: TAGS.split(" "), ALLOWED_ATTR: ["href", "start", "align"] };
  const fragment =
    DOMPurify.sanitize(markdown.parser([block]), { ...allowed, RETURN_DOM_FRAGMENT: true }) ?? new DocumentFragment();
  for (const element of fragment.querySelectorAll("p, ul, ol, table, blockquote, h1, h2, h3, h4, h5, h6"))
    element.setAttribute("dir", "auto");
  return fragment;
}
