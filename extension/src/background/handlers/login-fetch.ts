/** A fetch with a tab's login. */

import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import { cappedBytes } from "../bodies";
import { answer } from "../host";
import { isBlocked } from "../tabs/blocking";
import { listen, sleep, tabById, withoutFragment } from "../tabs/tabs";

const REDIRECT_MS = 2000;

answer("page.fetch", async ({ page, url, max_bytes }, signal) => {
  const tab: chrome.tabs.Tab & { cookieStoreId?: string } = await tabById(page.tab_id);
  if (isBlocked(url, page.blocked)) throw new TabwrightError("denied", phrase("that_site_blocked"));
  if (tab.incognito || (tab.cookieStoreId ?? "firefox-default") !== "firefox-default") {
    throw new TabwrightError("unavailable", phrase("private_tab_login"));
  }
  // A fetch doesn't tell where a redirect leads, and the host must check that before it is followed.
  const [done, redirect] = [new AbortController(), Promise.withResolvers<string | undefined>()];
  const note = (details: chrome.webRequest.OnHeadersReceivedDetails) => {
    const location = details.responseHeaders?.find(({ name }) => name.toLowerCase() === "location")?.value;
    if (location && details.url === withoutFragment(url)) redirect.resolve(location);
    return undefined;
  };
  const own = { urls: ["<all_urls>"], tabId: -1, types: ["xmlhttprequest"] };
  listen(chrome.webRequest.onHeadersReceived, done.signal, note, own, ["responseHeaders"]);
  try {
    const response = await fetch(url, { credentials: "include", redirect: "manual", cache: "no-store", signal });
    if (response.type !== "opaqueredirect") {
      const body = (await cappedBytes(response, max_bytes)).toBase64();
      return { status: response.status, headers: Object.fromEntries(response.headers), location: null, body };
    }
    const location = await Promise.race([redirect.promise, sleep(REDIRECT_MS)]);
    if (!location) throw new TabwrightError("unavailable", phrase("redirect_hidden", { url }));
    return { status: 302, headers: {}, location, body: "" };
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw new TabwrightError("unavailable", phrase("browser_fetch_failed", { url }));
  } finally {
    done.abort();
  }
});
