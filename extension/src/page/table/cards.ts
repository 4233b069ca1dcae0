/** Repeated cards as rows, whose like parts are the columns. */
import { type Box, boxesIn } from "../boxes";
import { isShown } from "../sight";
import { treeBuilder } from "../tree";
import { linkIn, textIn } from "./cell-text";
import { type Cell, placed, type Snapshot, type Window } from "./snapshot";

const MIN_CARDS = 2;
const MAX_COUNTED_CHARS = 300;
const SURROUNDINGS = "nav, header, footer, aside, [role=navigation], [role=menu], select, svg";
const NO_CARD = "script, style, template, br, hr, h1, h2, h3, h4, h5, h6";
const TAG_NAMES: Record<string, string> = { a: "Link", button: "Button", img: "Image", time: "Time" };
// Classes that only lay a part out, as Tailwind's and Bootstrap's do, or that a build made up.
const STYLING =
  /^(([mp][trblxyse]?|[wh]|text|font|bg|col|row|d|flex|grid|gap|is|has|css|sc|fw|fs|items|justify|tw)(-|$)|.*[:\d])/;

const kindOf = (element: Element) => `${element.localName}.${element.classList[0] ?? ""}`;

/** The children of `list` that are of its commonest kind, where a class may mark one as odd, first or sold out. */
export function cardsIn(list: Element): Element[] {
  const children = [...list.children].filter((child) => !child.matches(NO_CARD) && child.textContent.trim());
  const [commonest = []] = [...Map.groupBy(children, kindOf).values()].sort((one, other) => other.length - one.length);
  const [model] = commonest;
  if (!model) return [];
  const partsOf = (card: Element) => [...card.children].map(kindOf).join();
  const parts = partsOf(model);
  const isAlike = (child: Element) =>
    child.localName === model.localName &&
    (kindOf(child) === kindOf(model) ||
      child.matches("li, [style*=absolute]") ||
      [...child.classList].some((name) => model.classList.contains(name)) ||
      (parts !== "" && partsOf(child) === parts));
  return children.filter(isAlike);
}

const textSize = (cards: Element[]) =>
  cards.reduce((sum, { textContent }) => sum + Math.min(textContent.trim().length, MAX_COUNTED_CHARS), 0);

/** A heading with cards of its own under it. */
function isGroup(card: Element): boolean {
  const [title, list, ...rest] = card.children;
  const inner = list && !rest.length && title?.matches(NO_CARD) ? cardsIn(list) : [];
  return inner.length >= MIN_CARDS && inner.every((one) => one.childElementCount > 1);
}

/** The element whose repeated children hold the most. */
export function listIn(region: Element): Element | undefined {
  let best = { list: undefined as Element | undefined, score: 0 };
  for (const list of [region, ...region.querySelectorAll("*")]) {
    const around = list.closest(SURROUNDINGS);
    if (list.childElementCount < MIN_CARDS || (around && around !== region && region.contains(around))) continue;
    const cards = cardsIn(list).filter(isShown);
    const score = cards.length < MIN_CARDS || cards.every(isGroup) ? 0 : textSize(cards) * Math.log2(cards.length);
    if (score > best.score) best = { list, score };
  }
  return best.list;
}

/** A selector that finds the same list on another page. */
export function pathOf(list: Element): string {
  const { localName, classList, parentElement } = list;
  if (localName === "body" || !parentElement) return localName;
  return `${pathOf(parentElement)} > ${CSS.escape(localName)}${classList[0] ? `.${CSS.escape(classList[0])}` : ""}`;
}

/** A last page may have so few cards that a toolbar, or the parts of one card, would outscore them. */
export function listAt(path: string): Element | undefined {
  const size = (list: Element) => textSize(cardsIn(list).filter(isShown));
  return [...document.querySelectorAll(path)].filter(isShown).sort((one, other) => size(other) - size(one))[0];
}

