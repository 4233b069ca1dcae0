/** Watches what an action sets off, and waits for it to end. */
import type { Frame } from "./frame";
import type { Page } from "./page";
import { listen, sleep } from "./tabs";

const POLL_MS = 16;
// Firefox takes longer to tell of a request.
const QUIET_MS = BROWSER === "firefox" ? 120 : 40;
// Long enough for one turn of a hidden Firefox tab's timers.
const MAX_RESTLESS_MS = BROWSER === "firefox" ? 1500 : 1000;
const MAX_REQUEST_MS = 4000;
const MAX_NAVIGATION_MS = 15_000;
const AWAITED_REQUESTS = ["xmlhttprequest", "script", "stylesheet", "sub_frame"];

export class Aftermath {
  readonly newTabs = new Set<number>();
  /** How long the page may take to begin its answer. Suggestions, for one, are held back while a person types. */
  reactionMs = 0;
  hasTravelled = false;
  private readonly stop = new AbortController();
  private readonly requests = new Set<string>();
  private isNavigating = false;
  private lastActivity = 0;

  constructor(private readonly page: Page) {
    const { id } = page.tab;
    const { webRequest: requests, webNavigation: navigation } = chrome;
    const { signal } = this.stop;
    const filter = { urls: ["<all_urls>"], tabId: id, types: AWAITED_REQUESTS };
    listen(requests.onBeforeRequest, signal, ({ requestId }) => void this.requests.add(requestId), filter);
    const ended = ({ requestId }: { requestId: string }) => this.requests.delete(requestId) && this.stir();
    listen(requests.onCompleted, signal, ended, filter);
    listen(requests.onErrorOccurred, signal, ended, filter);

    const inTop = (act: () => void) => (details: { tabId: number; frameId: number }) => {
      if (details.tabId !== id || details.frameId) return;
      act();
      this.stir();
    };
    const arrived = inTop(() => Object.assign(this, { isNavigating: false, hasTravelled: true }));
    listen(
      navigation.onBeforeNavigate,
      signal,
      inTop(() => Object.assign(this, { isNavigating: true })),
    );
    listen(
      navigation.onCommitted,
      signal,
      inTop(() => this.requests.clear()),
    );
    listen(navigation.onCommitted, signal, arrived);
    listen(navigation.onErrorOccurred, signal, arrived);
    listen(navigation.onHistoryStateUpdated, signal, arrived);
    listen(navigation.onReferenceFragmentUpdated, signal, arrived);
    listen(
      navigation.onCreatedNavigationTarget,
      signal,
      ({ sourceTabId, tabId }) => sourceTabId === id && this.newTabs.add(tabId),
    );
    listen(chrome.downloads.onCreated, signal, ({ filename, url }) => {
      const name = (filename || (url.startsWith("http") ? new URL(url).pathname : "")).split(/[/\\]/).at(-1);
      page.tab.note(`A download began: ${name || "a file"}`);
      this.isNavigating = false;
    });
  }

  /** `frame` is where the action took place. */
  async settle(frame: Frame): Promise<void> {
    const began = Date.now();
    let restlessSince = began;
    this.stir();
    for (;;) {
      await sleep(POLL_MS, this.page.signal);
      const frames = frame.id ? [this.page.top, frame] : [this.page.top];
      const reports = this.isNavigating
        ? []
        : await Promise.all(frames.map((one) => one.call("activity").catch(() => undefined)));
      for (const [kind, text] of reports.flatMap((report) => report?.dialogs ?? []))
        this.page.tab.noteDialog(kind, text);
      if (reports.some((report) => report?.isBusy)) this.stir();
      const [now, isLoading] = [Date.now(), this.isNavigating || reports[0]?.isLoading];
      if (isLoading ? now < began + MAX_NAVIGATION_MS : this.requests.size && now < began + MAX_REQUEST_MS) {
        restlessSince = this.lastActivity = now;
      } else if (
        now > restlessSince + MAX_RESTLESS_MS ||
        (now >= this.lastActivity + QUIET_MS && now >= began + this.reactionMs)
      ) {
        if (isLoading || this.requests.size) this.page.tab.note("The page is still loading.");
        return;
      }
    }
  }

  close(): void {
    this.stop.abort();
  }

  private stir(): void {
    this.lastActivity = Date.now();
  }
}
