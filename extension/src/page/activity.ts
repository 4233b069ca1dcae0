/** What the page does in answer to an action. */

import { nameOf } from "./controls";
import { ancestry } from "./dom";
import { DIALOG_EVENT } from "./main-world";
import { TOUCH_ANIMATION } from "./reach";
import { isSecret } from "./secrets";

const WATCH_MS = 10_000;
const MAX_DIALOGS = 10;
const TIMER_MS = 400;
const LEAVING_MS = 1000;

let mutations = 0;
let dialogs: [kind: string, text: string][] = [];
let stopping: number | undefined;
let lastTimer = 0;
let awaitsTimers = false;
let leavesUntil = 0;
let submitting: Event | undefined;
const observer = new MutationObserver(() => mutations++);

// On a busy machine, the browser tells of a navigation well after the page has begun it.
window.navigation?.addEventListener("navigate", ({ destination, downloadRequest }) => {
  if (!destination.sameDocument && downloadRequest === null) leavesUntil = Date.now() + LEAVING_MS;
});

// A form is sent in a later task, which a tab in the background may put off.
addEventListener("submit", (event) => (submitting = event), true);

addEventListener(DIALOG_EVENT, (event) => {
  if (dialogs.length < MAX_DIALOGS) dialogs.push(JSON.parse((event as CustomEvent<string>).detail));
});

// The browser shows why it refused a form in a bubble, which is no part of the page.
addEventListener(
  "invalid",
  ({ target }) => {
    const field = target as HTMLInputElement;
    // The browser's message may give the value's length, or quote it.
    const hidesValue = isSecret(target as Element) && !field.validity.valueMissing && !field.validity.customError;
    const cause = hidesValue ? "Its value doesn't have the form that the page asks for." : field.validationMessage;
    if (dialogs.length < MAX_DIALOGS) dialogs.push(["invalid", `${nameOf(field)}: ${cause}`]);
  },
  true,
);

export function watch(near?: Element): void {
  for (const root of new Set([document, ...ancestry(near ?? null).map((one) => one.getRootNode())])) {
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  }
  clearTimeout(stopping);
  stopping = lastTimer = setTimeout(() => observer.disconnect(), WATCH_MS);
}

/**
 * Firefox runs a hidden tab's timers once a second, so an animation or a debounced answer looks like silence. Timers are
 * numbered in turn, so a gap shows that the page has set one, and one of ours then fires no sooner than the page's.
 */
function isHeldBack(): boolean {
  if (BROWSER !== "firefox" || !document.hidden || !lastTimer) return false;
  const probe = setTimeout(() => undefined);
  clearTimeout(probe);
  const hasSetOne = probe > lastTimer + 1;
  lastTimer = probe;
  if (hasSetOne && !awaitsTimers) {
    awaitsTimers = true;
    lastTimer = setTimeout(() => (awaitsTimers = false), TIMER_MS);
  }
  return awaitsTimers;
}

/** Since the last call. */
export function activity() {
  const isAnimating = document.getAnimations().some(({ id, playState, effect }) => {
    return id !== TOUCH_ANIMATION && playState === "running" && Number(effect?.getComputedTiming().endTime) < 1000;
  });
  if (submitting && !submitting.defaultPrevented) leavesUntil = Date.now() + LEAVING_MS;
  submitting = undefined;
  const isBusy = isHeldBack() || mutations > 0 || isAnimating || Date.now() < leavesUntil;
  const report = { isBusy, isLoading: document.readyState === "loading", dialogs };
  mutations = 0;
  dialogs = [];
  return report;
}
