/** Styles that change what a text says: struck out, raised or lowered. */
import { type Box, type Item, textOf } from "./boxes";

// A footnote's mark, a trade mark and an ordinal's ending can't be mistaken for a part of a figure.
const PLAIN_WHEN_RAISED = /^(\[.*|[^\p{L}\p{N}]*|st|nd|rd|th|er|re|ème|TM)$/u;

export function markText(box: Box, style: CSSStyleDeclaration): void {
  if (!box.children.length) return;
  const tag = box.element.localName;
  if (tag === "sup" || tag === "sub") shift(box, tag === "sup" ? "^" : "_");
  else if (box.children.length > 1) setFiguresApart(box);
  if (style.textDecorationLine.includes("line-through")) strike(box);
}

const isPlainRun = (item: Item): boolean =>
  typeof item === "string" || (item.kind === "inline" && !item.role && item.children.every(isPlainRun));

function strike(box: Box): void {
  const struck = (text: string) => text.replaceAll("~~", "").replace(/\S(.*\S)?/g, "~~$&~~");
  if (box.children.every(isPlainRun)) box.children = [struck(box.children.map(textOf).join(""))];
  else {
    box.children = box.children.map((child) => (typeof child === "string" ? struck(child) : child));
    for (const child of box.children) if (typeof child !== "string") strike(child);
  }
}

function shift(box: Box, sign: "^" | "_"): void {
  const text = textOf(box).trim();
  // H2O and x1 read well as they are.
  const isIndex = sign === "_" && /^\d+$/.test(text) && /\p{L}$/u.test(box.element.previousSibling?.textContent ?? "");
  if (isIndex || (sign === "^" ? PLAIN_WHEN_RAISED.test(text) : !text)) return;
  const runsOn = /^[\p{L}\p{N}]/u.test(box.element.nextSibling?.textContent ?? "");
  const isOneTerm = (/^[-−+]?[\p{L}\p{N}.,]+$/u.test(text) && !runsOn) || !box.children.every(isPlainRun);
  box.children = isOneTerm ? [sign, ...box.children] : [`${sign}(${text})`];
}

/** A price's cents are often only smaller and higher than the figure that they follow. */
function setFiguresApart(box: Box): void {
  for (const [index, child] of box.children.entries()) {
    if (!index || typeof child === "string" || child.isBlock || !/^\d/.test(edgeOf(child, 0).text)) continue;
    const [before, own] = [edgeOf(box.children[index - 1] as Item, -1, box), edgeOf(child, 0)];
    if (!/\d$/.test(before.text)) continue;
    const [outer, inner] = [before, own].map(({ holder }) => getComputedStyle(holder?.element ?? box.element));
    const size = (one?: CSSStyleDeclaration) => Number.parseFloat(one?.fontSize ?? "");
    if (size(inner) < size(outer) || inner?.verticalAlign === "super")
      child.children.unshift(inner?.verticalAlign === "sub" ? "_" : "^");
  }
}

/** Its first or last text, and the box that holds that. */
function edgeOf(item: Item, end: 0 | -1, holder?: Box): { text: string; holder?: Box } {
  if (typeof item === "string") return { text: item, holder };
  const child = item.isBlock ? undefined : item.children.filter((one) => one !== "").at(end);
  return child === undefined ? { text: "" } : edgeOf(child, end, item);
}
