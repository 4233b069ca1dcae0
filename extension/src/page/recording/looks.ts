/** What the frame shows, from which the background tells what each step changed. */
import { state, words } from "../words";
import { ending, send } from "./channel";

// A look that is this quick is taken in any case, since changes in shadow roots and by styles go unobserved.
const CHEAP_MS = 30;

let isChanged = true;
let lastCost = 0;
let lastSent = "";

export function observeChanges(hear: (records: MutationRecord[]) => void): void {
  const observer = new MutationObserver((records) => {
    isChanged = true;
    hear(records);
  });
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  ending.signal.addEventListener("abort", () => observer.disconnect());
}

/** It is never taken while the user types. */
export function look(time = Date.now()): void {
  if (!document.body || (!isChanged && lastCost > CHEAP_MS)) return;
  const began = performance.now();
  const seen = { url: location.href, lines: words(true), state: state() };
  [isChanged, lastCost] = [seen.state.is_loading, performance.now() - began];
  const text = JSON.stringify(seen);
  if (text !== lastSent) send({ kind: "look", look: { ...seen, time } });
  lastSent = text;
}
