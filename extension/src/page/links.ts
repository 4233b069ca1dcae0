/** Plain links, which can be followed without acting on their page. */
import type { Link } from "../protocol";
import { roleOf } from "./controls";

// Markup by which a page or its framework gives a link work of its own.
const SCRIPTED =
  /^(on(click|mouse|pointer)|download$|ping$|aria-(controls|expanded|haspopup|disabled)$|(data-)?(hx|ng)-|(@|x-on:|v-on:|wire:|phx-)click|data-([\w-]+-)?(method|remote|confirm|toggle|action|dismiss|modal|ajax|url)$)/;
const SAME_TAB = /^(_self|_top|_parent|)$/i;

export function plainLink(element: Element): Link | null {
  const anchor = element.closest("a[href]");
  if (!(anchor instanceof HTMLAnchorElement) || roleOf(anchor) !== "link" || !/^https?:/.test(anchor.href)) return null;
  if (element !== anchor && roleOf(element)) return null;
  if ([element, anchor].some((one) => one.getAttributeNames().some((name) => SCRIPTED.test(name)))) return null;
  const isOnThisPage = anchor.href.split("#")[0] === location.href.split("#")[0];
  if (isOnThisPage && !leadsWithin(anchor.hash.slice(1))) return null;
  return { url: anchor.href, in_new_tab: !SAME_TAB.test(targetOf(anchor)), leaves_edits: !isOnThisPage && hasEdits() };
}

/** By a link of our own that is in no document, so that none of the page's handlers hears of it. */
export function follow(element: Element, url: string): void {
  const anchor = element.closest("a") as HTMLAnchorElement;
  const { rel, referrerPolicy } = anchor;
  Object.assign(document.createElement("a"), { href: url, target: targetOf(anchor), rel, referrerPolicy }).click();
}

const targetOf = (anchor: HTMLAnchorElement) =>
  anchor.target || document.querySelector<HTMLBaseElement>("base[target]")?.target || "";

/** To a section, or to a route. `href="#"` only holds a script's place. */
const leadsWithin = (fragment: string) => /^!?\/./.test(fragment) || document.getElementById(fragment) !== null;

function hasEdits(): boolean {
  const fields = [...document.querySelectorAll<HTMLInputElement>("textarea, input")];
  const isTyped = (field: HTMLInputElement) => /^(text|textarea|email|tel|url|number|password)$/.test(field.type);
  return fields.some((field) => isTyped(field) && field.value !== field.defaultValue && field.checkVisibility());
}
