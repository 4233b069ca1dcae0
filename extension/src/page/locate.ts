/** From a selector, or a description, to one element of this frame. */

import { TabwrightError } from "../bridge/errors";
import type { ElementDescriptor } from "../protocol";
import { iconName, isEditable, isField, nameOf, roleOf } from "./controls";
import { ancestry, roots, shorten, squash } from "./dom";
import { clean, numberOf, STAMP } from "./notation";
import { query } from "./query";
import { isSecret } from "./secrets";
import { isShown } from "./sight";
import { annotationOf, controlSelector, stamped } from "./stamps";

const MAX_NAMED = 5;
const MAX_CONTEXT = 80;

export function matchesOf(selector: string): Element[] {
  const stamp = selector.match(STAMP);
  try {
    if (stamp) {
      const element = stamped(numberOf(stamp[1] ?? ""));
      if (!element?.isConnected) throw stale(selector);
      const rest = selector.slice(stamp[0].length);
      return rest ? query(element.getRootNode() as Document | ShadowRoot, `:scope${rest}`, element) : [element];
    }
    if (selector.startsWith("text=")) return byText(selector.slice("text=".length).replace(/^(["'])(.*)\1$/, "$2"));
    const light = query(document, selector);
    return light.length ? light : [...roots()].slice(1).flatMap((root) => query(root, selector));
  } catch (error) {
    if (error instanceof TabwrightError) throw error;
    throw new TabwrightError(
      "invalid_arguments",
      `${selector} is not a CSS selector. Pass only what stands in the braces after the element.`,
    );
  }
}

export function onlyMatch(selector: string): Element | undefined {
  const all = matchesOf(selector);
  const shown = all.length > 1 ? all.filter(isShown) : all;
  if (shown.length <= 1) return shown[0] ?? all[0];
  const named = shown.slice(0, MAX_NAMED).map(describe).join(", ");
  throw new TabwrightError("ambiguous", `${selector} matches ${shown.length} elements. Choose one: ${named}.`);
}

export function stale(selector: string): TabwrightError {
  return new TabwrightError("stale", `${selector} is gone: the page has changed, and nothing was done. Read it again.`);
}

export function describe(element: Element): string {
  const { role, name } = descriptorOf(element);
  return `${role} ${JSON.stringify(shorten(name, 60).replace(/[{}]/g, ""))} {${roleOf(element) ? controlSelector(element) : annotationOf(element)}}`;
}

export function descriptorOf(element: Element): ElementDescriptor {
  const text = squash((element as HTMLElement).innerText ?? element.textContent).slice(0, MAX_CONTEXT * 2);
  const name =
    isField(element) || isEditable(element) ? nameOf(element) || textBefore(element) : text || iconName(element);
  const role = roleOf(element) ?? element.localName;
  return { role, name: clean(name), context: clean(contextOf(element)), secret: isSecret(element) };
}

/** Many a field has no label but the words in front of it. */
function textBefore(field: Element): string {
  for (const element of ancestry(field).take(3)) {
    for (let node = element.previousSibling; node; node = node.previousSibling) {
      if (squash(node.textContent)) return squash(node.textContent).slice(-MAX_CONTEXT);
    }
  }
  return "";
}

/** What tells it from its namesakes: the title of its group, or the text of its row. */
function contextOf(element: Element): string {
  for (const outer of ancestry(element).drop(1)) {
    const title = outer.matches("tr, li, [role=row]")
      ? outer
      : outer.querySelector(":scope > :is(legend, caption, h1, h2, h3, h4, h5, h6)");
    const text = squash(title?.textContent ?? outer.getAttribute("aria-label"));
    if (text) return text.slice(0, MAX_CONTEXT);
  }
  return "";
}

/** The innermost elements that show exactly this text or, if there are none, that hold it. */
function byText(wanted: string): Element[] {
  const text = squash(wanted).toLowerCase();
  const shows = (element: Element) => squash(element.textContent).toLowerCase();
  const innermost = (parent: ParentNode): Element[] =>
    [...parent.children].flatMap((child) => {
      if (!shows(child).includes(text) || /^(script|style|head)$/.test(child.localName)) return [];
      const inner = innermost(child);
      return inner.length ? inner : [child];
    });
  const holding = [...roots()].flatMap(innermost).filter(isShown);
  const same = holding.filter((element) => shows(element) === text);
  const exact = same.filter((element) => squash(element.textContent) === squash(wanted));
  return [exact, same, holding].find((found) => found.length) ?? [];
}
