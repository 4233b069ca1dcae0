/** Injected into the page's own world, beside `page.js` or before a page that a tool loads. */
import { worldApi } from "./api";
import { ANSWER_EVENT, ASK_EVENT } from "./channel";
import { watchConsole } from "./console";
import { watchFrames } from "./frames";

const INSTALLED = Symbol.for("tabwright.world");
const { parse, stringify } = JSON;

function answer(event: Event): void {
  const { method, inputs } = parse((event as CustomEvent<string>).detail);
  const run = worldApi[method as keyof typeof worldApi] as (...given: unknown[]) => unknown;
  const value = run(event.composedPath()[0], ...inputs);
  dispatchEvent(new CustomEvent(ANSWER_EVENT, { detail: stringify({ value }) }));
}

if (!(INSTALLED in window)) {
  Object.defineProperty(window, INSTALLED, { value: answer });
  watchConsole();
  if (BROWSER === "firefox") watchFrames();
}
// Each time, since `document.open` removes listeners.
addEventListener(ASK_EVENT, Reflect.get(window, INSTALLED), true);