/** Cards may stand in rows or sections, each of which looks like the list that was found. */
export function cardsAround(list: Element, region: Element): Element[] {
  const [model] = cardsIn(list);
  const placeOf = (one: Element) => `${kindOf(one)} in ${one.parentElement && kindOf(one.parentElement)}`;
  const shapeOf = (card: Element) => `${kindOf(card)} of ${card.firstElementChild && kindOf(card.firstElementChild)}`;
  const isTwin = (one: Element) =>
    placeOf(one) === placeOf(list) &&
    !list.contains(one) &&
    !one.contains(list) &&
    one.closest(SURROUNDINGS) === list.closest(SURROUNDINGS) &&
    cardsIn(one).some((card) => model && shapeOf(card) === shapeOf(model));
  const lists = region !== list && region.contains(list) ? [...region.querySelectorAll(list.localName)] : [list];
  return lists.filter((one) => one === list || isTwin(one)).flatMap(cardsIn);
}

export function cardsSnapshot(cards: Element[], window: Window): Snapshot {
  const build = treeBuilder(cards[0] ?? document.body);
  const names = new Map<string, string>();
  const shown = cards.filter(isShown).map((element) => ({ element, ...placed(element, window) }));
  const rows = shown
    .filter(({ bottom }) => bottom > window.from)
    .map(({ element, top, bottom }) => {
      const index = Number(element.getAttribute("aria-posinset")) || undefined;
      return { index, top, bottom, cells: cellsOf(build(element), names) };
    });
  const header = [...names].map(([column, text]) => ({ column, text, link: "" }));
  return { header, rows, footer: [], rowCount: Number(cards[0]?.getAttribute("aria-setsize")) || undefined };
}

function cellsOf(card: Box, names: Map<string, string>): Cell[] {
  const counts = new Map<string, number>();
  const cardLink = card.role === "link" ? linkIn(card) : "";
  const cells = partsIn(card, "", cardLink).flatMap(({ name, element, text, link }) => {
    // Parts without a name are told apart by their styling. An empty one keeps its place.
    const styling = element === card.element ? "" : (element.getAttribute("class") ?? "");
    const kind = name || `${element.localName}.${styling}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    const column = `${kind} ${counts.get(kind)}`;
    if (text) names.set(column, name || TAG_NAMES[element.localName] || "Text");
    return text ? { column, text, link } : [];
  });
  return cells.map((cell, at) => (at && cell.link === cardLink ? { ...cell, link: "" } : cell));
}

interface Part {
  name: string;
  element: Element;
  text: string;
  link: string;
}

/** A part is the smallest box that holds a run of text. It takes the nearest name that its markup gives. */
function partsIn(box: Box, outerName: string, link: string, depth = 0): Part[] {
  const { element } = box;
  const name = (depth ? nameOf(element) : "") || outerName;
  const hasOwnText = box.children.some((child) => typeof child === "string" && /[\p{L}\p{N}]/u.test(child));
  const inner = boxesIn(box).filter((child) => child.element.localName !== "dt");
  const hasBlocks = inner.some((child) => child.isBlock && child.element.localName !== "br");
  if (!inner.length || (!hasBlocks && (hasOwnText || isFigure(box)))) {
    return [{ name, element, text: textIn(box), link: linkIn(box) || link }];
  }
  const ownLink = box.role === "link" ? linkIn(box) : link;
  const loose = hasOwnText ? textIn({ ...box, children: box.children.filter((one) => typeof one === "string") }) : "";
  const parts = inner.flatMap((child) => partsIn(child, name, ownLink, depth + 1));
  return loose ? [...parts, { name, element, text: loose, link: ownLink }] : parts;
}

/** A price may be made of a box for its sign, one for its figure and one for its cents. */
const isFigure = (box: Box) => /^\p{Sc}?[\d.,^]+\p{Sc}?$/u.test(textIn(box));

function nameOf(element: Element): string {
  const term = element.localName === "dd" ? element.previousElementSibling : null;
  if (term?.localName === "dt") return term.textContent.trim().replace(/:$/, "");
  const given = element.getAttribute("itemprop") ?? element.getAttribute("data-label");
  const byClass = [...element.classList].find((name) => !STYLING.test(name))?.replace(/.*__|--.*/g, "");
  return given || byClass || (/^h[1-6]$/.test(element.localName) ? "Title" : "");
}
