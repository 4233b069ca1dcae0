/** The page's own world and the extension's share only the document, so they talk by events, which arrive at once. */
import type { WorldApi } from "./api";

export const ASK_EVENT = "tabwright-ask";
export const ANSWER_EVENT = "tabwright-answer";

type Inputs<M extends keyof WorldApi> = Parameters<WorldApi[M]> extends [unknown, ...infer Rest] ? Rest : [];

/** Undefined where the page runs no scripts. The page can forge an answer, so that is only ever its own word. */
export function askWorld<M extends keyof WorldApi>(
  method: M,
  target: Element | Window,
  ...inputs: Inputs<M>
): ReturnType<WorldApi[M]> | undefined {
  let answer = "{}";
  const hear = (event: Event) => {
    answer = (event as CustomEvent<string>).detail;
  };
  addEventListener(ANSWER_EVENT, hear, true);
  target.dispatchEvent(new CustomEvent(ASK_EVENT, { detail: JSON.stringify({ method, inputs }), composed: true }));
  removeEventListener(ANSWER_EVENT, hear, true);
  try {
    return JSON.parse(answer).value;
  } catch {
    return undefined;
  }
}
