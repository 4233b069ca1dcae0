/** The browser's two ways to a results page, for an engine that turns the host away. */

import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import { answer } from "../host";
import { isBlocked } from "../tabs/blocking";
import { readInTab } from "../tabs/search-tab";

answer("search.get", async ({ url, blocked }, signal) => {
  refuseBlocked(url, blocked);
  const response = await fetch(url, { credentials: "omit", referrerPolicy: "no-referrer", signal }).catch(() => {
    throw new TabwrightError("unavailable", phrase("engine_unreachable_in_browser"));
  });
  refuseBlocked(response.url, blocked);
  return { status: response.status, text: await response.text(), location: response.redirected ? response.url : "" };
});

answer("search.tab", ({ url, results, blocked }, signal) => {
  refuseBlocked(url, blocked);
  return readInTab(url, results, blocked, signal);
});

function refuseBlocked(url: string, blocked: string[]): void {
  if (!/^https?:/i.test(url)) throw new TabwrightError("invalid_config", phrase("engine_address_invalid"));
  if (isBlocked(url, blocked)) throw new TabwrightError("denied", phrase("engine_site_blocked"));
}
