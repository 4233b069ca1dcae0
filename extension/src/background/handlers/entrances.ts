/** The ways into the chat: the toolbar button, the context menu, the badge and notifications. */
import { phraseText } from "../../ui/phrase-text";
import { hostStatus, onNotification } from "../host";

interface Sidebar {
  sidebarAction: { toggle(): Promise<void>; open(): Promise<void> };
}

const CONTEXTS = ["selection", "link", "page"] as const;
const CHAT = "chat:";

let waitingIds: string[] = [];

if (BROWSER === "firefox")
  chrome.action.onClicked.addListener(() => (chrome as unknown as Sidebar).sidebarAction.toggle());
else void chrome.sidePanel.setPanelBehavior({ openPanelOnActionClick: true });
void chrome.action.setBadgeBackgroundColor({ color: "#4f46e5" });

/** Other items can be added once this has resolved. */
export const menuIsReady = chrome.contextMenus.removeAll().then(() => {
  for (const id of CONTEXTS)
    chrome.contextMenus.create({ id, contexts: [id], title: chrome.i18n.getMessage(`askAbout_${id}`) });
});

chrome.contextMenus.onClicked.addListener(({ menuItemId, selectionText, linkUrl }, tab) => {
  // Before anything is awaited, or the click no longer counts as the user's.
  if (BROWSER === "firefox") void (chrome as unknown as Sidebar).sidebarAction.open();
  else void chrome.sidePanel.open({ windowId: tab?.windowId ?? chrome.windows.WINDOW_ID_CURRENT });
  if (!CONTEXTS.some((id) => id === menuItemId)) return;
  // A page's words are quoted, so that the sites in them don't count as named by the user.
  const quoted = selectionText?.replace(/^|(?<=[\n\v\f\r\x85\u2028\u2029])/g, "> ");
  const text = menuItemId === "selection" ? quoted : menuItemId === "link" && linkUrl;
  void chrome.storage.session.set({ quote: text ? `${text}\n\n` : "" });
});

onNotification("chat.waiting", async ({ conversations }) => {
  const fresh = conversations.filter(({ id }) => !waitingIds.includes(id));
  showWaiting(conversations.map(({ id }) => id));
  const panels = await chrome.runtime.getContexts({});
  const hasPanel = panels.some(({ documentUrl }) => documentUrl?.includes("/panel.html"));
  for (const { id, title, handed_tab } of fresh) {
    // A scheduled run hands over a tab in the background, which nobody would see.
    const tab = handed_tab === null ? undefined : await chrome.tabs.get(handed_tab).catch(() => undefined);
    if (tab?.active === false) notify(id, title, chrome.i18n.getMessage("waitingInTab"));
    else if (!hasPanel) notify(id, title, chrome.i18n.getMessage("waitingForYou"));
  }
});

onNotification("routines.ended", ({ name, run }) => {
  const changes = run.changes.map((change) => `${change.old || "–"} → ${change.new || "–"}`).join("\n");
  const result = chrome.i18n.getMessage(changes ? "run_changed" : `run_${run.result}`);
  notify(
    run.conversation,
    `${name}: ${result}`,
    changes || `${run.phrase ? phraseText(run.phrase) : run.message} ${run.said}`.trim(),
  );
});

hostStatus.subscribe(({ state }) => state === "connected" || showWaiting([]));

chrome.notifications.onClicked.addListener((id) => {
  // A routine that could not start has no conversation.
  const where = id === CHAT ? "#routines" : `?chat=${id.slice(CHAT.length)}`;
  void chrome.tabs.create({ url: chrome.runtime.getURL("panel.html") + where });
});

function showWaiting(ids: string[]): void {
  for (const id of waitingIds) if (!ids.includes(id)) void chrome.notifications.clear(CHAT + id);
  waitingIds = ids;
  void chrome.action.setBadgeText({ text: ids.length ? "?" : "" });
}

function notify(conversation: string, title: string, message: string): void {
  const iconUrl = chrome.runtime.getURL("icons/icon-128.png");
  void chrome.notifications.create(CHAT + conversation, { type: "basic", iconUrl, title, message });
}
