/** Loading a page in a tab. */
import { TabwrightError } from "../../bridge/errors";
import type { BrowserCalls } from "../../protocol";
import { isBlocked } from "./blocking";
import { ACCEPT } from "./dialogs";
import { EARLY_SCRIPTS, tabSession } from "./session";
import { addressOf, listen, sleep, tabById } from "./tabs";

const POLL_MS = 15;
const WAKE_MS = 15_000;
// A later navigation took this one's place, or it turned out to be a download.
export const INTERRUPTED = /ERR_ABORTED|NS_BINDING_ABORTED|2152398850|2153578528/;

export async function open(call: BrowserCalls["tabs.open"]["call"], signal: AbortSignal): Promise<chrome.tabs.Tab> {
  const stop = new AbortController();
  const events: { tabId: number; url: string; error?: string }[] = [];
  const note = (details: (typeof events)[number] & { frameId: number }) =>
    details.frameId === 0 && events.push(details);
  listen(chrome.webNavigation.onCommitted, stop.signal, note);
  listen(chrome.webNavigation.onErrorOccurred, stop.signal, note);
  listen(chrome.webNavigation.onReferenceFragmentUpdated, stop.signal, note);
  try {
    if (call.wait_secs) await runEarlyScripts(call.url, stop.signal);
    const tabId = await begin(call, signal);
    const deadline = Date.now() + call.wait_secs * 1000;
    let interruptedAt = Number.POSITIVE_INFINITY;
    for (;;) {
      const own = events.filter(
        (event) => event.tabId === tabId && (event.url !== "about:blank" || event.url === call.url),
      );
      const tab = await tabById(tabId);
      const failed = own.find(({ error }) => error && !INTERRUPTED.test(error));
      if (failed) await fail(call, tabId, failed);
      const hasArrived = own.some(({ error }) => !error) || (call.url === addressOf(tab) && call.url === "about:blank");
      if (hasArrived && tab.status === "complete") return tab;
      if (own.length && !hasArrived) interruptedAt = Math.min(interruptedAt, Date.now());
      if (Date.now() > interruptedAt + 500 && tab.status === "complete") {
        throw new TabwrightError("unavailable", `${call.url} is a download or an empty answer, not a page.`);
      }
      if (Date.now() >= deadline) return { ...tab, url: hasArrived ? tab.url : call.url, status: "loading" };
      await sleep(POLL_MS, signal);
    }
  } finally {
    stop.abort();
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

async function begin(
  { url, tab_id, active, window_id, blocked }: BrowserCalls["tabs.open"]["call"],
  signal: AbortSignal,
): Promise<number> {
  if (window_id !== null && !(await chrome.windows.getAll()).some(({ id }) => id === window_id)) {
    throw new TabwrightError("not_found", `There is no window ${window_id}.`);
  }
  signal.throwIfAborted();
  // The block list must be in place before the first request.
  const create = () =>
    chrome.tabs.create({ url: blocked.length ? "about:blank" : url, active, windowId: window_id ?? undefined });
  const { id = -1 } = await (tab_id === null ? create() : tabById(tab_id));
  const session = await tabSession(id);
  await session.begin(blocked).catch(async (error) => {
    if (tab_id === null) await chrome.tabs.remove(id);
    throw error;
  });
  if (tab_id !== null) {
    session.devtools.policy = { ...ACCEPT };
    await session.devtools.attach();
  }
  signal.throwIfAborted();
  if (tab_id !== null || blocked.length) await chrome.tabs.update(id, active ? { url, active } : { url });
  return id;
}

async function fail(call: BrowserCalls["tabs.open"]["call"], tabId: number, failed: { url: string; error?: string }) {
  if (call.tab_id === null) await chrome.tabs.remove(tabId);
  if (isBlocked(failed.url, call.blocked) || /BLOCKED_BY_CLIENT|2147500036/.test(failed.error ?? "")) {
    throw new TabwrightError(
      "denied",
      `${call.url} leads to a site in \`[permissions] block_sites\`, or one that an extension blocks.`,
    );
  }
  throw new TabwrightError("unavailable", `${call.url} failed to load (${failed.error}). Check the address.`);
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
