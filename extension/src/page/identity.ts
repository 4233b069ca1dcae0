/** What tells an element from its namesakes on a later visit, when ids, classes and order may all have changed. */
import type { ElementDescriptor } from "../protocol";
import { choiceOf, groupMarkupOf } from "./choices";
import { type Candidate, chosen, hasCells, withoutIds, withoutVolatileText } from "./choosing";
import { currentValue, isBox, isEditable, roleOf } from "./controls";
import { ancestry, roots, squash } from "./dom";
import { distinctLabel } from "./fields/namesakes";
import { contextOf, descriptorOf } from "./locate";
import { clean } from "./notation";
import { cellsIn, NAVIGATION, ROW, rowsOf } from "./rows";
import { isShown } from "./sight";
import { pageLanguage, volatile } from "./volatile";

const MAX_CELLS = 12;
const MAX_CARD_CELLS = 5;
const MAX_CELL_CHARS = 120;
const MAX_TITLE_CHARS = 80;
const MAX_OPTIONS = 100;
const MAX_DEPTH = 6;
const MAX_COMPARED_ROWS = 300;
const MAX_COMPARED_CONTROLS = 50;
const MAX_PRICED_ELEMENTS = 1500;
const MAX_AMOUNTS = 20;
const HAS_CENTS = /^[^.]*[.,٫]\p{Nd}{2}$|,\p{Nd}{2}$/u;
const HEADING = "h1, h2, h3, h4, h5, h6";
const TYPED_INTO = "textarea, select, input:not([type=hidden], [type=submit], [type=button], [type=image])";

/** A label is the same with or without its colon, its star or a count. */
const plainName = (name: string) =>
  squash(name.replace(/\(\d+\)|[*:：]/g, " ").replace(/\((required|optional)\)/i, "")).toLowerCase();

/** `had_twins` without a row says that the descriptor did not find this very element. */
export function identityOf(target: Element): ElementDescriptor {
  // Words or an icon inside a control stand for that control.
  const element = roleOf(target) ? target : (ancestry(target).take(MAX_DEPTH).find(isPressable) ?? target);
  const { choice, alternatives = [] } = choiceOf(element) ?? {};
  const { options, isByRow } = optionsOf(element, alternatives);
  // An option that has a name of its own needs no row.
  const row =
    choice && !choice.is_plain && choice.was_ticked === undefined && !isByRow && !sharesRow(element, alternatives)
      ? undefined
      : recordOf(element);
  const isListed = rowOf(element) !== undefined;
  const all = row ? [...namesInButtons(row, element), ...cellsOf(row, element)] : [];
  // Of a large box, only the beginning says what it is about.
  const shown = isListed || all.length <= MAX_CARD_CELLS ? all : all.slice(0, 1);
  // Outside a list, a price or a date alone names no record.
  const cells = isListed || shown.some((cell) => withoutVolatileText(cell, pageLanguage())) ? shown : [];
  const [context, id] = [withoutRowCount(titleOf(element).text, element), pageId(location.href)];
  const own = descriptorOf(element);
  const repeatsId = id !== "" && [own.name, context, ...cells].some((text) => withId(text, id, "") !== text);
  const descriptor = {
    ...own,
    context,
    page_id: repeatsId && !isListed ? id : "",
    row: cells,
    had_twins: row !== undefined && cells.length > 0 && hasTwins(element, row, cells),
    markup: markupOf(element),
    options,
    choice,
    language: takesText(element) ? (element.closest("[lang]")?.getAttribute("lang") ?? "") : "",
    multiline: element.localName === "textarea" || isEditable(element),
    amounts: amountsBeside(element),
  };
  return findsItself(element, descriptor) ? descriptor : { ...descriptor, had_twins: true, row: [] };
}

/** A select's, or the names of a choice's alternatives. Where those are all alike, their rows name them. */
function optionsOf(element: Element, alternatives: Element[]): { options: string[]; isByRow?: boolean } {
  const own = element instanceof HTMLSelectElement && !element.multiple ? [...element.options] : [];
  if (own.length + alternatives.length > MAX_OPTIONS) return { options: [] };
  if (own.length) return { options: [...new Set(own.map((option) => clean(squash(distinctLabel(option)))))] };
  const names = alternatives.map((other) => descriptorOf(other).name);
  if (names.every(Boolean) && new Set(names).size === names.length) return { options: names };
  const firstCell = (other: Element, row = rowOf(other)) => (row && cellsOf(row, other)[0]) ?? "";
  return { options: alternatives.map((other) => firstCell(other)).filter(Boolean), isByRow: true };
}

