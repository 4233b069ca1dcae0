/** What a click or a key would set off. The host judges from this whether it pays, deletes or sends. */
import { TabwrightError } from "../bridge/errors";
import { phrase } from "../bridge/phrases";
import type { Gesture, Trigger, TypedValue } from "../protocol";
import { currentValue, givenName, iconName, isBox, isEditable, isField, nameOf, roleOf } from "./controls";
import { ancestry, elementAt, focused, shadowOf, shorten, squash } from "./dom";
import { optionsNamed } from "./fields/native";
import { elementOf } from "./held";
import { type Key, parseKey } from "./keys";
import { descriptorOf } from "./locate";
import type { Point } from "./reach";
import { dialogOf, fieldsAround, formOf, hasOpenDialog, isMultiline, reviewOf, rowAround } from "./review";
import { forgetRows } from "./rows";
import { isCard, isFilledSecret, isGenerated } from "./secrets";

const MAX_NAME_CHARS = 100;
const MAX_DEPTH = 6;
const COMPOSER_LINES = 3.5;
const PRESSED_ROLES = /^(button|link|menuitem)$/;
// A command palette, a menu of actions and a switch do at once what is chosen.
const CHOSEN_ROLES = /^(option|menuitemcheckbox|menuitemradio|switch)$/;
const MAX_NEIGHBOURS = 30;
const SUBMITTER = "button:not([type=button], [type=reset]), input:is([type=submit], [type=image])";
const BUTTON = "button, [role=button], input:is([type=submit], [type=image], [type=button])";
const SEARCH = "search, [role=search], [type=search], [role=searchbox], [name=q]";
const METHOD = /^data-(\w+-)?method$/;
const REQUEST = /^(?:data-)?hx-(post|put|patch|delete)$/;
const QUESTION = /^(data-([\w-]+-)?|hx-|wire:)confirm$/;
const HINT = /^(id|class|variant|color|data-(test-?id|modal|(bs-)?target))$/;
const HANDLER = /^(on|ng-|data-ng-|x-on:|wire:|@)click\b/;
const CALLED = /^\w+$|\w+(?=\s*\()/g;
const MAX_HINTS = 12;
const CONFIRM_CALL = /\bconfirm\(\s*(["'`])((?:\\.|(?!\1).)*)\1\s*\)/;

export const triggerApi = {
  triggerOfKey: (key: Key) => keying(focused(), key, []),

  /** A drag that ends on the control where it began is a click. Any other drops something there. */
  triggerOfDrag(from: Point, end: Point): Trigger | null {
    const [source, hit] = [elementAt(from.x, from.y), elementAt(end.x, end.y)];
    const isClick = !source || ancestry(source).some((outer) => roleOf(outer) && outer.contains(hit));
    return isClick ? pressing(hit, []) : dropping(source, hit);
  },

  /** A list with no button to send it, or with a handler of its own, does at once what is chosen. */
  triggerOfChoice(handle: number, value: string | null): Trigger | null {
    const element = elementOf(handle);
    const select = element.closest("select");
    if (!select || select.disabled) return null;
    if (submitterOf(select)?.checkVisibility() && !select.hasAttribute("onchange")) return null;
    const trigger = triggerOf(select, []);
    const chosen = value === null ? [element as HTMLOptionElement] : optionsNamed(select, value);
    const names = chosen.map(({ label }) => squash(label).slice(0, MAX_NAME_CHARS));
    return { ...trigger, kind: "choice", names, review: { ...trigger.review, control: names.join(", ") } };
  },

  /** Before anything is done, for the one question of a call. It may differ from what is then hit. */
  foreseeTrigger(handle: number, { key, at, dragged }: Gesture, typed: TypedValue[]): Trigger | null {
    const element = elementOf(handle);
    if (key) return keying(element, parseKey(key), typed);
    if (dragged) return dropping(elementOf(dragged), element);
    if (!at && roleOf(element)) return pressing(element, typed);
    const box = at?.in_viewport ? new DOMRect() : element.getBoundingClientRect();
    const hit = elementAt(box.x + (at?.x ?? box.width / 2), box.y + (at?.y ?? box.height / 2));
    return pressing(hit && (at || element.contains(hit)) ? hit : element, typed);
  },
};

export function pressing(hit: Element | null, typed: TypedValue[]): Trigger | null {
  if (!hit || isEditorFrame(hit)) return null;
  const around = [...ancestry(hit).take(MAX_DEPTH)];
  const label = around.find((outer) => outer instanceof HTMLLabelElement);
  const control = around.find(roleOf) ?? label?.control;
  if (control) {
    const role = roleOf(control) ?? "";
    if (PRESSED_ROLES.test(role)) return triggerOf(control, typed);
    // A tab or a tree's item may hold an icon that does something else.
    const icon = around.slice(0, Math.max(around.indexOf(control), 0)).find(isNamedIcon);
    if (icon && !isEditable(icon)) return triggerOf(icon, typed);
    return CHOSEN_ROLES.test(role) ? { ...triggerOf(control, typed), kind: "choice" } : null;
  }
  // Any element can have a listener. One that holds controls is only the space between them.
  const plain = around.find((outer) => squash(outer.textContent) || givenName(outer) || outer.hasAttribute("onclick"));
  const isSmall =
    plain && !plain.querySelector(`${BUTTON}, a[href]`) && squash(plain.textContent).length < MAX_NAME_CHARS;
  return triggerOf(isSmall ? plain : hit, typed, !isSmall);
}

const isNamedIcon = (element: Element) => Boolean(givenName(element)) && squash(element.textContent).length < 2;

/** What lies in any other frame can't be judged from here, so input must name a control in it. */
function isEditorFrame(element: Element): boolean {
  if (!element.matches("iframe, frame")) return false;
  if ((element as HTMLIFrameElement).contentDocument?.body?.isContentEditable) return true;
  throw new TabwrightError("invalid_arguments", phrase("target_is_frame"));
}

function dropping(dragged: Element, hit: Element | null): Trigger | null {
  const trigger = pressing(hit, []);
  const item = dragged.closest("[draggable=true]") ?? dragged;
  const beside = [shorten(squash((item as HTMLElement).innerText ?? item.textContent), MAX_NAME_CHARS)];
  return trigger && { ...trigger, review: { ...trigger.review, beside } };
}

function keying(element: Element, key: Key, typed: TypedValue[]): Trigger | null {
  const takesText = (isField(element) || isEditable(element)) && !PRESSED_ROLES.test(roleOf(element) ?? "");
  if (key.altKey && key.key.length === 1) {
    const owner = document.querySelector(`[accesskey="${CSS.escape(key.key)}" i]`);
    if (owner) return pressing(owner, typed);
  }
  if (key.key === "Delete" && !takesText) {
    const trigger = triggerOf(element, typed, true);
    return { ...trigger, names: [key.key], review: { ...trigger.review, control: key.key } };
  }
  if (key.key !== "Enter" && (key.key !== " " || takesText)) return null;
  if (!takesText) {
    const active = element.ariaActiveDescendantElement;
    return element.matches("html, body") ? null : pressing(active ?? element, typed);
  }
  if (isMultiline(element) && !key.ctrlKey && !key.metaKey && (key.shiftKey || !sendsOnEnter(element))) return null;
  const submitter = submitterOf(element);
  const buttons = submitter ? [] : buttonsBeside(element);
  // Send is seldom the last of a message box's buttons.
  const neighbours = isMultiline(element) ? buttons.slice(-MAX_NEIGHBOURS).flatMap(labelsOf) : [];
  const trigger = triggerOf(submitter ?? (neighbours.length ? element : (buttons.at(-1) ?? element)), typed);
  return { ...trigger, neighbours, is_search: trigger.is_search || element.matches(SEARCH) };
}

/** A chat's box is low, and Enter sends what it holds. In a tall one, Enter begins a line. */
function sendsOnEnter(field: Element): boolean {
  const { lineHeight, fontSize, paddingTop, paddingBottom } = getComputedStyle(field);
  const line = Number.parseFloat(lineHeight) || 1.2 * Number.parseFloat(fontSize);
  const height = field.clientHeight - Number.parseFloat(paddingTop) - Number.parseFloat(paddingBottom);
  return height < COMPOSER_LINES * line || field.matches("[enterkeyhint=send], [onkeydown], [onkeypress], [onkeyup]");
}

/** The one that Enter presses. */
function submitterOf(field: Element): Element | undefined {
  const form = formOf(field);
  const root = field.getRootNode() as Document | ShadowRoot;
  const submitters = form ? [...root.querySelectorAll<HTMLButtonElement>(SUBMITTER)] : [];
  return submitters.find((button) => button.form === form);
}

/** Those of the smallest box that has any. */
function buttonsBeside(field: Element): Element[] {
  const form = formOf(field);
  for (const box of ancestry(field).take(MAX_DEPTH)) {
    const buttons = [...box.querySelectorAll(BUTTON)].filter((button) => button.checkVisibility());
    const row = buttons.length ? rowAround(buttons.at(-1) as Element) : undefined;
    if (buttons.length || box === form) return row && !row.contains(field) ? [] : buttons;
  }
  return [];
}

const labelsOf = (button: Element) =>
  [textOf(button) || iconName(button), givenName(button)].flatMap((text) => text.slice(0, MAX_NAME_CHARS) || []);

/** A web component's button shows what its host puts into its slots, which `innerText` leaves out. */
function textOf(control: Element): string {
  if (control instanceof HTMLInputElement) return isBox(control) ? nameOf(control) : squash(control.value);
  if (shadowOf(control) || control.localName === "slot" || control.querySelector("slot")) return renderedText(control);
  return squash((control as HTMLElement).innerText);
}

function renderedText(node: Node): string {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
  if (getComputedStyle(node).display === "none") return "";
  const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  return squash([...(slotted.length ? slotted : (shadowOf(node) ?? node).childNodes)].map(renderedText).join(" "));
}

/** A web component's label and class are on its host. */
function hostOf(control: Element): Element | undefined {
  const root = control.getRootNode();
  return root instanceof ShadowRoot && root.querySelectorAll(`${BUTTON}, a[href]`).length === 1 ? root.host : undefined;
}

function triggerOf(control: Element, typed: TypedValue[], isNameless = false): Trigger {
  forgetRows();
  const isOwnField = (isField(control) || isEditable(control)) && !control.matches(BUTTON) && !isBox(control);
  const shown = isNameless || isOwnField ? "" : textOf(control);
  const given = isNameless || isOwnField ? "" : givenName(control) || givenName(hostOf(control) ?? control);
  const name = shown || given || (isOwnField ? descriptorOf(control).name : isNameless ? "" : iconName(control));
  const row = rowAround(control);
  const isLink = control.matches("a[href]") && !/^(#|javascript:)/.test(control.getAttribute("href") ?? "");
  const form = isOwnField || control.matches(SUBMITTER) ? formOf(control) : null;
  const fields = isLink ? [] : fieldsAround(control, row);
  const review = reviewOf(control, shorten(name, MAX_NAME_CHARS), row, fields, typed);
  const dialog = dialogOf(control);
  const secrets = fields.filter(isFilledSecret);
  const isWritten = (field: Element) =>
    isMultiline(field) && (typed.length > 0 || Boolean(currentValue(field)?.trim()));
  return {
    review: { ...review, question: questionOf(control, form) },
    page: location.href,
    kind: isLink ? "link" : isOwnField ? "field" : isButton(control) ? "button" : "other",
    names: [shown, given].filter(Boolean).map((text) => text.slice(0, MAX_NAME_CHARS)),
    ...requestOf(control, form, isLink),
    identifiers: isOwnField ? [] : identifiersOf(control, !/\p{L}/u.test(shown + given) && !isNameless),
    hints: isLink || !isButton(control) ? [] : hintsOf(hostOf(control) ?? control),
    choices: form && !row ? fields.flatMap(changedChoice) : [],
    dialog: dialog ? (dialog.matches("[role=alertdialog]") ? "alert" : "plain") : null,
    has_open_dialog: dialog !== undefined || hasOpenDialog(),
    is_search: Boolean(control.closest(SEARCH)),
    has_card: secrets.some(isCard),
    has_message: fields.some(isWritten),
    has_generated_password: secrets.length > 0 && secrets.every(isGenerated),
  };
}

const isButton = (control: Element) => PRESSED_ROLES.test(roleOf(control) ?? "") || control.matches(".btn, .button");

function requestOf(
  control: Element,
  form: HTMLFormElement | null,
  isLink: boolean,
): Pick<Trigger, "method" | "address"> {
  const own = (name: string) => control.getAttribute(name);
  let method = form ? (own("formmethod") ?? form.getAttribute("method") ?? "get") : isLink ? "get" : "";
  let address = form
    ? (own("formaction") ?? form.getAttribute("action") ?? "")
    : isLink
      ? own("href")
      : (own("data-url") ?? own("data-href"));
  for (const { name, value } of [...(form?.attributes ?? []), ...control.attributes]) {
    if (METHOD.test(name)) method = value;
    const [, verb] = name.match(REQUEST) ?? [];
    if (verb) [method, address] = [verb, value];
  }
  return {
    method: method.toUpperCase(),
    address: address === null ? "" : (URL.parse(address, document.baseURI)?.href ?? ""),
  };
}

/** What the page's authors call it. Ids and classes are often for looks, so they count only for an icon. */
function identifiersOf(control: Element, isIcon: boolean): string[] {
  const names = ["name", "data-action", ...(control.localName === "button" ? ["value"] : [])];
  const own = names.map((name) => control.getAttribute(name));
  if (!isIcon) return own.filter((text) => text !== null);
  const parts = [control, ...[...control.querySelectorAll("*")].slice(0, MAX_DEPTH)];
  const looks = parts.flatMap((part) =>
    ["id", "class", "data-icon", "href", "src"].map((name) => part.getAttribute(name)),
  );
  return [...own, ...looks, squash(control.textContent)].flatMap((text) => text?.slice(0, 2 * MAX_NAME_CHARS) || []);
}

/** What a button's styles and scripts call it. One that opens a menu or a section does no more than that. */
function hintsOf(button: Element): string[] {
  if (button.matches("summary, [aria-expanded], [aria-haspopup]:not([aria-haspopup=dialog])")) return [];
  const hints = [...button.attributes].flatMap(({ name, value }) =>
    HINT.test(name) ? value : HANDLER.test(name) ? (value.match(CALLED) ?? []) : [],
  );
  return hints.slice(0, MAX_HINTS).map((hint) => hint.slice(0, 2 * MAX_NAME_CHARS));
}

/** A list of actions beside a button that only says "Go", or a box "Delete" above one that says "Save". */
function changedChoice(field: Element): string[] {
  if (field instanceof HTMLInputElement && field.checked && !field.defaultChecked) return [nameOf(field), field.name];
  return field instanceof HTMLSelectElement && field.selectedIndex > 0 ? [currentValue(field) ?? ""] : [];
}

/** What the markup shows that the page will ask. */
function questionOf(control: Element, form: Element | null): string {
  for (const { name, value } of [...control.attributes, ...(form?.attributes ?? [])]) {
    const asked = QUESTION.test(name) ? value : /^on(click|submit)$/.test(name) ? value.match(CONFIRM_CALL)?.[2] : "";
    if (asked) return shorten(squash(asked.replace(/\\n/g, " ").replace(/\\(.)/g, "$1")), 4 * MAX_NAME_CHARS);
  }
  return "";
}
