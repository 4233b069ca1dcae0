/** What a page marks as an error or a message, and whether it wants a login. */
import { roots, squash } from "./dom";
import { clean } from "./notation";
import { isShown } from "./sight";

const MAX_TEXTS = 10;
const MAX_CHARS = 300;
const ERROR_CLASS = /(^|[\s_-])(err|errors?|errorlist|errornote|danger|invalid-feedback|failure)($|[\s_-])/i;
const MAYBE_ERROR = "[class*=err i], [class*=danger], [class*=invalid-feedback], [class*=failure], #error, #errors";
const MESSAGE = `[role=alert], [role=status], .success, .alert, .flash, .toast, .notice, .messagelist > li`;
const CONTROL = "a, button, input, select, textarea";

export function signs() {
  const shown = (selector: string) =>
    [...roots()].flatMap((root) => [...root.querySelectorAll(selector)]).filter(isShown);
  const errors = shown(MAYBE_ERROR).filter(
    (one) => ERROR_CLASS.test(`${one.getAttribute("class")} ${one.getAttribute("id")}`) && !one.matches(CONTROL),
  );
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return {
    status: navigation?.responseStatus ?? 0,
    is_loading: document.readyState === "loading",
    errors: textsOf(
      errors.filter((one) => !one.closest("td") && !one.querySelector("input, select, textarea, button.btn")),
    ),
    messages: textsOf(shown(MESSAGE)),
    wants_login: shown("input[type=password]").some((field) => !(field as HTMLInputElement).value),
  };
}

function textsOf(elements: Element[]): string[] {
  const innermost = elements.filter((one) => !elements.some((inner) => inner !== one && one.contains(inner)));
  const texts = innermost.map((one) => clean(squash((one as HTMLElement).innerText)).slice(0, MAX_CHARS));
  return [...new Set(texts.filter(Boolean))].slice(0, MAX_TEXTS);
}
