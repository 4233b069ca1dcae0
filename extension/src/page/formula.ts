/** Formulas as TeX, where the page has that, or else as one line. */
import { squash } from "./dom";

// These draw a formula from many small boxes, and keep its MathML out of sight.
const DRAWN = /(^|\s)(katex|MathJax|mwe-math-element)(\s|$)/;
const MAX_TEX_CHARS = 2000;

export function formulaOf(element: Element): string | undefined {
  const tag = element.localName;
  const isDrawn = tag === "mjx-container" || (tag === "span" && DRAWN.test(element.className));
  const math = tag === "math" ? element : isDrawn && element.querySelector("math");
  if (!math) return undefined;
  const tex = squash(math.querySelector("annotation[encoding*=tex i]")?.textContent ?? math.getAttribute("alttext"));
  return tex && tex.length <= MAX_TEX_CHARS ? `$${tex}$` : squash(linear(math));
}

function linear(element: Element): string {
  if (/^(annotation|mphantom)/.test(element.localName)) return "";
  if (!element.firstElementChild)
    return element.localName === "mspace" ? " " : element.textContent.replace(/[\u2061-\u2064]/g, " ");
  const parts = [...element.children].map((child) => linear(child).trim());
  const [first, second, third] = parts.map(grouped);
  switch (element.localName) {
    case "mfrac":
      return element.getAttribute("linethickness")?.match(/^0\D*$/)
        ? `${first} choose ${second}`
        : `(${first}/${second})`;
    case "msup":
    case "mover":
      return `${first}^${second}`;
    case "msub":
    case "munder":
      return `${first}_${second}`;
    case "msubsup":
    case "munderover":
      return `${first}_${second}^${third}`;
    case "msqrt":
      return `sqrt(${parts.join(" ")})`;
    case "mroot":
      return `root(${parts[0]}, ${parts[1]})`;
    case "mfenced":
      return `${element.getAttribute("open") ?? "("}${parts.join(", ")}${element.getAttribute("close") ?? ")"}`;
    case "mtable":
      return `[${parts.join("; ")}]`;
    case "mtr":
      return parts.join(", ");
    case "math":
      return parts.length === 1 ? (parts[0] ?? "").replace(/^\(([^()]*)\)$/, "$1") : parts.join(" ");
  }
  return parts.join(" ");
}

const grouped = (part: string) => (/^([\p{L}\p{N}.]+|.|\([^()]*\))$/u.test(part) ? part : `(${part})`);
