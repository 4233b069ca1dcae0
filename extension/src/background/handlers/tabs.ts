import { answer } from "../host";
import { ACCEPT } from "../tabs/dialogs";
import { open } from "../tabs/loading";
import { tabSession } from "../tabs/session";
import { asTab, isOwn, tabById, tabMeant } from "../tabs/tabs";

answer("tabs.list", async () => (await chrome.tabs.query({})).filter((tab) => !isOwn(tab)).map(asTab));

answer("tabs.get", async ({ tab_id }) => asTab(await tabMeant(tab_id)));

answer("tabs.open", open);

answer("tabs.close", async ({ tab_id }, signal) => {
  await tabById(tab_id);
  // The last tab would take the browser, and so this conversation, with it.
  if ((await chrome.tabs.query({})).length === 1) await chrome.tabs.create({ url: "about:blank" });
  const { devtools } = await tabSession(tab_id);
  devtools.policy = { ...ACCEPT };
  await devtools.attach();
  signal.throwIfAborted();
  await chrome.tabs.remove(tab_id);
  return null;
});

answer("tabs.activate", async ({ tab_id }) => {
  const { windowId } = await tabById(tab_id);
  await chrome.tabs.update(tab_id, { active: true });
  await chrome.windows.update(windowId, { focused: true });
  return asTab(await tabById(tab_id));
});
