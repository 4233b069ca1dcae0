/** A tab's requests, navigations, new tabs and downloads, as the browser tells of them. */
import { listen } from "./tabs";

const AWAITED_REQUESTS = ["xmlhttprequest", "script", "stylesheet", "sub_frame", "other"];

/** Of one action. */
export class Traffic {
  readonly newTabs = new Set<number>();
  readonly requests = new Set<string>();
  isNavigating = false;
  hasTravelled = false;
  hasDownload = false;
  lastActivity = 0;
}

/** It keeps its listeners from one action to the next, since adding them holds the browser up. */
export class TrafficWatch {
  current: Traffic | undefined;
  private listening: AbortController | undefined;

  constructor(private readonly tabId: number) {}

  record(): Traffic {
    if (!this.listening) {
      this.listening = new AbortController();
      this.listenUntil(this.listening.signal);
    }
    this.current = new Traffic();
    return this.current;
  }

  stop(): void {
    this.listening?.abort();
    this.listening = undefined;
  }

  private listenUntil(signal: AbortSignal): void {
    const { webRequest: requests, webNavigation: navigation } = chrome;
    const change = (changes: Partial<Traffic>) =>
      this.current && Object.assign(this.current, changes, { lastActivity: Date.now() });

    const filter = { urls: ["<all_urls>"], tabId: this.tabId, types: AWAITED_REQUESTS };
    listen(requests.onBeforeRequest, signal, ({ requestId }) => void this.current?.requests.add(requestId), filter);
    const ended = ({ requestId }: { requestId: string }) => this.current?.requests.delete(requestId) && change({});
    listen(requests.onCompleted, signal, ended, filter);
    listen(requests.onErrorOccurred, signal, ended, filter);

    const inTop = (changes: () => Partial<Traffic>) => (details: { tabId: number; frameId: number }) => {
      if (details.tabId === this.tabId && !details.frameId) change(changes());
    };
    const arrival = { isNavigating: false, hasTravelled: true };
    const left = inTop(() => ({ isNavigating: true }));
    const committed = inTop(() => ({ ...arrival, requests: new Set() }));
    const arrived = inTop(() => arrival);
    listen(navigation.onBeforeNavigate, signal, left);
    listen(navigation.onCommitted, signal, committed);
    listen(navigation.onErrorOccurred, signal, arrived);
    listen(navigation.onHistoryStateUpdated, signal, arrived);
    listen(navigation.onReferenceFragmentUpdated, signal, arrived);
    listen(navigation.onCreatedNavigationTarget, signal, ({ sourceTabId, tabId }) => {
      if (sourceTabId === this.tabId) this.current?.newTabs.add(tabId);
    });
    // A request that becomes a download has no end of its own.
    listen(chrome.downloads.onCreated, signal, () =>
      change({ isNavigating: false, hasDownload: true, requests: new Set() }),
    );
  }
}
