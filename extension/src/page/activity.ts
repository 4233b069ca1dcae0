/** What the page does in answer to an action. */

import { ancestry } from "./dom";
import { TOUCH_ANIMATION } from "./reach";
import { takeRefusals } from "./refusals";
import { isHeldBack, isThrottled, ownTimer, watchTimers } from "./timers";
import { askWorld } from "./world/channel";

const WATCH_MS = 10_000;
const START_MS = 5000;
const BRIEF_MS = 1000;
const LEAVING_MS = 1000;

let mutations = 0;
let stopping: number | undefined;
let awaitsFrames = false;
const watched = new Set<Document | ShadowRoot>();
let leavesUntil = 0;
let submitting: Event | undefined;
const observer = new MutationObserver(() => mutations++);

// On a busy machine, the browser tells of a navigation well after the page has begun it.
window.navigation?.addEventListener("navigate", ({ destination, downloadRequest }) => {
  if (!destination.sameDocument && downloadRequest === null) leavesUntil = Date.now() + LEAVING_MS;
});

// A form is sent in a later task, which a tab in the background may put off.
addEventListener("submit", (event) => (submitting = event), true);

export function watch(near?: Element): void {
  for (const root of new Set([document, ...ancestry(near ?? null).map((one) => one.getRootNode())])) {
    watched.add(root as Document | ShadowRoot);
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  }
  clearTimeout(stopping);
  stopping = ownTimer(() => {
    observer.disconnect();
    watched.clear();
  }, WATCH_MS);
  watchTimers();
}

/** Firefox draws no frames in a hidden tab, so a menu that fades in would stay unseen, and a grid empty. */
export function catchUp(): void {
  if (!isThrottled()) return;
  askWorld("runFrames", window);
  for (const root of new Set([document, ...watched])) {
    for (const animation of root.getAnimations().filter(isBriefAnimation)) animation.finish();
  }
}

/** What a page draws on scrolling comes a frame or two later, which takes long in a tab that is not in front. */
export function awaitFrames(): void {
  awaitsFrames = !document.hidden;
  requestAnimationFrame(() => requestAnimationFrame(() => (awaitsFrames = false)));
}

const isBriefAnimation = ({ id, playState, playbackRate, effect }: Animation) =>
  id !== TOUCH_ANIMATION &&
  playState === "running" &&
  playbackRate !== 0 &&
  Number(effect?.getComputedTiming().endTime) < BRIEF_MS;

/** Since the last call. */
export function activity() {
  const isAnimating = awaitsFrames || document.getAnimations().some(isBriefAnimation);
  if (submitting && !submitting.defaultPrevented) leavesUntil = Date.now() + LEAVING_MS;
  submitting = undefined;
  // Widgets are often made on `load`, which a page may also never reach.
  const isStarting = document.readyState === "interactive" && performance.now() < START_MS;
  const isBusy = isStarting || isHeldBack() || mutations > 0 || isAnimating || Date.now() < leavesUntil;
  const report = { isBusy, isLoading: document.readyState === "loading", refusals: takeRefusals() };
  mutations = 0;
  return report;
}
