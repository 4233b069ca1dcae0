/** Functions that run in the page's own world. Each is sent as source text, so it can use nothing outside itself. */

export const CLICKABLE_EVENT = "tabwright-clickable";
export const DIALOG_EVENT = "tabwright-dialog";

/** Sends `eventName` to each element that has a click handler, as far as scripts can tell. */
export function markClickables(eventName: string): void {
  // biome-ignore lint/suspicious/noExplicitAny: these are other libraries' private fields
  type Loose = any;
  const page: Loose = window;
  const listened: WeakSet<Element> | undefined = page[Symbol.for("tabwright.listened")];
  const handles = (element: Loose) => {
    if (listened?.has(element) || element.ondblclick || element.onmousedown) return true;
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
  };
  const visit = (root: Document | ShadowRoot) => {
    for (const element of root.querySelectorAll("*")) {
      if (element.shadowRoot) visit(element.shadowRoot);
      if (handles(element)) element.dispatchEvent(new Event(eventName, { composed: true }));
    }
  };
  visit(document);
}

/** Answers dialogs for a while, where no debugger can. `window.open` is reported, since no real click allows it. */
export function answerDialogs(eventName: string, accept: boolean, milliseconds: number): void {
  const page = window as unknown as Record<string | symbol, (...inputs: unknown[]) => unknown>;
  const undo = Symbol.for("tabwright.dialogs");
  page[undo]?.();
  const originals = ["alert", "confirm", "prompt", "open"].map((name) => [name, page[name]] as const);
  for (const [name, original] of originals) {
    page[name] = (text, ...rest) => {
      const opened = name === "open" ? original?.call(window, text, ...rest) : undefined;
      if (opened) return opened;
      dispatchEvent(new CustomEvent(eventName, { detail: JSON.stringify([name, String(text ?? "")]) }));
      if (name === "confirm") return accept;
      return name === "alert" ? undefined : name === "prompt" && accept ? String(rest[0] ?? "") : null;
    };
  }
  const restore = () => {
    clearTimeout(timer);
    Object.assign(page, Object.fromEntries(originals));
    delete page[undo];
    for (const type of ["pointerdown", "keydown"]) removeEventListener(type, onInput, true);
  };
  // From the moment that the user takes over, dialogs are theirs to answer.
  const onInput = (event: Event) => event.isTrusted && restore();
  const timer = setTimeout(restore, milliseconds);
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, onInput, true);
  page[undo] = restore;
}