/** As in a questionnaire, where the row is the question. */
const sharesRow = (element: Element, alternatives: Element[]) =>
  alternatives.some((other) => other !== element && rowOf(element)?.contains(other));

const isPressable = (element: Element) => /^(button|link|menuitem|tab|option)$/.test(roleOf(element) ?? "");

/** Makes the choice that a replay would make, among the elements that look the same. */
function findsItself(element: Element, descriptor: ElementDescriptor): boolean {
  const [key = ""] = descriptor.row ?? [];
  const root = element.getRootNode() as Document | ShadowRoot;
  const { textContent } = element;
  const alike = [...root.querySelectorAll(CSS.escape(element.localName))].filter(
    (other) => other !== element && other.textContent === textContent && markupOf(other) === descriptor.markup,
  );
  const rivals = alike.filter((other) => !key || (other.closest(ROW)?.textContent.includes(key) ?? true));
  const elements = [element, ...rivals.slice(0, MAX_COMPARED_CONTROLS).filter(isShown)];
  if (elements.length === 1) return true;
  const candidates = namesakesAmong(elements, descriptor, (other) => String(elements.indexOf(other)));
  try {
    const { selector, actionKey } = chosen(descriptor, [{ candidates, hasMarkup: false }]);
    return element.contains(elements[Number(selector)] ?? null) || actionKey === actionKeyOf(element);
  } catch {
    return false;
  }
}

/** Those of this role and name. Of boxes that wrap one another, only the innermost counts. */
export function namesakesAmong(
  elements: Element[],
  wanted: ElementDescriptor,
  selectorOf: (element: Element) => string,
) {
  // A row's field that has no label goes by its name for the server, which often holds the row's number.
  const isNumbered = Boolean(wanted.row?.length) && wanted.markup?.split("=")[0] === wanted.name;
  const comparable = (name: string) => plainName(isNumbered ? withoutIds(name) : name);
  const named = elements.filter((element) => {
    const { role, name } = wanted.is_region ? regionOf(element) : descriptorOf(element);
    const isOfGroup = !wanted.choice?.markup || groupMarkupOf(element) === wanted.choice.markup;
    return role === wanted.role && comparable(name) === comparable(wanted.name) && isOfGroup;
  });
  const outer = new Set(named.flatMap((element) => [...ancestry(element).drop(1)]));
  const innermost = named.filter((element) => wanted.is_region || !outer.has(element));
  return innermost.map((element) => candidateOf(element, selectorOf(element), wanted));
}

/** The sums of money in its row, its form or its dialog, or else in the nearest box around it that has any. */
function amountsBeside(element: Element): string[] {
  const language = pageLanguage();
  const amountsIn = (box: Element): string[] => {
    if (box.getElementsByTagName("*").length > MAX_PRICED_ELEMENTS) return [];
    const fixed = [...box.querySelectorAll<HTMLInputElement>("input:is([readonly], [disabled])")].filter(isShown);
    const values = [box === element ? descriptorOf(box).name : "", ...fixed.map(currentValue)];
    // A price's sign may be in an element of its own, so lines are joined.
    const text = clean(squash([(box as HTMLElement).innerText, ...values].join(" ; ")));
    const decimals = () => text.match(volatile("number", language))?.filter((figure) => HAS_CENTS.test(figure));
    return text.match(volatile("money", language)) ?? decimals() ?? [];
  };
  // Rows that each have such a control are records, whose sums are their own. Any other table is only a layout.
  const row = rowOf(element);
  const record =
    row && rowsBeside(row).some((other) => other.querySelector(CSS.escape(element.localName))) ? row : undefined;
  const own = record ?? element.closest("form, dialog, [role=dialog], [role=alertdialog]");
  const around = record ? [] : ancestry(element).take(MAX_DEPTH);
  for (const box of [...(own ? [own] : []), ...around]) {
    const amounts = [...new Set([...amountsIn(element), ...amountsIn(box)])];
    // Of very many, the longest are the highest.
    if (amounts.length) return amounts.sort((first, second) => second.length - first.length).slice(0, MAX_AMOUNTS);
  }
  return [];
}

/** On the page of another record, that record's number stands where the recorded one stood. */
export function onPage(wanted: ElementDescriptor, url: string): ElementDescriptor {
  const [recorded, id] = [wanted.page_id, pageId(url)];
  if (!recorded || !id) return wanted;
  const moved = (text = "") => withId(text, recorded, id);
  const name = /\p{L}/u.test(wanted.name) ? moved(wanted.name) : wanted.name;
  return { ...wanted, name, context: moved(wanted.context), row: wanted.row?.map(moved) };
}

