/** A model's Markdown as nodes that run nothing and load nothing. */
import DOMPurify from "dompurify";
import { Marked, type Token } from "marked";
import { escapeHtml } from "../page/escapes";
import { literalStars, unspacedBold, withoutInnerStars } from "./stars";

const TAGS = "a blockquote br code del em h1 h2 h3 h4 h5 h6 hr li ol p pre strong table tbody td th thead tr ul";
const MAX_BLOCK_CHARS = 100_000;

const markdown = new Marked({
  breaks: true,
  hooks: { emStrongMask: withoutInnerStars },
  extensions: [
    {
      name: "stars",
      level: "inline",
      tokenizer(rest, earlier) {
        if (!rest.startsWith("*")) return undefined;
        const last = earlier.at(-1);
        const before = last?.type === "text" ? last.raw.slice(-1) : "";
        const stars = literalStars(before, rest);
        if (stars) return { type: "text", raw: stars, text: stars };
        const bold = unspacedBold(before, rest);
        return bold && { type: "strong", ...bold, tokens: this.lexer.inlineTokens(bold.text) };
      },
    },
  ],
  // Undefined leaves the text as it is, and false has it read as usual.
  tokenizer: {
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
    const holder = Object.assign(document.createElement("div"), { className: "markdown-table" });
    table.replaceWith(holder);
    holder.append(frame);
    frame.append(table);
  }
  return fragment;
}
