/** What tells an element from its namesakes on a later visit, when ids, classes and order may all have changed. */
import type { ElementDescriptor } from "../protocol";
import { isBox, isEditable, isField, roleOf } from "./controls";
import { ancestry, roots, squash } from "./dom";
import { fingerprintOf, ROW } from "./fingerprint";
import { contextOf, descriptorOf } from "./locate";
import { clean } from "./notation";
import { isShown } from "./sight";

const MAX_CELLS = 12;
const MAX_CARD_CELLS = 5;
const MAX_CELL_CHARS = 120;
const MAX_TITLE_CHARS = 80;
const MAX_OPTIONS = 100;
const MAX_DEPTH = 6;
const MAX_COMPARED_ROWS = 300;
const MAX_COMPARED_CONTROLS = 50;
const HEADING = "h1, h2, h3, h4, h5, h6";
const NO_CELL = "button, [role=button], [role=menuitem], select, textarea, script, style, template, svg";
const TYPED_INTO = "textarea, select, input:not([type=hidden], [type=submit], [type=button], [type=image])";
const MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\\.?";
const DATES = [
  "\\d{4}[-/.年]\\d\\d?[-/.月]\\d\\d?日?|\\d\\d?[-/.]\\d\\d?[-/.]\\d{4}|\\d\\d?/\\d\\d?/\\d\\d",
  `\\b\\d\\d?(?:st|nd|rd|th)? ${MONTH}(?:,? \\d{4})?|\\b${MONTH} \\d\\d?\\b(?:,? \\d{4})?`,
  "\\d\\d?:\\d\\d(?::\\d\\d)?(?: ?[ap]\\.?m\\.?)?|\\b(?:\\d+|an?) \\w+ ago\\b|just now|yesterday|today",
];
const AMOUNTS = [
  "\\p{Sc} ?\\d[\\d.,]*|\\d[\\d.,]* ?(?:\\p{Sc}|%|\\b(?:eur|usd|gbp)\\b)|^\\d[\\d,]*[.,]\\d\\d$|\\(\\d+\\)",
];
const PASSING = new RegExp([...DATES, ...AMOUNTS].join("|"), "giu");

/** A control that may be the one, as its frame describes it. */
export interface Candidate {
  selector: string;
  name: string;
  /** The title of its group. */
  title: string;
  isPageTitle: boolean;
  /** Its row's text, or else its title, which is all that older routines hold. */
  context: string;
  isInRow: boolean;
  row: string[];
  markup: string;
  /** It is a field or a link, or it sends a form that has fields. */
  isKnownByMarkup: boolean;
  /** Shared by those that do the very same. */
  deed: string;
}

/** Without dates, amounts and counts, which change while a record stays the same. */
export const lasting = (text: string) => squash(text.replace(PASSING, " ")).toLowerCase();

/** A label is the same with or without its colon, its star or a count. */
export const plainName = (name: string) =>
  squash(name.replace(/\(\d+\)|[*:：]/g, " ").replace(/\((required|optional)\)/i, "")).toLowerCase();

/** Whether a row has all the cells that were recorded. It may have more. */
export function hasCells(row: string[], wanted: string[], isExact: boolean): boolean {
  if (isExact) return wanted.every((cell) => row.includes(cell));
  // Beside a name, a small number is a count.
  const keys = wanted.map(lasting).filter((cell, at) => /[\p{L}\p{N}]/u.test(cell) && !(at && /^\d\d?$/.test(cell)));
  const cells = row.map(lasting);
  return keys.length ? keys.every((key) => cells.includes(key)) : hasCells(row, wanted, true);
}

