/** Keeps the host connected, and lets the extension's own pages, and nothing else, talk to it. */

import { TabwrightError } from "../../bridge/errors";
import { Peer } from "../../bridge/peer";
import { phrase } from "../../bridge/phrases";
import { PAGE_PORT, type StatusNotice } from "../../bridge/status";
import { answer, askHost, connect, forward, hostStatus, onAnyNotification, onNotification } from "../host";
import { isOwnPage } from "../senders";
import { reloadIfReplaced } from "../upgrade";

const pages = new Set<Peer>();

chrome.runtime.onConnect.addListener((port) => {
  if (port.name !== PAGE_PORT) return;
  if (!isOwnPage(port.sender)) return port.disconnect();
  // A page saves what was typed as it closes, and its closing must not cancel that.
  const page = new Peer(port, {
    answer: (call, abort) => forward(call, call.method === "settings.update" ? undefined : abort),
  });
  const unsubscribe = hostStatus.subscribe((status) => {
    const notice: StatusNotice = { method: "host.status", status };
    page.notify(notice);
  });
  pages.add(page);
  port.onDisconnect.addListener(() => {
    unsubscribe();
    pages.delete(page);
    page.close(new TabwrightError("aborted", phrase("own_page_closed")));
  });
  connect();
});

onAnyNotification((notification) => {
  for (const page of pages) page.notify(notification);
});

chrome.windows.onFocusChanged.addListener((windowId) => {
  if (windowId !== chrome.windows.WINDOW_ID_NONE) askHost("focused", {}).catch(() => undefined);
});

onNotification("extension.placed", reloadIfReplaced);

answer("browser.echo", async ({ text }) => text);

// An open port keeps the background alive. Without one it sleeps, and these wake it to try again.
chrome.runtime.onStartup.addListener(connect);
chrome.alarms.onAlarm.addListener(connect);
void chrome.alarms.create("reconnect", { periodInMinutes: 0.5 });
connect();
