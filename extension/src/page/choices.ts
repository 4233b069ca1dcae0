/** A control that is one of several to choose from, or a box. A routine makes an input of a click on it. */
import type { Choice } from "../protocol";
import { isChecked, isEditable, roleOf } from "./controls";
import { ancestry, focused, squash } from "./dom";
import { descriptorOf, textBefore } from "./locate";
import { clean } from "./notation";
import { NAVIGATION } from "./rows";

const MAX_DEPTH = 4;
const MAX_TITLE_CHARS = 80;
const MAX_PLAIN_OPTIONS = 20;
const ONE_OF_SEVERAL = "input[type=radio], [role=radio], [role=option], [role=menuitemradio], [aria-pressed]";
const BOX = "input[type=checkbox], [role=checkbox], [role=switch]";
const PLAIN = "a[href^='#'], a[href^='javascript:'], a[onclick], button[type=button]";
const GROUP = "[role=radiogroup], [role=listbox], [role=menu], [role=group], fieldset";

/** The element itself, or the control whose label or part it is. */
function controlOf(element: Element): Element | undefined {
  const near = ancestry(element).take(MAX_DEPTH).toArray();
  const label = near.find((outer) => outer instanceof HTMLLabelElement);
  const control = near.find((outer) => outer.matches(`${ONE_OF_SEVERAL}, ${BOX}`)) ?? label?.control;
  const isOwnControl = element !== control && /^(link|button)$/.test(roleOf(element) ?? "");
  return !isOwnControl && control?.matches(`${ONE_OF_SEVERAL}, ${BOX}`) ? control : undefined;
}

/** What a server knows a radio button's group by. */
export const groupMarkupOf = (element: Element) => controlOf(element)?.getAttribute("name") ?? "";

/** With the element that stands for each of its alternatives as `element` does for it, itself among them. */
export function choiceOf(element: Element): { choice: Choice; alternatives: Element[] } | undefined {
  const control = controlOf(element);
  if (!control) return plainChoiceOf(element);
  const markup = groupMarkupOf(element);
  if (control.matches(BOX)) {
    const title = descriptorOf(control).name;
    return { choice: { title, markup, was_ticked: isChecked(control) }, alternatives: [] };
  }
  const peers = peersOf(control);
  const isOption = control.matches("[role=option]");
  if (peers.length < 2 && !isOption) return undefined;
  // A list that is narrowed by typing shows only some of its options.
  const field = focused();
  const isNarrowed = isOption && field && (field instanceof HTMLInputElement ? !field.readOnly : isEditable(field));
  const alternatives = isNarrowed ? [] : peers.map((peer) => counterpart(element, control, peer));
  return { choice: { title: clean(titleOf(control, peers)).slice(0, MAX_TITLE_CHARS), markup }, alternatives };
}

/** One of a row of links or buttons that lead nowhere and send nothing. The host decides by what the click did. */
function plainChoiceOf(element: Element): ReturnType<typeof choiceOf> {
  if (!element.matches(PLAIN) || element.closest(`${NAVIGATION}, [role=toolbar], [role=tablist]`)) return undefined;
  const item = element.parentElement?.matches("li") ? element.parentElement : element;
  const siblings = item.parentElement?.children ?? [];
  if (siblings.length > MAX_PLAIN_OPTIONS) return undefined;
  const alternatives = [...siblings]
    .flatMap((sibling) => (item === element ? [sibling] : [...sibling.children]))
    .filter((peer) => peer.localName === element.localName && peer.matches(PLAIN));
  const hasNamesake = [...(element.getRootNode() as Document).querySelectorAll(PLAIN)].some(
    (other) => other !== element && other.textContent === element.textContent,
  );
  if (alternatives.length < 2 || hasNamesake) return undefined;
  const title = clean(titleOf(element, alternatives)).slice(0, MAX_TITLE_CHARS);
  return { choice: { title, is_plain: true }, alternatives };
}

function peersOf(control: Element): Element[] {
  if (control instanceof HTMLInputElement && control.name) {
    const radios = (control.getRootNode() as Document).querySelectorAll<HTMLInputElement>("input[type=radio]");
    return [...radios].filter(({ name, form }) => name === control.name && form === control.form);
  }
  const group = control.closest(GROUP) ?? control.parentElement;
  const peers = [...(group?.querySelectorAll(ONE_OF_SEVERAL) ?? [])].filter((peer) => roleOf(peer) === roleOf(control));
  // The buttons of a toolbar, such as Bold and Italic, are each on or off.
  return control.hasAttribute("aria-pressed") && control.closest("[role=toolbar]") ? [] : peers;
}

function counterpart(element: Element, control: Element, peer: Element): Element {
  if (element === control) return peer;
  const labelOf = (owner: Element) => (owner as HTMLInputElement).labels?.[0] ?? owner;
  const [own, other] = control.contains(element) ? [control, peer] : [labelOf(control), labelOf(peer)];
  const alike = (box: Element) => [...box.querySelectorAll(CSS.escape(element.localName))];
  return alike(other)[alike(own).indexOf(element)] ?? other;
}

function titleOf(control: Element, peers: Element[]): string {
  const root = control.getRootNode() as Document;
  const group = control.closest(GROUP);
  const opener = group?.id
    ? root.querySelector(`:is([aria-controls~="${CSS.escape(group.id)}"], [aria-owns~="${CSS.escape(group.id)}"])`)
    : null;
  const nameOf = (named: Element | null) =>
    squash(
      (named?.getAttribute("aria-labelledby") ?? "")
        .split(" ")
        .map((id) => root.getElementById(id)?.textContent ?? "")
        .join(" "),
    ) || squash(named?.getAttribute("aria-label") ?? (named as HTMLInputElement | null)?.labels?.[0]?.textContent);
  // A legend may also stand over other fields.
  const fields = [...(group?.querySelectorAll("input:not([type=hidden]), select, textarea") ?? [])];
  const legend = fields.every((field) => peers.includes(field)) ? group?.querySelector("legend")?.textContent : "";
  const first = peers[0] ?? control;
  return nameOf(group) || nameOf(opener) || squash(legend) || textBefore(first.closest("label") ?? first);
}
