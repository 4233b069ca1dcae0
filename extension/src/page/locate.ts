/** From a selector, or a description, to one element of this frame. */

import { TabwrightError } from "../bridge/errors";
import { phrase } from "../bridge/phrases";
import type { ElementDescriptor, Phrase } from "../protocol";
import { type Field, iconName, isEditable, isField, nameOf, roleOf } from "./controls";
import { ancestry, hasWords, isWithin, roots, shorten, squash } from "./dom";
import { isCodeEditor } from "./fields/code";
import { editorFrameOf, FIELDS, fieldOf } from "./fields/field";
import { isShownOnHover } from "./hover";
import { clean, numberOf, STAMP } from "./notation";
import { query } from "./query";
import { rowsAround } from "./row-selector";
import { textWithoutReadings } from "./ruby";
import { isSecret } from "./secrets";
import { isShown } from "./sight";
import { annotationOf, controlSelector, stamped } from "./stamps";

const MAX_NAMED = 5;
const MAX_CONTEXT = 80;
const BY_WORDS = /^(text|label)=(["']?)(.*)\2$/s;
const INPUT_BUTTONS = "input:is([type=submit], [type=button], [type=reset])";

export function matchesOf(selector: string): Element[] {
  const stamp = selector.match(STAMP);
  try {
    if (stamp) {
      const element = stamped(numberOf(stamp[1] ?? ""));
      if (!element?.isConnected) throw stale(selector);
      const rest = selector.slice(stamp[0].length);
      return rest ? query(element.getRootNode() as Document | ShadowRoot, `:scope${rest}`, element) : [element];
    }
    const [, , cell, inner] = selector.match(/^row=(["']?)(.+?)\1(?:\s*>>\s*(.+))?$/s) ?? [];
    if (cell) return inRow(cell, inner);
    const [, by, , words = ""] = selector.match(BY_WORDS) ?? [];
    if (by) {
      const worded = by === "text" ? byText(words) : byLabel(words);
      return worded.length ? worded : bestNamed(controlsNamed(words).filter(isShown), iconName, words);
    }
    const light = query(document, selector);
    return light.length ? light : [...roots()].slice(1).flatMap((root) => query(root, selector));
  } catch (error) {
    if (error instanceof TabwrightError) throw error;
    throw new TabwrightError("invalid_arguments", phrase("selector_invalid", { selector }));
  }
}

export function onlyMatch(selector: string): Element | undefined {
  const all = matchesOf(selector);
  const shown = all.length > 1 ? all.filter(isShown) : all;
  if (shown.length <= 1) return shown[0] ?? all[0];
  const named = shown.slice(0, MAX_NAMED).map(describe).join(", ");
  throw new TabwrightError(
    "ambiguous",
    phrase("selector_ambiguous", { selector, count: shown.length, elements: named }),
  );
}

export function stale(what: string | Phrase): TabwrightError {
  return new TabwrightError("stale", phrase("element_gone", { what }));
}

export function describe(element: Element): string {
  const { role, name } = descriptorOf(element);
  return `${role} ${JSON.stringify(shorten(name, 60).replace(/[{}]/g, ""))} {${roleOf(element) ? controlSelector(element) : annotationOf(element)}}`;
}

export function descriptorOf(element: Element): ElementDescriptor {
  const text = squash((element as HTMLElement).innerText ?? element.textContent).slice(0, MAX_CONTEXT * 2);
  const holdsText = isField(element) || isEditable(element) || isCodeEditor(element);
  const name = holdsText ? nameOf(element) || textBefore(element) : text || iconName(element);
  const role = roleOf(element) ?? element.localName;
  return { role, name: clean(name), context: clean(contextOf(element)), secret: isSecret(element) };
}

/** Many a field has no label but the words in front of it. */
export function textBefore(field: Element): string {
  for (const element of ancestry(field).take(3)) {
    for (let node = element.previousSibling; node; node = node.previousSibling) {
      if (squash(node.textContent)) return squash(node.textContent).slice(-MAX_CONTEXT);
    }
  }
  return "";
}

/** What tells it from its namesakes: the title of its group, or the text of its row. */
export function contextOf(element: Element): string {
  for (const outer of ancestry(element).drop(1)) {
    const title = outer.matches("tr, li, [role=row]")
      ? outer
      : outer.querySelector(":scope > :is(legend, caption, h1, h2, h3, h4, h5, h6)");
    const text = squash(title?.textContent ?? outer.getAttribute("aria-label"));
    if (text) return text.slice(0, MAX_CONTEXT);
  }
  return "";
}

/** Without `selector`, the row itself. */
function inRow(words: string, selector: string | undefined): Element[] {
  const [, by, , name = ""] = selector?.match(BY_WORDS) ?? [];
  const named = by === "text" ? [...holdingText(name), ...controlsNamed(name)] : undefined;
  const targets = named ?? (by ? undefined : selector ? matchesOf(selector) : []);
  const matchesIn = (row: Element) => {
    const inside = targets?.filter((target) => isWithin(target, row)) ?? byLabel(name, row);
    const usable = inside.filter((target) => isShown(target) || isShownOnHover(target));
    return named ? bestNamed(usable, (target) => shownWords(target) || iconName(target), name) : inside;
  };
  const holdsWords = (outer: Element) => squash(outer.textContent).length > squash(words).length;
  const holdsTarget = selector ? (outer: Element) => matchesIn(outer).length > 0 : holdsWords;
  // A cell's words may share their element with its buttons.
  const cellText = (cell: Element) =>
    [...cell.childNodes].find((node) => node instanceof Text && hasWords(squash(node.data), squash(words)))
      ?.textContent ?? shownWords(cell);
  const cells = holdingText(words).filter((cell) => isShown(cell) && hasWords(squash(cellText(cell)), squash(words)));
  const best = bestNamed(cells, cellText, words);
  const rows =
    [best, cells]
      .values()
      .map((found) => rowsAround(found, holdsTarget))
      .find((found) => found.length) ?? [];
  if (rows.length > 1) {
    const shown = rows.slice(0, MAX_NAMED).map(describe).join(", ");
    throw new TabwrightError("ambiguous", phrase("row_ambiguous", { words, count: rows.length, rows: shown }));
  }
  return selector ? [...new Set(rows.flatMap(matchesIn))] : rows;
}

/** Those that show only an icon, by the name that a read gives them. */
function controlsNamed(wanted: string): Element[] {
  const controls = [...roots()].flatMap((root) => [...root.querySelectorAll("a, button, [role=button]")]);
  return controls.filter((control) => !control.textContent.trim() && hasWords(iconName(control), squash(wanted)));
}

/** The innermost elements that show exactly this text or, if there are none, that hold it. */
function byText(wanted: string): Element[] {
  return bestNamed(holdingText(wanted).filter(isShown), shownWords, wanted);
}

function holdingText(wanted: string): Element[] {
  const text = squash(wanted).toLowerCase();
  const textOf = document.querySelector("rt") ? textWithoutReadings : (element: Element) => element.textContent;
  const innermost = (parent: ParentNode): Element[] =>
    [...parent.children].flatMap((child) => {
      if (!squash(textOf(child)).toLowerCase().includes(text) || /^(script|style|head)$/.test(child.localName))
        return [];
      const inner = innermost(child);
      return inner.length ? inner : [child];
    });
  return [...roots()].flatMap((root) => [...innermost(root), ...root.querySelectorAll(INPUT_BUTTONS)]);
}

const shownWords = (element: Element) =>
  element instanceof HTMLInputElement ? element.value : textWithoutReadings(element).trim();

/** Fields by their label or, failing that, by the words in front of them. */
function byLabel(wanted: string, within?: Element): Element[] {
  const fields = (within ? [within] : [...roots()]).flatMap((root) => [...root.querySelectorAll(FIELDS)]);
  const plain = (name: string) => name.replace(/^[\s*]+|[\s*:：]+$/g, "");
  // A hidden field keeps the label, where a widget stands in for it.
  const usable = fields.filter(
    (field) =>
      isShown(fieldOf(field)) || editorFrameOf(field) || (isField(field) && [...(field.labels ?? [])].some(isShown)),
  );
  const labelOf = (field: Element) => plain((isField(field) && !isShown(field) && ownLabel(field)) || nameOf(field));
  const words = plain(wanted);
  const names = [labelOf, (field: Element) => (labelOf(field) && !isOnlyHint(field) ? "" : plain(textBefore(field)))];
  const [labelled = [], preceded = []] = names.map((name) =>
    bestNamed(usable, name, words).filter((field) => hasWords(squash(name(field)), squash(words))),
  );
  const isWhole = (at: number, [first]: Element[]) =>
    first && squash(names[at]?.(first)).length === squash(words).length;
  const found = labelled.length && (isWhole(0, labelled) || !isWhole(1, preceded)) ? labelled : preceded;
  return [...new Set(found.map((field) => (editorFrameOf(field) ? field : fieldOf(field))))];
}

const isOnlyHint = (field: Element) =>
  !(field as Field).labels?.length && !field.matches("[aria-label], [aria-labelledby]");

const ownLabel = (field: Field) => squash(field.labels?.[0]?.textContent.replace(field.textContent, ""));

/** Those with exactly this name, or else with it in any case, or else with it as a part. */
function bestNamed(elements: Element[], name: (element: Element) => string, wanted: string): Element[] {
  const text = squash(wanted);
  const named = elements.map((element) => ({ element, name: squash(name(element)) }));
  const holding = named.filter(({ name }) => name.toLowerCase().includes(text.toLowerCase()));
  const same = holding.filter(({ name }) => name.length === text.length);
  const exact = same.filter(({ name }) => name === text);
  return ([exact, same].find((found) => found.length) ?? holding).map(({ element }) => element);
}
