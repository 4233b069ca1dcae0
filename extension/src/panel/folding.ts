/** Which of a timeline's items are drawn: a long run's finished calls fold into one line. */
import { computed, signal } from "@preact/signals";
import type { Call } from "./call";

const MIN_FOLDED = 5;
/** Their cards offer the remedy. */
const NEEDS_THE_USER = ["needs_permission", "model_absent"];

/** The calls between a message and the next one, or the run's end. */
export class Steps {
  readonly isOpen = signal(false);
  private readonly calls = signal<Call[]>([]);
  readonly folded = computed(() => {
    const foldable = this.calls.value.filter(canFold);
    return new Set(foldable.length >= MIN_FOLDED ? foldable : []);
  });

  add(call: Call): void {
    this.calls.value = [...this.calls.value, call];
  }
}

/** A card that holds a sub-agent's or a script's work, or something for the user, stays in view. */
function canFold(call: Call): boolean {
  if (call.state.value === "running" || !call.needsCard) return false;
  const holdsMore = call.agent || call.innerCount.value > 0 || call.fileCount.value > 0;
  return !holdsMore && !NEEDS_THE_USER.includes(String(call.result.code));
}
