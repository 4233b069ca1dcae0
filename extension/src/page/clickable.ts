/** Elements that only a script makes usable. The page's own world marks those that have a handler. */
import { CLICKABLE_EVENT } from "./main-world";

const marked = new WeakSet<EventTarget>();
const GRABBING = /^(grab|move|[nsew]{1,4}-resize|col-resize|row-resize)$/;

addEventListener(CLICKABLE_EVENT, (event) => marked.add(event.composedPath()[0] ?? window), true);

export function scriptedRole(element: Element, cursor: string, inherited: string): string | undefined {
  if (element === document.body || element.localName === "label") return undefined;
  if (element.getAttribute("draggable") === "true" || (cursor !== inherited && GRABBING.test(cursor)))
    return "draggable";
  const isPointed = cursor === "pointer" && inherited !== "pointer";
  const isFocusable = element.getAttribute("tabindex") === "0";
  return isPointed || isFocusable || marked.has(element) || element.hasAttribute("onclick") ? "clickable" : undefined;
}
