/** The page's console messages and uncaught errors, until the extension takes them. */
import { wrap } from "./wrapping";

const MAX_MESSAGES = 500;
const MAX_CHARS = 2000;
const MAX_KEYS = 20;
const MAX_DEPTH = 2;

export interface Message {
  level: string;
  text: string;
}

let messages: Message[] = [];

export function watchConsole(): void {
  for (const level of ["debug", "log", "info", "warn", "error"]) {
    wrap(console, level, (proceed, inputs) => {
      keep(level, inputs);
      return proceed();
    });
  }
  addEventListener("error", ({ message }) => keep("error", [message]));
  addEventListener("unhandledrejection", ({ reason }) => keep("error", ["Uncaught (in promise)", reason]));
}

export function takeMessages(): Message[] {
  const taken = messages;
  messages = [];
  return taken;
}

function keep(level: string, values: unknown[]): void {
  try {
    const [first, ...rest] = values;
    const filled = (mark: string) => {
      const next = rest.length ? described(rest.shift(), 0) : mark;
      return mark === "%c" ? "" : next;
    };
    const start = typeof first === "string" ? first.replace(/%[sdifoOc]/g, filled) : described(first, 0);
    const text = [start, ...rest.map((one) => described(one, 0))].join(" ");
    if (messages.push({ level, text: text.slice(0, MAX_CHARS) }) > MAX_MESSAGES) messages.shift();
  } catch {
    // A value that can't be described must not break the page's own call.
  }
}

/** It runs no getter of the page's. */
function described(value: unknown, depth: number): string {
  if (typeof value === "string") return depth ? JSON.stringify(value) : value;
  if (typeof value === "function") return "function";
  if (typeof value !== "object" || value === null || value instanceof Error) return String(value);
  if (value instanceof Element) return `<${value.localName}>`;
  if (depth >= MAX_DEPTH) return Array.isArray(value) ? "[…]" : "{…}";
  const isList = Array.isArray(value) || ArrayBuffer.isView(value);
  const keys = isList
    ? Array.prototype.keys
        .call(value)
        .take(MAX_KEYS + 1)
        .toArray()
    : Object.keys(value);
  const parts = keys.slice(0, MAX_KEYS).map((key) => {
    const inner = described(Object.getOwnPropertyDescriptor(value, key)?.value, depth + 1);
    return isList ? inner : `${key}: ${inner}`;
  });
  if (keys.length > MAX_KEYS) parts.push("…");
  return isList ? `[${parts.join(", ")}]` : `{${parts.join(", ")}}`;
}
