// biome-ignore lint/suspicious/noExplicitAny: these are the page's objects, and other libraries' private fields
export type Loose = any;

/** Puts `around` in a function's place, for good. It gets a function that makes the call as it was meant. */
export function wrap(
  owner: Loose,
  name: string,
  around: (proceed: () => Loose, inputs: Loose[], self: Loose) => unknown,
): void {
  if (typeof owner[name] !== "function") return;
  owner[name] = new Proxy(owner[name], {
    apply: (original, self, inputs) => around(() => Reflect.apply(original, self, inputs), inputs, self),
  });
}
