/** Elements that only a script makes usable. The page's own world marks those that have a handler. */
import { CLICKABLE_EVENT } from "./world/clickables";

const marked = new WeakSet<EventTarget>();
const GRABBING = /^(grab|move)$/;

const mark = (event: Event) => marked.add(event.composedPath()[0] ?? window);
addEventListener(CLICKABLE_EVENT, mark, true);

/** For the recorder, which asks for no marks and must leave no listener. */
export const stopMarking = () => removeEventListener(CLICKABLE_EVENT, mark, true);

/** `listening` is for one that shows no sign of its handler, which may only serve what it holds. */
export function scriptedRole(element: Element, cursor: string, inherited: string): string | undefined {
  if (element === document.body || element.localName === "label") return undefined;
  if (element.getAttribute("draggable") === "true" || (cursor !== inherited && GRABBING.test(cursor)))
    return "draggable";
  if (cursor === "pointer" && inherited !== "pointer") return "clickable";
  const isFocusable = element.getAttribute("tabindex") === "0";
  return isFocusable || marked.has(element) || element.hasAttribute("onclick") ? "listening" : undefined;
}
