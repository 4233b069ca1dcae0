/** Loading a page in a tab. */

import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import type { BrowserCalls, Opened } from "../../protocol";
import { causedIn, causingDownloads, closeIfBlank, watchDownloads } from "../downloads/causes";
import { isBlocked } from "./blocking";
import { challengeIn, forgetChallenge, waitsForUser } from "./challenges";
import { ACCEPT } from "./dialogs";
import { EARLY_SCRIPTS, tabSession } from "./session";
import { asTab, listen, sleep, tabById } from "./tabs";

const POLL_MS = 15;
const NO_PAGE_MS = 1000;
const WAKE_MS = 15_000;
// A later navigation took this one's place, or it turned out to be a download.
export const INTERRUPTED = /ERR_ABORTED|NS_BINDING_ABORTED|2152398850|2153578528/;

type Call = BrowserCalls["tabs.open"]["call"];
type Arrival = { tabId: number; url: string; error?: string };

export async function open(call: Call, signal: AbortSignal): Promise<Opened> {
  const stop = new AbortController();
  const events: Arrival[] = [];
  const note = (details: Arrival & { frameId: number }) => details.frameId === 0 && events.push(details);
  listen(chrome.webNavigation.onCommitted, stop.signal, note);
  listen(chrome.webNavigation.onErrorOccurred, stop.signal, note);
  listen(chrome.webNavigation.onReferenceFragmentUpdated, stop.signal, note);
  try {
    watchDownloads();
    if (call.wait_secs) await runEarlyScripts(call.url, stop.signal);
    const began = Date.now();
    const first = await begin(call, signal);
    return await causingDownloads(first.id ?? -1, 0, () => arrival(call, first, events, began, signal), began);
  } finally {
    stop.abort();
  }
}

async function arrival(call: Call, first: chrome.tabs.Tab, events: Arrival[], began: number, signal: AbortSignal) {
  const tabId = first.id ?? -1;
  const deadline = began + call.wait_secs * 1000;
  let interruptedAt = Number.POSITIVE_INFINITY;
  for (; ; await sleep(POLL_MS, signal)) {
    const own = events.filter((one) => one.tabId === tabId && (one.url !== "about:blank" || one.url === call.url));
    // A browser may close a new tab whose address is a download.
    const tab = await chrome.tabs.get(tabId).catch(() => undefined);
    const downloads = await causedIn(tabId);
    const has_downloads = downloads.length > 0;
    const hasArrived = own.some(({ error }) => !error) || (call.url === "about:blank" && tab?.url === call.url);
    if (!hasArrived && downloads.some((one) => one.tabId === tabId && one.began >= began)) {
      const has_closed = !tab || (call.tab_id === null && (await closeIfBlank(tabId)));
      return { tab: { ...asTab(tab ?? first), status: "complete" }, has_downloads, has_closed };
    }
    if (!tab) throw new TabwrightError("not_found", phrase("tab_closed_while_loading", { tab: tabId }));
    const challenge = challengeIn(tabId);
    if (challenge && waitsForUser(tabId)) return { tab: asTab({ ...tab, url: challenge }), wants_sign_in: true };
    if (challenge) continue;
    const failed = own.find(({ error }) => error && !INTERRUPTED.test(error));
    if (failed) await fail(call, tabId, failed);
    if (hasArrived && tab.status === "complete") return { tab: asTab(tab), has_downloads };
    if (own.length && !hasArrived) interruptedAt = Math.min(interruptedAt, Date.now());
    if (Date.now() > interruptedAt + NO_PAGE_MS && tab.status === "complete") {
      throw new TabwrightError("unavailable", phrase("url_gave_nothing", { url: call.url }));
    }
    if (Date.now() >= deadline) {
      return { tab: asTab({ ...tab, url: hasArrived ? tab.url : call.url, status: "loading" }), has_downloads };
    }
  }
}

/** A discarded tab has no document until it loads again. */
export async function wake(tab: chrome.tabs.Tab, signal: AbortSignal): Promise<void> {
  if (tab.id === undefined || !(tab.discarded || tab.status === "unloaded")) return;
  // The tab's own status says "complete" while a placeholder still stands in for its page.
  const loaded = new AbortController();
  const note = ({ tabId, frameId, url, error }: { tabId: number; frameId: number; url: string; error?: string }) =>
    tabId === tab.id && !frameId && url !== "about:blank" && !INTERRUPTED.test(error ?? "") && loaded.abort();
  listen(chrome.webNavigation.onCompleted, loaded.signal, note);
  listen(chrome.webNavigation.onErrorOccurred, loaded.signal, note);
  try {
    await chrome.tabs.reload(tab.id);
    const deadline = Date.now() + WAKE_MS;
    while (!loaded.signal.aborted && Date.now() < deadline) await sleep(POLL_MS, signal);
  } finally {
    loaded.abort();
  }
}

async function begin({ url, tab_id, active, window_id, blocked }: Call, signal: AbortSignal): Promise<chrome.tabs.Tab> {
  if (window_id !== null && !(await chrome.windows.getAll()).some(({ id }) => id === window_id)) {
    throw new TabwrightError("not_found", phrase("window_missing", { window: window_id }));
  }
  signal.throwIfAborted();
  // The block list must be in place before the first request.
  const create = () =>
    chrome.tabs.create({ url: blocked.length ? "about:blank" : url, active, windowId: window_id ?? undefined });
  const tab = await (tab_id === null ? create() : tabById(tab_id));
  const { id = -1 } = tab;
  const session = await tabSession(id);
  await session.begin(blocked).catch(async (error) => {
    if (tab_id === null) await chrome.tabs.remove(id);
    throw error;
  });
  session.requestedUrl = url;
  if (tab_id !== null) {
    forgetChallenge(id);
    session.devtools.policy = { ...ACCEPT };
    await session.devtools.attach();
  }
  signal.throwIfAborted();
  if (tab_id !== null || blocked.length) await chrome.tabs.update(id, active ? { url, active } : { url });
  return tab;
}

async function fail(call: Call, tabId: number, failed: { url: string; error?: string }) {
  if (call.tab_id === null) await chrome.tabs.remove(tabId);
  if (isBlocked(failed.url, call.blocked) || /BLOCKED_BY_CLIENT|2147500036/.test(failed.error ?? "")) {
    throw new TabwrightError("denied", phrase("url_leads_to_blocked", { url: call.url }));
  }
  throw new TabwrightError("unavailable", phrase("url_failed_to_load", { url: call.url, cause: String(failed.error) }));
}

/** For this one load, has the page note its click listeners and messages, and answer its dialogs, from its start. */
async function runEarlyScripts(url: string, stop: AbortSignal): Promise<void> {
  const { protocol, hostname, pathname } = new URL(url);
  if (!hostname) return;
  const id = `early-${crypto.randomUUID()}`;
  const where = { matches: [`${protocol}//${hostname}${pathname}*`], persistAcrossSessions: false };
  const script = { id, js: EARLY_SCRIPTS, world: "MAIN", runAt: "document_start", ...where } as const;
  // An address that no match pattern can name only loses this hint.
  await chrome.scripting.registerContentScripts([script]).catch(() => undefined);
  stop.addEventListener("abort", () => chrome.scripting.unregisterContentScripts({ ids: [id] }).catch(() => undefined));
}
