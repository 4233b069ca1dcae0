/** It is sent as source text into a page or the sandbox, so it can use nothing outside itself. */
export async function outcomeOf(run: () => Promise<unknown>): Promise<string> {
  // biome-ignore lint/suspicious/noExplicitAny: any value of any world
  type Loose = any;
  const above: unknown[] = [];
  function plain(this: unknown, _key: string, value: Loose): unknown {
    if (typeof value === "bigint" || typeof value === "symbol") return value.toString();
    if (typeof value === "function") return `[function ${value.name}]`;
    if (typeof value !== "object" || value === null) return value;
    if (value === globalThis) return "[window]";
    if (typeof value.nodeType === "number" && value.nodeName) {
      const text = (value.textContent ?? "").trim().replace(/\s+/g, " ").slice(0, 80);
      return `[${value.nodeName.toLowerCase()}${value.id ? `#${value.id}` : ""} ${JSON.stringify(text)}]`;
    }
    if (value instanceof Error) return `${value.name}: ${value.message}`;
    while (above.length && above.at(-1) !== this) above.splice(-2);
    if (above.includes(value)) return "[circular]";
    const isList = !Array.isArray(value) && typeof value[Symbol.iterator] === "function";
    const shown = value instanceof Map ? Object.fromEntries(value) : isList ? Array.from(value) : value;
    above.push(value, shown);
    return shown;
  }
  try {
    return JSON.stringify({ result: (await run()) ?? null }, plain);
  } catch (error) {
    const { name, message } = (error ?? {}) as Error;
    return JSON.stringify({ error: message ? `${name}: ${message}` : `Threw ${String(error)}` });
  }
}
