/** config.toml as this page last saw it. It is read again when the page gets focus, or another page saves. */
import { computed, signal } from "@preact/signals";
import { askHost, hostStatus } from "../bridge/client";
import type { SettingsView } from "../protocol";

const KEY_PART = /"(?:[^"\\]|\\.)*"|[^.]+/g;

const saves = new BroadcastChannel("settings");
let lastSave: Promise<unknown> = Promise.resolve();
let savesEnded = 0;

export const settingsView = signal<SettingsView | undefined>(undefined);

/** Undefined until they are loaded, and while the file is broken. */
export const settings = computed(() => settingsView.value?.settings ?? undefined);

export function settingAt(path: string): unknown {
  const keys = (path.match(KEY_PART) ?? []).map((part) => (part.startsWith('"') ? JSON.parse(part) : part));
  return keys.reduce<unknown>((table, key) => (table as Record<string, unknown>)?.[key], settings.value);
}

/** A name of the user's, as one part of a dotted key. */
export function keyPart(name: string): string {
  return /[."]/.test(name) ? JSON.stringify(name) : name;
}

/** By dotted key. Null brings a default back. Throws the host's message if a value is wrong. */
export function saveSettings(changes: Record<string, unknown>): Promise<void> {
  return changeSettings(() => askHost("settings.update", { changes }));
}

export function changeSettings(change: () => Promise<SettingsView>): Promise<void> {
  return inTurn(async () => {
    settingsView.value = await change();
  });
}

/** Saves of settings and keys reach the host in the order in which the user made them. */
export function inTurn(save: () => Promise<void>): Promise<void> {
  const saved = lastSave.then(save).finally(() => {
    savesEnded += 1;
    saves.postMessage(null);
  });
  lastSave = saved.catch(() => undefined);
  return saved;
}

/** A click first leaves the field that was being typed in, whose save the click's own work must wait for. */
export async function whenSaved(): Promise<void> {
  await lastSave;
}

/** The reply to a read, unless a save has overtaken it. */
export async function unlessOutdated<T>(read: Promise<T>): Promise<T | undefined> {
  const before = savesEnded;
  const reply = await read;
  return savesEnded === before ? reply : undefined;
}

/** Calls `listener` when another of our pages has saved, or this one gets focus. Returns the way to stop that. */
export function onPossibleChange(listener: () => void): () => void {
  const stop = new AbortController();
  saves.addEventListener("message", listener, { signal: stop.signal });
  addEventListener("focus", listener, { signal: stop.signal });
  return () => stop.abort();
}

export async function reloadSettings(): Promise<void> {
  if (hostStatus.value.state !== "connected") return;
  // If the host goes away meanwhile, `hostStatus` says so.
  const view = await unlessOutdated(askHost("settings.read", {})).catch(() => undefined);
  if (view && JSON.stringify(view) !== JSON.stringify(settingsView.value)) settingsView.value = view;
}

hostStatus.subscribe(reloadSettings);
onPossibleChange(reloadSettings);