export function identityOf(element: Element): ElementDescriptor {
  const descriptor = descriptorOf(element);
  const options = element instanceof HTMLSelectElement && !element.multiple ? [...element.options] : [];
  const row = recordOf(element);
  const isListed = rowOf(element) !== undefined;
  const all = row ? [...namesInButtons(row, element), ...cellsOf(row, element)] : [];
  // Of a large box, only the beginning says what it is about.
  const cells = isListed || all.length <= MAX_CARD_CELLS ? all : all.slice(0, 1);
  const [context, id] = [titleOf(element).text, pageId(location.href)];
  const repeatsId = id !== "" && [descriptor.name, context, ...cells].some((text) => withId(text, id, "") !== text);
  return {
    ...descriptor,
    context,
    page_id: repeatsId && !isListed ? id : "",
    row: cells,
    had_twins: row ? hasTwins(element, row, cells) : hasDouble(element, descriptor.name, context),
    markup: markupOf(element),
    options: options.length > MAX_OPTIONS ? [] : options.map(({ label }) => clean(squash(label))),
    multiline: element.localName === "textarea" || isEditable(element),
  };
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

export function candidateOf(element: Element, selector: string, wanted: ElementDescriptor): Candidate {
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
    title: wanted.is_region ? (descriptor.context ?? "") : title.text,
    isPageTitle: title.isPageTitle,
    context: clean(contextOf(element)),
    isInRow: rowOf(element) !== undefined,
    row: row ? [...cellsOf(row, element, 2 * MAX_CELLS), ...buttonTexts(row, element)] : [],
    markup,
    isKnownByMarkup: takesText(element) || element.localName === "a" || hasFields(form),
    deed: deedOf(element) || selector,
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
function deedOf(element: Element): string {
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

/** The innermost that says something, since a row's buttons may be a list of their own. */
function rowOf(element: Element): Element | undefined {
  const rows = fingerprintOf(element).levels.map(({ row }) => row);
  return rows.find((row) => row !== element && cellsOf(row, element).length > 0);
}

/** Its row or, for a button, the small box around it that says what it is for. */
function recordOf(element: Element): Element | undefined {
  const row = rowOf(element);
  if (row || takesText(element) || isBox(element) || !roleOf(element)) return row;
  let record: Element | undefined;
  for (const box of ancestry(element).drop(1).take(MAX_DEPTH)) {
    if (!isBelowTitle(box) || box.matches("nav, header, footer") || hasFields(box)) break;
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
  [...row.querySelectorAll("button, [role=button]")]
    .filter((one) => !one.contains(target))
    .map(({ textContent }) => clean(squash(textContent)).slice(0, MAX_CELL_CHARS))
    .filter(Boolean);

/** A record's name may be a button that opens it. Such a one begins its row, and no other row has it. */
function namesInButtons(row: Element, target: Element): string[] {
  const [first] = buttonTexts(row, target);
  if (!first || !clean(squash(row.textContent)).startsWith(first)) return [];
  return rowsBeside(row).some((other) => buttonTexts(other, target).includes(first)) ? [] : [first];
}

function hasTwins(element: Element, row: Element, cells: string[]): boolean {
  const others = rowsBeside(row);
  const [key = ""] = lasting(cells[0] ?? "").split(" ");
  const mayBe = others.filter(({ textContent }) => textContent.toLowerCase().includes(key));
  return mayBe.some((other) => hasCells(cellsOf(other, element, 2 * MAX_CELLS), cells, false));
}

/** Whether another control differs from it only by its place, and does something else. */
function hasDouble(element: Element, name: string, title: string): boolean {
  if (!roleOf(element)) return false;
  const [markup, deed] = [markupOf(element), deedOf(element)];
  const root = element.getRootNode() as Document | ShadowRoot;
  const alike = [...root.querySelectorAll(CSS.escape(element.localName))].filter(
    (other) => other !== element && other.textContent === element.textContent && markupOf(other) === markup,
  );
  return alike.slice(0, MAX_COMPARED_CONTROLS).some((other) => {
    const isNamesake = isShown(other) && descriptorOf(other).name === name && titleOf(other).text === title;
    return isNamesake && (!deed || deedOf(other) !== deed);
  });
}

/** The text of each cell or block, without the target's own, buttons, and the labels of a field's neighbours. */
function cellsOf(row: Element, target: Element, most = MAX_CELLS): string[] {
  const cells: string[] = [];
  const skipped = takesText(target) ? `${NO_CELL}, label` : NO_CELL;
  let run = "";
  const endCell = () => {
    const cell = clean(squash(run)).slice(0, MAX_CELL_CHARS);
    if (/[\p{L}\p{N}]/u.test(cell)) cells.push(cell);
    run = "";
  };
  const collect = (parent: Element) => {
    for (const child of parent.childNodes) {
      if (cells.length >= most) return;
      if (child instanceof Text) run += child.data;
      if (!(child instanceof Element)) continue;
      const { display } = getComputedStyle(child);
      const isLeftOut = child === target || child.matches(skipped) || isField(child) || isEditable(child);
      const isCell = isLeftOut || display !== "inline" || child.matches("a, br");
      if (isCell) endCell();
      if (!isLeftOut && display !== "none") collect(child);
      if (isCell) endCell();
    }
  };
  collect(row);
  endCell();
  return cells.slice(0, most);
}

export function hasMarkup({ markup, is_region }: ElementDescriptor): boolean {
  if (!markup || is_region) return false;
  const all = [...roots()].flatMap((root) => [...root.querySelectorAll("a[href], button, input, select, textarea")]);
  return all.some((one) => withoutIds(markupOf(one)) === withoutIds(markup) && isShown(one));
}

export const withoutIds = (text: string) => text.replace(/\d+/g, "#");
