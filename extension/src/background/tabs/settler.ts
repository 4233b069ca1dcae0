/** Waits for what an action set off to end. */
import { waitsForUser } from "./challenges";
import { addressOf, Frame } from "./frame";
import type { Page } from "./page";
import { sleep } from "./tabs";
import type { Traffic } from "./traffic";

const POLL_MS = 16;
// Firefox takes longer to tell of a request.
const QUIET_MS = BROWSER === "firefox" ? 120 : 40;
// Long enough for one turn of a hidden Firefox tab's timers.
const MAX_RESTLESS_MS = BROWSER === "firefox" ? 1500 : 1000;
export const SUGGESTION_MS = 400;
const PAUSE_MS = 5;
const LATE_ANSWER_MS = 600;
const MAX_REQUEST_MS = 4000;
const MAX_NAVIGATION_MS = 15_000;

export class PageSettler {
  /** How long the page may take to begin its answer. Suggestions, for one, are held back while a person types. */
  reactionMs = 0;
  isStillLoading = false;
  readonly seen: Traffic;

  /** `frame` is where the action takes place. */
  constructor(
    private readonly page: Page,
    private readonly frameId: number,
  ) {
    this.seen = page.tab.traffic.record();
  }

  async settle(): Promise<void> {
    const { seen } = this;
    const began = Date.now();
    let restlessSince = began;
    seen.lastActivity = began;
    for (;;) {
      await sleep(POLL_MS, this.page.signal);
      if (waitsForUser(this.page.tab.id)) return;
      const reports = await this.poll();
      if (reports.some((report) => report?.isBusy)) seen.lastActivity = Date.now();
      const [now, isLoading] = [Date.now(), seen.isNavigating || reports[0]?.isLoading];
      if (isLoading ? now < began + MAX_NAVIGATION_MS : seen.requests.size && now < began + MAX_REQUEST_MS) {
        restlessSince = seen.lastActivity = now;
      } else if (
        now > restlessSince + MAX_RESTLESS_MS ||
        (now >= seen.lastActivity + QUIET_MS && now >= began + this.reactionMs)
      ) {
        this.isStillLoading = Boolean(isLoading || seen.requests.size);
        this.reactionMs = 0;
        return;
      }
    }
  }

  /** Whether a page that has been silent so far answers late, as after a timer or on a busy machine. */
  async answersLate(): Promise<boolean> {
    const { seen } = this;
    const quietSince = seen.lastActivity;
    for (const deadline = Date.now() + LATE_ANSWER_MS; Date.now() < deadline; ) {
      await sleep(POLL_MS, this.page.signal);
      const isBusy = (await this.poll()).some((report) => !report || report.isBusy);
      if (isBusy || seen.lastActivity > quietSince || seen.requests.size || !this.page.tab.notes.isEmpty) return true;
    }
    return false;
  }

  /** Lets the page run what it has queued, and draw. */
  async pause(): Promise<void> {
    await sleep(PAUSE_MS, this.page.signal);
    await this.poll();
  }

  private async poll() {
    if (this.seen.isNavigating) return [];
    const frames = [...new Set([0, this.frameId])].map((id) => new Frame(this.page.tab, id));
    return Promise.all(
      frames.map(async (frame) => {
        const report = await frame.call("activity").catch(() => undefined);
        for (const field of report?.refusals ?? []) this.page.tab.notes.addInvalidField(field, addressOf(frame));
        return report;
      }),
    );
  }

  close(): void {
    const { traffic } = this.page.tab;
    if (traffic.current === this.seen) traffic.current = undefined;
  }
}
