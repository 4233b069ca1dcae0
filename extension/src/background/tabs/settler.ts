/** Waits for what an action set off to end. */
import type { Frame } from "./frame";
import type { Page } from "./page";
import { sleep } from "./tabs";
import type { Traffic } from "./traffic";

const POLL_MS = 16;
// Firefox takes longer to tell of a request.
const QUIET_MS = BROWSER === "firefox" ? 120 : 40;
// Long enough for one turn of a hidden Firefox tab's timers.
const MAX_RESTLESS_MS = BROWSER === "firefox" ? 1500 : 1000;
const MAX_REQUEST_MS = 4000;
const MAX_NAVIGATION_MS = 15_000;

export class PageSettler {
  /** How long the page may take to begin its answer. Suggestions, for one, are held back while a person types. */
  reactionMs = 0;
  readonly seen: Traffic;

  constructor(private readonly page: Page) {
    this.seen = page.tab.traffic.record();
  }

  /** `frame` is where the action took place. */
  async settle(frame: Frame): Promise<void> {
    const { seen } = this;
    const began = Date.now();
    let restlessSince = began;
    seen.lastActivity = began;
    for (;;) {
      await sleep(POLL_MS, this.page.signal);
      const frames = frame.id ? [this.page.top, frame] : [this.page.top];
      const reports = seen.isNavigating
        ? []
        : await Promise.all(frames.map((one) => one.call("activity").catch(() => undefined)));
      for (const [kind, text] of reports.flatMap((report) => report?.dialogs ?? []))
        this.page.tab.noteDialog(kind, text);
      if (reports.some((report) => report?.isBusy)) seen.lastActivity = Date.now();
      const [now, isLoading] = [Date.now(), seen.isNavigating || reports[0]?.isLoading];
      if (isLoading ? now < began + MAX_NAVIGATION_MS : seen.requests.size && now < began + MAX_REQUEST_MS) {
        restlessSince = seen.lastActivity = now;
      } else if (
        now > restlessSince + MAX_RESTLESS_MS ||
        (now >= seen.lastActivity + QUIET_MS && now >= began + this.reactionMs)
      ) {
        if (isLoading || seen.requests.size) this.page.tab.note("The page is still loading.");
        return;
      }
    }
  }

  close(): void {
    const { traffic } = this.page.tab;
    if (traffic.current === this.seen) traffic.current = undefined;
  }
}
