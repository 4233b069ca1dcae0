import { signal } from "@preact/signals";
import { currentView } from "../registry";

/** The name of the routine whose page is on show. */
export const opened = signal<string | undefined>(undefined);

export function openRoutine(name: string): void {
  opened.value = name;
  currentView.value = "routines";
}
