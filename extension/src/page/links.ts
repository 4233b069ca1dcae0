/** Plain links, which can be followed without acting on their page. */

import type { Link } from "../protocol";
import { roleOf } from "./controls";
import { roots } from "./dom";

// Markup by which a page or its framework gives a link work of its own.
const SCRIPTED =
  /^(on(click|mouse|pointer)|download$|ping$|aria-(controls|expanded|haspopup|disabled)$|(data-)?(hx|ng)-|(@|x-on:|v-on:|wire:|phx-)click|data-([\w-]+-)?(method|remote|confirm|toggle|action|dismiss|modal|ajax|url)$)/;
const TYPED_INTO = `textarea, [contenteditable]:not([contenteditable=false]), input:not([type]),
  input:is([type=text], [type=email], [type=tel], [type=url], [type=number], [type=password])`;
const NO_DRAFT = `[readonly], :disabled, [role=searchbox], [role=combobox], :is(search, [role=search]) *,
  [name=q], [name=s], [name*=query i], [name*=search i], [id*=search i]`;
const SAME_TAB = /^(_self|_top|_parent|)$/i;

export function plainLink(element: Element): Link | null {
  const anchor = element.closest("a[href]");
  if (!(anchor instanceof HTMLAnchorElement) || roleOf(anchor) !== "link" || !/^https?:/.test(anchor.href)) return null;
  if (element !== anchor && roleOf(element)) return null;
  if ([element, anchor].some((one) => one.getAttributeNames().some((name) => SCRIPTED.test(name)))) return null;
  const inNewTab = targetOf(anchor).toLowerCase() === "_blank";
  if (!inNewTab && !SAME_TAB.test(targetOf(anchor))) return null; // it names a frame or a window
  const isOnThisPage = anchor.href.split("#")[0] === location.href.split("#")[0];
  if (isOnThisPage && !leadsWithin(anchor.hash.slice(1))) return null;
  return { url: anchor.href, in_new_tab: inNewTab, leaves_edits: !isOnThisPage && hasEdits() };
}

/** By a link of our own that is in no document, so that none of the page's handlers hears of it. */
export function follow(element: Element, url: string): void {
  const anchor = element.closest("a") as HTMLAnchorElement;
  const { rel, referrerPolicy } = anchor;
  Object.assign(document.createElement("a"), { href: url, target: targetOf(anchor), rel, referrerPolicy }).click();
}

const targetOf = (anchor: HTMLAnchorElement) =>
  anchor.target || document.querySelector<HTMLBaseElement>("base[target]")?.target || "";

/** To a section that is shown, or to a route. Any other fragment only holds a script's place. */
const leadsWithin = (fragment: string) =>
  /^!?\/./.test(fragment) || Boolean(document.getElementById(fragment)?.checkVisibility());

/** A framework may copy what was typed into the markup, so any text counts but a search or a quantity. */
function hasEdits(): boolean {
  const frames = [...document.querySelectorAll("iframe")].flatMap((frame) => frame.contentDocument ?? []);
  const fields = [...roots(), ...frames].flatMap((root) => [...root.querySelectorAll<HTMLInputElement>(TYPED_INTO)]);
  const holdsText = (field: HTMLInputElement) => /\D|\d{3}/.test((field.value ?? field.innerText).trim());
  return fields.some((field) => holdsText(field) && !field.matches(NO_DRAFT) && field.checkVisibility());
}
