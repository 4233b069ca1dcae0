/** Choices that belong to this browser rather than to config.toml. All of our open pages follow a change. */
import { type Signal, signal } from "@preact/signals";

export function preference(name: string): Signal<string> {
  const choice = signal(localStorage.getItem(name) ?? "");
  choice.subscribe((value) => (value ? localStorage.setItem(name, value) : localStorage.removeItem(name)));
  addEventListener("storage", ({ key, newValue }) => {
    if (key === name) choice.value = newValue ?? "";
  });
  return choice;
}

/** `light`, `dark`, or empty to follow the system. */
export const theme = preference("theme");

/** A folder of `_locales`, or empty to follow the browser. */
export const language = preference("language");
