/** What the page does in answer to an action. */
import { nameOf } from "./controls";
import { ancestry } from "./dom";
import { DIALOG_EVENT } from "./main-world";
import { TOUCH_ANIMATION } from "./reach";

const WATCH_MS = 10_000;
const MAX_DIALOGS = 10;

let mutations = 0;
let dialogs: [kind: string, text: string][] = [];
let stopping: number | undefined;
const observer = new MutationObserver(() => mutations++);

addEventListener(DIALOG_EVENT, (event) => {
  if (dialogs.length < MAX_DIALOGS) dialogs.push(JSON.parse((event as CustomEvent<string>).detail));
});

// The browser shows why it refused a form in a bubble, which is no part of the page.
addEventListener(
  "invalid",
  ({ target }) => {
    const field = target as HTMLInputElement;
    if (dialogs.length < MAX_DIALOGS) dialogs.push(["invalid", `${nameOf(field)}: ${field.validationMessage}`]);
  },
  true,
);

export function watch(near?: Element): void {
  for (const root of new Set([document, ...ancestry(near ?? null).map((one) => one.getRootNode())])) {
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  }
  clearTimeout(stopping);
  stopping = setTimeout(() => observer.disconnect(), WATCH_MS);
}

/** Since the last call. */
export function activity() {
  const isAnimating = document.getAnimations().some(({ id, playState, effect }) => {
    return id !== TOUCH_ANIMATION && playState === "running" && Number(effect?.getComputedTiming().endTime) < 1000;
  });
  const report = { isBusy: mutations > 0 || isAnimating, isLoading: document.readyState === "loading", dialogs };
  mutations = 0;
  dialogs = [];
  return report;
}
