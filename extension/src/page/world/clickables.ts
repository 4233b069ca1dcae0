import type { Loose } from "./wrapping";

export const CLICKABLE_EVENT = "tabwright-clickable";

/** Sends an event to each element that has a click handler, as far as scripts can tell. */
export function markClickables(): void {
  const listened: WeakSet<Element> | undefined = (window as Loose)[Symbol.for("tabwright.listened")];
  const visit = (root: Document | ShadowRoot) => {
    for (const element of root.querySelectorAll("*")) {
      if (element.shadowRoot) visit(element.shadowRoot);
      if (listened?.has(element) || showsHandler(element)) {
        element.dispatchEvent(new Event(CLICKABLE_EVENT, { composed: true }));
      }
    }
  };
  visit(document);
}

/** By its own properties, and by the marks that React, jQuery, d3, Svelte and Vue leave. */
function showsHandler(element: Loose): boolean {
  if (element.ondblclick || element.onmousedown) return true;
  const keys = Reflect.ownKeys(element);
  const react = keys.find((key) => String(key).startsWith("__reactProps"));
  if (react) return Boolean(element[react]?.onClick || element[react]?.onMouseDown);
  return (
    Boolean(element.onclick) ||
    keys.some((key) => {
      const own = element[key];
      const jquery = own?.events?.click;
      if (jquery) return jquery.length > jquery.delegateCount;
      if (key === "__on") return own.some((one: Loose) => one.type === "click");
      return key === "__click" || key === "__onclick" || (String(key).includes("_vei") && own?.onClick);
    })
  );
}
