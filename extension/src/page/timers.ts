/**
 * Whether the page waits for a timer. Timers are numbered in turn, so a gap in the numbers of ours shows that it has
 * set one. Firefox runs a hidden tab's timers once a second, so that a debounced answer looks like silence.
 */

const TIMER_MS = 400;
const STARTING_MS = 4000;
const STARTING_TICKS = 3;

let ownCount = 0;
let lastSeen: number | undefined;
let awaitsTimers = false;
let startingState: "unknown" | "waiting" | "over" = "unknown";

/** All of our timers in a page must be set by this. */
export function ownTimer(work: () => void, milliseconds = 0): number {
  ownCount++;
  return setTimeout(work, milliseconds);
}

/** How many the page has set so far. */
export function pageTimers(): number {
  const probe = ownTimer(() => undefined);
  clearTimeout(probe);
  return probe - ownCount;
}

export const isThrottled = () => BROWSER === "firefox" && document.hidden;

export function watchTimers(): void {
  if (isThrottled()) lastSeen = pageTimers();
}

/** One of our timers fires no sooner than those that the page has just set. */
export function isHeldBack(): boolean {
  if (!isThrottled() || lastSeen === undefined) return false;
  const count = pageTimers();
  if (count > lastSeen && !awaitsTimers) {
    awaitsTimers = true;
    ownTimer(() => (awaitsTimers = false), TIMER_MS);
  }
  lastSeen = count;
  return awaitsTimers;
}

/** A page that has just loaded may wait for a timer or two before it adds its handlers, as jQuery does. */
export function hasStarted(): boolean {
  const waitWhileBusy = (known: number, ticks: number) => {
    const count = pageTimers();
    startingState = count > known && ticks > 0 ? "waiting" : "over";
    if (startingState === "waiting") ownTimer(() => waitWhileBusy(count, ticks - 1));
  };
  if (startingState === "unknown")
    waitWhileBusy(0, isThrottled() && performance.now() < STARTING_MS ? STARTING_TICKS : 0);
  return startingState === "over";
}