function pageId(url: string): string {
  const address = URL.parse(url);
  const inQuery = address?.search.match(/(?<=[?&]\w*id=)\d+/i)?.[0];
  return inQuery ?? address?.pathname.match(/\d+/g)?.at(-1) ?? "";
}

const withId = (text: string, old: string, id: string) =>
  text.replace(/\d+(?:[.,:/-]\d+)*/g, (number) => (number === old ? id : number));

/** A region is named by what stays when its data changes. */
export function regionOf(element: Element): ElementDescriptor {
  const heads = [...element.querySelectorAll("thead th, tr:first-child > th, [role=columnheader]")];
  const caption = element.getAttribute("aria-label") ?? element.querySelector(":scope > caption")?.textContent;
  const name = squash(caption ?? heads.map(({ textContent }) => textContent).join(" "));
  return {
    role: element.localName,
    name: clean(name).slice(0, MAX_CELL_CHARS),
    context: squash(element.querySelector(`:scope > :is(${HEADING})`)?.textContent) || titleOf(element).text,
    markup: element.getAttribute("id") ?? "",
    is_region: true,
  };
}

function candidateOf(element: Element, selector: string, wanted: ElementDescriptor): Candidate {
  const descriptor = wanted.is_region ? regionOf(element) : descriptorOf(element);
  const title = titleOf(element);
  const form = (element as HTMLButtonElement).form;
  const markup = descriptor.markup ?? markupOf(element);
  // The last card of a list has no neighbour to show that it is one.
  const around = () => ancestry(element).drop(1).take(MAX_DEPTH).filter(isBelowTitle);
  const count = wanted.row?.length ?? 0;
  const inButtons = (box: Element) => buttonTexts(box, element).filter((text) => wanted.row?.includes(text)).length;
  const row = rowOf(element) ?? around().find((box) => cellsOf(box, element).length >= count - inButtons(box));
  return {
    selector,
    name: descriptor.name,
    language: pageLanguage(),
    title: wanted.is_region ? (descriptor.context ?? "") : title.text,
    uncountedTitle: withoutRowCount(title.text, element),
    isPageTitle: title.isPageTitle,
    context: clean(contextOf(element)),
    isInRow: rowOf(element) !== undefined,
    row: row
      ? [
          ...(wanted.given_cells?.length ? namesInButtons(row, element) : []),
          ...cellsOf(row, element, 2 * MAX_CELLS),
          ...buttonTexts(row, element),
        ]
      : [],
    markup,
    isKnownByMarkup: takesText(element) || element.localName === "a" || hasFields(form),
    actionKey: actionKeyOf(element) || selector,
  };
}

