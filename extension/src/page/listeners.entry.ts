/** Runs first in a page that `open_tab` loads. No script can ask later which elements have a click listener. */
const listened = new WeakSet<EventTarget>();
Object.defineProperty(window, Symbol.for("tabwright.listened"), { value: listened, configurable: true });

EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, {
  apply(add, target, inputs) {
    if (target instanceof Element && /^(click|dblclick|mousedown|pointerdown)$/.test(inputs[0])) listened.add(target);
    return Reflect.apply(add, target, inputs);
  },
});
