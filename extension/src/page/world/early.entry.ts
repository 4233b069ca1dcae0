/** Runs after `world.js`, at the start of a page that a tool loads. */
import { askWorld } from "./channel";
import { wrap } from "./wrapping";

const LISTENED = Symbol.for("tabwright.listened");

if (!(LISTENED in window)) {
  // No script can ask later which elements have a click listener.
  const listened = new WeakSet<EventTarget>();
  Object.defineProperty(window, LISTENED, { value: listened, configurable: true });
  wrap(EventTarget.prototype, "addEventListener", (proceed, [type], target) => {
    if (target instanceof Element && /^(click|dblclick|mousedown|pointerdown)$/.test(type)) listened.add(target);
    return proceed();
  });
  askWorld("watchOffers", window);
  askWorld("answerDialogs", window, { accept: false, answer: null });
}
