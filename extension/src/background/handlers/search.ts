/** The browser's two ways to a results page, for an engine that turns the host away. */
import { TabwrightError } from "../../bridge/errors";
import { answer } from "../host";
import { isBlocked } from "../tabs/blocking";
import { readInTab } from "../tabs/search-tab";

answer("search.get", async ({ url, blocked }, signal) => {
  refuseBlocked(url, blocked);
  const response = await fetch(url, { credentials: "omit", referrerPolicy: "no-referrer", signal }).catch(() => {
    throw new TabwrightError("unavailable", "The browser could not reach it either.");
  });
  refuseBlocked(response.url, blocked);
  return { status: response.status, text: await response.text(), location: response.redirected ? response.url : "" };
});

answer("search.tab", ({ url, results, blocked }, signal) => {
  refuseBlocked(url, blocked);
  return readInTab(url, results, blocked, signal);
});

function refuseBlocked(url: string, blocked: string[]): void {
  if (!/^https?:/i.test(url)) throw new TabwrightError("invalid_config", "its base_url is not an http(s) URL");
  if (isBlocked(url, blocked)) throw new TabwrightError("denied", "its site is in `[permissions] block_sites`");
}
