/** Markdown as HTML for a rich editor. HTML in it stays text, and a line is a paragraph, as in a read. */
import { Marked } from "marked";
import { escapeHtml } from "../../page/escapes";

const marked = new Marked({
  breaks: true,
  tokenizer: {
    html: () => undefined,
    tag: () => undefined,
    // In "80~120 or 3~5", nothing is struck out.
    del: (source) => (source.startsWith("~~") ? false : undefined),
  },
  renderer: {
    paragraph({ tokens }) {
      const breaks = [-1, ...tokens.flatMap(({ type }, index) => (type === "br" ? [index] : []))];
      const lines = breaks.map((from, index) => tokens.slice(from + 1, breaks[index + 1]));
      return lines.map((line) => `<p>${this.parser.parseInline(line)}</p>`).join("");
    },
    link({ href, tokens }) {
      const text = this.parser.parseInline(tokens);
      const isSafe = /^(https?|mailto|tel):$/.test(URL.parse(href, "https://relative.invalid")?.protocol ?? "");
      return isSafe ? `<a href="${escapeHtml(href)}">${text}</a>` : `[${text}](${escapeHtml(href)})`;
    },
    image: ({ href, text }) => `<img src="${escapeHtml(href)}" alt="${escapeHtml(text)}">`,
    checkbox: ({ checked }) => (checked ? "[x] " : "[ ] "),
  },
});

// A read puts no empty line after a list, a quote or a table, and Markdown would take the next line into it.
const BLOCK_END = /^(\s*(?:[-*+]|\d+\.) .*|>.*|\|.*)\n(?![\s>|]|[-*+] |\d+\. )/gm;

export function htmlOf(markdown: string): string {
  const parts = markdown.split(/(^`{3,}.*\n[\s\S]*?^`{3,}$)/m);
  const spaced = parts.map((part, index) => (index % 2 ? part : part.replace(BLOCK_END, "$1\n\n"))).join("");
  return marked
    .parse(spaced, { async: false })
    .replace(/(<\/(?:p|h\d|li|[uo]l|pre|blockquote|t\w+)>|<(?:[uo]l|blockquote|t\w+)>)\n/g, "$1")
    .replaceAll("\n</code>", "</code>");
}
