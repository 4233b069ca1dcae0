/** A results page, loaded in a background tab that is closed again whatever happens. */

import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import type { Answer } from "../../protocol";
import { blockInTab } from "./blocking";
import { INTERRUPTED } from "./loading";
import { listen, sleep } from "./tabs";

const POLL_MS = 100;
// A page without results may be a check that passes by itself, and then loads them.
const REST_MS = 3000;
const MAX_CHARS = 10_000_000;

export async function readInTab(url: string, results: string, blocked: string[], signal: AbortSignal): Promise<Answer> {
  // The block list must be in place before the first request.
  const { id = -1 } = await chrome.tabs.create({ url: "about:blank", active: false });
  const done = new AbortController();
  try {
    await blockInTab(id, blocked);
    signal.throwIfAborted();
    return await load(id, url, results, AbortSignal.any([signal, done.signal]));
  } finally {
    done.abort();
    await chrome.tabs.remove(id).catch(() => undefined);
    await blockInTab(id, []);
  }
}

async function load(id: number, url: string, results: string, signal: AbortSignal): Promise<Answer> {
  let failure: string | undefined;
  let status = 200;
  let restingSince = Date.now();
  listen(chrome.webNavigation.onErrorOccurred, signal, ({ tabId, frameId, error, url }) => {
    if (tabId === id && !frameId && url !== "about:blank" && !INTERRUPTED.test(error)) failure = error;
  });
  const noteStatus = ({ statusCode }: { statusCode: number }) => {
    status = statusCode;
    restingSince = Date.now();
  };
  listen(chrome.webRequest.onResponseStarted, signal, noteStatus, {
    urls: ["<all_urls>"],
    tabId: id,
    types: ["main_frame"],
  });
  await chrome.tabs.update(id, { url, muted: true });
  for (;;) {
    await sleep(POLL_MS, signal);
    const tab = await chrome.tabs.get(id).catch(() => {
      throw new TabwrightError("unavailable", phrase("engine_tab_closed"));
    });
    if (failure) {
      if (status >= 400) return { status, text: "", location: "" };
      throw new TabwrightError("unavailable", phrase("engine_page_failed", { cause: failure }));
    }
    const isThere = tab.url?.startsWith("http");
    if (!isThere || tab.status !== "complete") restingSince = Date.now();
    const hasRested = Date.now() > restingSince + REST_MS;
    const text = isThere ? await htmlOf(id, hasRested ? "html" : results) : undefined;
    if (text) return { status: hasRested ? status : 200, text, location: tab.url === url ? "" : (tab.url ?? "") };
    if (hasRested) throw new TabwrightError("unavailable", phrase("engine_page_closed"));
  }
}

/** Nothing until the page is parsed and holds a match, nor while one document replaces another. */
async function htmlOf(tabId: number, selector: string): Promise<string | undefined> {
  const read = (wanted: string, most: number) =>
    document.readyState !== "loading" && document.querySelector(wanted)
      ? document.documentElement.outerHTML.slice(0, most)
      : "";
  const frames = await chrome.scripting
    .executeScript({ target: { tabId }, func: read, args: [selector, MAX_CHARS], injectImmediately: true })
    .catch(() => []);
  return frames[0]?.result;
}
