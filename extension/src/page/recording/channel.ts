/** A recorded frame's line to the background, and its listeners, all of which end together. */
import type { Phrase } from "../../protocol";
import { elementAt, focused, isWithin } from "../dom";
import { type Action, type FromPage, RECORDING_PORT } from "./messages";

export const ending = new AbortController();

const prefix = crypto.getRandomValues(new Uint32Array(1))[0];
const listeners: [string, EventListener, boolean][] = [];
let port: chrome.runtime.Port | undefined;
let count = 0;

export const newId = () => `${prefix}-${++count}`;

export function connect(): chrome.runtime.Port {
  port = chrome.runtime.connect({ name: RECORDING_PORT });
  port.onDisconnect.addListener(() => ending.abort());
  ending.signal.addEventListener("abort", () => port?.disconnect());
  return port;
}

export function send(message: FromPage): void {
  if (!ending.signal.aborted) port?.postMessage(message);
}

export const warn = (warning: Phrase) => send({ kind: "warning", warning });

/** Gives its id. */
export function report(action: Omit<Action, "id" | "url">): string {
  const id = newId();
  send({ kind: "action", action: { ...action, id, url: location.href } });
  return id;
}

/** Hears the user's own events, before the page's elements do. */
export function onInput<K extends keyof WindowEventMap>(type: K, hear: (event: WindowEventMap[K]) => void): void {
  onAny(type, (event) => event.isTrusted && hear(event as WindowEventMap[K]));
}

export function onAny(type: string, hear: (event: Event) => void): void {
  listeners.push([type, hear, true]);
}

/** It is called again after `document.open`, which removes listeners. */
export function listen(): void {
  for (const [type, hear, capture] of listeners) addEventListener(type, hear, { capture, signal: ending.signal });
}

export function later(work: () => void, milliseconds = 0): number {
  return window.setTimeout(() => ending.signal.aborted || work(), milliseconds);
}

/** Also inside a closed shadow root, where an event names only the host. */
export function targetOf(event: Event): Element {
  const [first] = event.composedPath();
  const named = first instanceof Element ? first : document.documentElement;
  const inner = event instanceof MouseEvent ? elementAt(event.clientX, event.clientY) : focused();
  return inner && inner.getRootNode() !== named.getRootNode() && isWithin(inner, named) ? inner : named;
}
