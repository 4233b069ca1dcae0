/** What a page has to offer, for a small model that is told no more than that. */
import { TabwrightError } from "../bridge/errors";
import { phrase } from "../bridge/phrases";
import type { Figure, Glance, WatchedValue } from "../protocol";
import { focused, squash } from "./dom";
import { FIELDS } from "./fields/field";
import { isInMenu, titleAround } from "./listing";
import { onlyMatch } from "./locate";
import { clean } from "./notation";
import { highlight } from "./reach";
import { forgetRows } from "./rows";
import { isSecret, withSecretsMasked } from "./secrets";
import { isShown } from "./sight";
import { annotationOf } from "./stamps";
import { cardsAround, listIn } from "./table/cards";
import { rowsOf, TABLE } from "./table/grid-rows";
import { valueIdentityOf, wholeValueAround, wordsBefore } from "./values";
import { pageLanguage, volatile } from "./volatile";

const TYPED = "textarea, input:is([type=text], [type=email], :not([type]))"; // a table with one lays out a form
const MAX_SELECTION_CHARS = 20_000;
const MAX_FIGURES = 200;
const MAX_FIGURE_CHARS = 60;
const MAX_VALUE_CHARS = 500;

const masked = (text: string) => withSecretsMasked([clean(text)])[0] ?? "";
const shownText = (element: Element) => masked(squash((element as HTMLElement).innerText ?? element.textContent));
const inContent = (selector: string) =>
  [...document.querySelectorAll(selector)].filter((element) => isShown(element) && !isInMenu(element));

export const glanceApi = {
  glance: (): Glance => ({
    fields: inContent(FIELDS).filter((field) => !field.matches("[type=search], [type=submit], [type=button]")).length,
    rows: Math.max(
      cardCount(),
      ...inContent(TABLE).map((table) => (table.querySelector(TYPED) ? 0 : rowsOf(table).length)),
    ),
    prose_chars: inContent("p").reduce((sum, paragraph) => sum + paragraph.textContent.length, 0),
    selection: masked(selectedText().trim().slice(0, MAX_SELECTION_CHARS)),
  }),

  figures(): Figure[] {
    const holders = new Set<Element>();
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const { data, parentElement: holder } = walker.currentNode as Text;
      const isShort = data.trim().length <= MAX_FIGURE_CHARS && /\p{Nd}/u.test(data);
      if (isShort && holder && isShown(holder) && !isInMenu(holder) && !isStruckOut(holder))
        holders.add(wholeValueAround(holder));
    }
    const isPrice = (element: Element) => Number(element.textContent.search(volatile("money", pageLanguage())) >= 0);
    return [...holders]
      .filter((element) => squash(element.textContent).length <= MAX_FIGURE_CHARS)
      .sort((one, other) => isPrice(other) - isPrice(one))
      .slice(0, MAX_FIGURES)
      .map((element) => ({
        selector: annotationOf(element),
        text: shownText(element),
        context: masked([...new Set([titleAround(element), wordsBefore(element)])].filter(Boolean).join(" · ")),
      }));
  },

  /** Null if nothing here matches. */
  describeValue(selector: string): WatchedValue | null {
    const element = onlyMatch(selector);
    if (!element) return null;
    const text = shownText(element);
    if (!text || text.length > MAX_VALUE_CHARS || isSecret(element))
      throw new TabwrightError("invalid_arguments", phrase("point_at_short_text"));
    forgetRows();
    element.scrollIntoView({ block: "nearest", behavior: "instant" });
    highlight(element);
    return { descriptor: valueIdentityOf(element, true), text };
  },
};

/** Paragraphs repeat too, so cards count only where most have several parts and a figure. */
function cardCount(): number {
  const main = document.querySelector("main, [role=main]") ?? document.body;
  const list = listIn(main);
  const cards = list ? cardsAround(list, main) : [];
  const isRecord = (card: Element) =>
    card.localName !== "p" && card.querySelectorAll("*").length > 1 && /\p{Nd}/u.test(card.textContent);
  return 2 * cards.filter(isRecord).length > cards.length ? cards.length : 0;
}

function selectedText(): string {
  const field = focused();
  if (!(field instanceof HTMLTextAreaElement)) return getSelection()?.toString() ?? "";
  return field.value.slice(field.selectionStart, field.selectionEnd);
}

const isStruckOut = (element: Element) =>
  element.closest("s, del, strike") !== null || getComputedStyle(element).textDecorationLine.includes("line-through");