export function markupOf(element: Element): string {
  if (element instanceof HTMLAnchorElement)
    return /^(#|javascript:|$)/.test(element.getAttribute("href") ?? "") ? "" : element.pathname;
  // An id with digits is most often a counter's, and passes to another element.
  const id = element.getAttribute("id")?.match(/^\D+$/)?.[0] ?? "";
  const name = element.getAttribute("name") ?? (takesText(element) ? id : "");
  if (!element.matches("button, input:is([type=submit], [type=image], [type=checkbox], [type=radio])")) return name;
  const { form, type } = element as HTMLButtonElement;
  const pair = name && element.hasAttribute("value") ? `${name}=${element.getAttribute("value")}` : name;
  if (!form || !/^(submit|image)$/.test(type)) return pair;
  const address = element.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  return `${URL.parse(address, document.baseURI)?.pathname ?? ""} ${pair}`.trim();
}

/** Many a page has its link or its Save button twice. */
function actionKeyOf(element: Element): string {
  if (element.hasAttribute("onclick") || !markupOf(element)) return "";
  if (element instanceof HTMLAnchorElement) return element.href;
  const { form, type } = element as HTMLButtonElement;
  if (!form || type !== "submit" || !hasFields(form) || element.closest(ROW)) return "";
  return `${location.href} ${[...document.forms].indexOf(form)} ${markupOf(element)}`;
}

const takesText = (element: Element) => isEditable(element) || (element.matches(TYPED_INTO) && !isBox(element));

const hasFields = (box: Element | null | undefined) => [...(box?.querySelectorAll(TYPED_INTO) ?? [])].some(isShown);

const pageTitle = () =>
  document.querySelector("main h1") ?? document.querySelector("h1") ?? document.querySelector(HEADING);

function isBelowTitle(box: Element): boolean {
  const title = pageTitle();
  const isTitle = title !== null && box.contains(title) && /^h[12]$/.test(title.localName);
  return !box.matches("html, body, main") && !isTitle;
}

/** The heading of the nearest group that has one. Of several, it is the last before the element. */
function titleOf(element: Element): { text: string; isPageTitle: boolean } {
  const row = element.closest(ROW);
  for (const outer of ancestry(row ?? element).drop(1)) {
    const titles = [
      ...outer.querySelectorAll(`:scope > :is(legend, caption, ${HEADING}), :scope > header > :is(${HEADING})`),
    ];
    const title = titles.findLast((one) => one.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING);
    const text = squash((title ?? titles[0])?.textContent ?? outer.getAttribute("aria-label"));
    if (!text) continue;
    const isPageTitle =
      title !== undefined && (title.localName === "h1" || (title === pageTitle() && !isBelowTitle(outer)));
    return { text: clean(text).slice(0, MAX_TITLE_CHARS), isPageTitle };
  }
  return { text: "", isPageTitle: false };
}

/** A list's title may count its rows, as "3 labels" does. */
function withoutRowCount(title: string, element: Element): string {
  const row = /\d/.test(title) ? rowOf(element) : undefined;
  const rows = [...(row?.parentElement?.children ?? [])].filter(({ localName }) => localName === row?.localName);
  return rows.length > 1 ? title.replace(/\d+/g, (figure) => (Number(figure) === rows.length ? "#" : figure)) : title;
}

/** The innermost that says something, since a row's buttons may be a list of their own. */
function rowOf(element: Element): Element | undefined {
  return rowsOf(element).find((row) => row !== element && cellsOf(row, element).length > 0);
}

/** Its row or, for a button, the small box around it that says what it is for. */
function recordOf(element: Element): Element | undefined {
  const row = rowOf(element);
  if (row || takesText(element) || isBox(element) || !roleOf(element)) return row;
  let record: Element | undefined;
  for (const box of ancestry(element).drop(1).take(MAX_DEPTH)) {
    if (!isBelowTitle(box) || box.matches(`${NAVIGATION}, header, footer`) || hasFields(box)) break;
    const count = cellsOf(box, element).length;
    if (!record && count) record = box;
    // The first words may be a card's foot, which every card has. A heading is its group's title already.
    else if (record && count > cellsOf(record, element).length)
      return count <= MAX_CARD_CELLS && !box.querySelector(`:scope > :is(${HEADING})`) ? box : record;
  }
  return record;
}

const rowsBeside = (row: Element) =>
  [...(row.parentElement?.children ?? [])].filter((one) => one !== row).slice(0, MAX_COMPARED_ROWS);

const buttonTexts = (row: Element, target: Element) =>
  cellsIn(row)
    .filter(({ kind, element }) => kind === "button" && !target.contains(element))
    .map(({ text }) => clean(text).slice(0, MAX_CELL_CHARS));

/** A record's name may be a button that opens it. Such a one begins its row, and no other row has it. */
function namesInButtons(row: Element, target: Element): string[] {
  const [first] = buttonTexts(row, target);
  if (!first || !clean(squash(row.textContent)).startsWith(first)) return [];
  return rowsBeside(row).some((other) => buttonTexts(other, target).includes(first)) ? [] : [first];
}

function hasTwins(element: Element, row: Element, cells: string[]): boolean {
  const others = rowsBeside(row);
  const language = pageLanguage();
  const [key = ""] = withoutVolatileText(cells[0] ?? "", language).split(" ");
  const mayBe = others.filter(({ textContent }) => textContent.toLowerCase().includes(key));
  return mayBe.some((other) => hasCells(cellsOf(other, element, 2 * MAX_CELLS), cells, language));
}

/** What a row says, without the target's own words, buttons, and the labels of a field's neighbours. */
function cellsOf(row: Element, target: Element, most = MAX_CELLS): string[] {
  const leftOut = takesText(target) ? /button|typed|label/ : /button|typed/;
  const isDrawn = (element: Element) => element.checkVisibility() || getComputedStyle(element).display === "contents";
  return cellsIn(row)
    .filter(({ kind, element }) => !leftOut.test(kind) && !target.contains(element) && isDrawn(element))
    .map(({ text }) => clean(text).slice(0, MAX_CELL_CHARS))
    .filter((text) => /[\p{L}\p{N}]/u.test(text))
    .slice(0, most);
}

export function hasMarkup({ markup, is_region }: ElementDescriptor): boolean {
  if (!markup || is_region) return false;
  const all = [...roots()].flatMap((root) => [...root.querySelectorAll("a[href], button, input, select, textarea")]);
  return all.some((one) => withoutIds(markupOf(one)) === withoutIds(markup) && isShown(one));
}
