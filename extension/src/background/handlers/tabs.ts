import { answer } from "../host";
import { ACCEPT } from "../tabs/dialogs";
import { open } from "../tabs/loading";
import { tabSession } from "../tabs/session";
import { asTab, isOwn, tabById, tabMeant } from "../tabs/tabs";

answer("tabs.list", async () => (await chrome.tabs.query({})).filter((tab) => !isOwn(tab)).map(asTab));

answer("tabs.get", async ({ tab_id }) => asTab(await tabMeant(tab_id)));

answer("tabs.open", open);

answer("tabs.close", async ({ tab_id }, signal) => {
  const { pinned, groupId } = await tabById(tab_id);
  const session = await tabSession(tab_id);
  session.requireNotLent();
  if (pinned || groupId >= 0) await chrome.storage.session.set({ [`closed-${tab_id}`]: { pinned, groupId } });
  // The last tab would take the browser, and so this conversation, with it.
  if ((await chrome.tabs.query({})).length === 1) await chrome.tabs.create({ url: "about:blank" });
  const { devtools } = session;
  devtools.policy = { ...ACCEPT };
  await devtools.attach();
  signal.throwIfAborted();
  await chrome.tabs.remove(tab_id);
  return null;
});

answer("tabs.reopen", async ({ tab: { id, url, index, windowId, active } }) => {
  const key = `closed-${id}`;
  const { pinned, groupId = -1 } = ((await chrome.storage.session.get(key))[key] ?? {}) as Partial<chrome.tabs.Tab>;
  const hasWindow = (await chrome.windows.getAll()).some((open) => open.id === windowId);
  const { id: newId = -1 } = await chrome.tabs.create({ url, active, pinned, ...(hasWindow && { windowId, index }) });
  if (groupId >= 0) await chrome.tabs.group({ tabIds: newId, groupId }).catch(() => undefined); // the group has gone
  return newId;
});

answer("tabs.activate", async ({ tab_id }) => {
  const { windowId } = await tabById(tab_id);
  await chrome.tabs.update(tab_id, { active: true });
  await chrome.windows.update(windowId, { focused: true });
  return asTab(await tabById(tab_id));
});
