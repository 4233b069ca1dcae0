/** config.toml as this page last saw it. It is read again when the page gets focus, or another page saves. */
import { computed, signal } from "@preact/signals";
import { askHost, hostStatus } from "../bridge/client";
import type { SettingsView } from "../protocol";

const saves = new BroadcastChannel("settings");

export const settingsView = signal<SettingsView | undefined>(undefined);

/** Undefined until they are loaded, and while the file is broken. */
export const settings = computed(() => settingsView.value?.settings ?? undefined);

export function settingAt(path: string): unknown {
  return path.split(".").reduce<unknown>((table, key) => (table as Record<string, unknown>)?.[key], settings.value);
}

/** By dotted key. Null brings a default back. Throws the host's message if a value is wrong. */
export async function saveSettings(changes: Record<string, unknown>): Promise<void> {
  settingsView.value = await askHost("settings.update", { changes });
  saves.postMessage(null);
}

export async function reloadSettings(): Promise<void> {
  if (hostStatus.value.state !== "connected") return;
  // If the host goes away meanwhile, `hostStatus` says so.
  const view = await askHost("settings.read", {}).catch(() => settingsView.value);
  if (JSON.stringify(view) !== JSON.stringify(settingsView.value)) settingsView.value = view;
}

hostStatus.subscribe(reloadSettings);
saves.addEventListener("message", reloadSettings);
addEventListener("focus", reloadSettings);
