/** Tabs as tools see them. */

import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import type { Tab } from "../../protocol";

const FRESH_MS = 50;

let last: { tab: chrome.tabs.Tab; until: number } | undefined;

export const addressOf = (tab: chrome.tabs.Tab) => tab.url || tab.pendingUrl || "about:blank";

export const withoutFragment = (url: string) => url.replace(/#.*/s, "");

export const isOwn = (tab: chrome.tabs.Tab) =>
  [tab.url, tab.pendingUrl].some((url) => url?.startsWith(chrome.runtime.getURL("")));

export function asTab(tab: chrome.tabs.Tab): Tab {
  const { id = -1, title = "", active, windowId, index, audible = false, status = "complete" } = tab;
  return { id, url: addressOf(tab), title, active, windowId, index, audible, status };
}

export async function tabById(id: number): Promise<chrome.tabs.Tab> {
  const tab = id >= 0 && id < 2 ** 31 ? await chrome.tabs.get(id).catch(() => undefined) : undefined;
  if (!tab || isOwn(tab)) throw new TabwrightError("not_found", phrase("tab_missing", { tab: id }));
  last = { tab, until: Date.now() + FRESH_MS };
  return tab;
}

/** The steps of one call follow each other at once, and each look-up is a round trip to the browser. */
export const tabJustSeen = async (id: number) =>
  last?.tab.id === id && Date.now() < last.until ? last.tab : tabById(id);

/** The tab in front or, if that is one of ours, the web tab that the user looked at last. */
export async function currentTab(windowId?: number): Promise<chrome.tabs.Tab | undefined> {
  const [front] = await chrome.tabs.query({ active: true, ...(windowId ? { windowId } : { lastFocusedWindow: true }) });
  if (front && !isOwn(front)) return front;
  const others = (await chrome.tabs.query({})).filter((tab) => !isOwn(tab) && /^(https?|file):/.test(addressOf(tab)));
  return others.sort((one, other) => (other.lastAccessed ?? 0) - (one.lastAccessed ?? 0))[0];
}

export async function tabMeant(id: number | null): Promise<chrome.tabs.Tab> {
  const tab = await (id === null ? currentTab() : tabById(id));
  if (!tab) throw new TabwrightError("not_found", phrase("no_page_open"));
  return tab;
}

export function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) =>
    setTimeout(() => (signal?.aborted ? reject(signal.reason) : resolve()), milliseconds),
  );
}

/** Listens until `stop` is aborted. */
export function listen<Listener>(
  event: { addListener(listener: Listener, ...filters: never[]): void; removeListener(listener: Listener): void },
  stop: AbortSignal,
  listener: NoInfer<Listener>,
  ...filters: unknown[]
): void {
  event.addListener(listener, ...(filters as never[]));
  stop.addEventListener("abort", () => event.removeListener(listener));
}
