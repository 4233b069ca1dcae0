/** A tab's requests, navigations, new tabs and downloads, as the browser tells of them. */
import { listen, withoutFragment } from "./tabs";

const AWAITED_REQUESTS = ["xmlhttprequest", "script", "stylesheet", "sub_frame", "other"];

/** Of one action. */
export class Traffic {
  readonly newTabs = new Set<number>();
  /** The addresses of those under way, by their ids. */
  readonly requests = new Map<string, string>();
  /** Where the tab was sent. */
  readonly destinations = new Set<string>();
  isNavigating = false;
  hasTravelled = false;
  hasDownload = false;
  hasPosted = false;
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
    listen(
      requests.onBeforeRequest,
      signal,
      ({ requestId, url, method }) => {
        this.current?.requests.set(requestId, url);
        if (this.current && method !== "GET") this.current.hasPosted = true;
        return undefined;
      },
      filter,
    );
    const pages = { ...filter, types: ["main_frame"] };
    listen(
      requests.onBeforeRequest,
      signal,
      ({ url }) => void this.current?.destinations.add(withoutFragment(url)),
      pages,
    );
    const ended = ({ requestId }: { requestId: string }) => this.current?.requests.delete(requestId) && change({});
    listen(requests.onCompleted, signal, ended, filter);
    listen(requests.onErrorOccurred, signal, ended, filter);

    const inTop = (changes: () => Partial<Traffic>) => (details: { tabId: number; frameId: number }) => {
      if (details.tabId === this.tabId && !details.frameId) change(changes());
    };
    const arrival = { isNavigating: false, hasTravelled: true };
    const left = inTop(() => ({ isNavigating: true }));
    const committed = inTop(() => ({ ...arrival, requests: new Map() }));
    const arrived = inTop(() => arrival);
    listen(navigation.onBeforeNavigate, signal, left);
    listen(navigation.onCommitted, signal, committed);
    listen(navigation.onErrorOccurred, signal, arrived);
    listen(navigation.onHistoryStateUpdated, signal, arrived);
    listen(navigation.onReferenceFragmentUpdated, signal, arrived);
    listen(navigation.onCreatedNavigationTarget, signal, ({ sourceTabId, tabId }) => {
      if (sourceTabId === this.tabId) this.current?.newTabs.add(tabId);
    });
    listen(chrome.downloads.onCreated, signal, ({ url, finalUrl }) => this.noteDownload([url, finalUrl || url]));
  }

  /** A request that becomes a download has no end of its own. A browser names no tab, so it is known by its address. */
  private noteDownload(addresses: string[]): void {
    const traffic = this.current;
    if (!traffic) return;
    const urls = addresses.map(withoutFragment);
    for (const [id, url] of traffic.requests) if (urls.includes(withoutFragment(url))) traffic.requests.delete(id);
    if (urls.some((url) => traffic.destinations.has(url) || !/^https?:/.test(url))) traffic.isNavigating = false;
    Object.assign(traffic, { hasDownload: true, lastActivity: Date.now() });
  }
}
