/** The tabs that a run opened: in one group while it works, and closed if it only read them. */
import { offersIn } from "../downloads/touches";
import { answer } from "../host";
import { tabSession } from "../tabs/session";

const MAX_TITLE_CHARS = 30;

answer("tabs.group", async ({ tab_id, owner, title }) => {
  // Some browsers of the Chrome family have no groups.
  if (!chrome.tabGroups) return null;
  await navigator.locks.request("tab-groups", async () => {
    const { windowId } = await chrome.tabs.get(tab_id);
    const key = `group-${owner}-${windowId}`;
    const known = (await chrome.storage.session.get(key))[key] as number | undefined;
    const group = known === undefined ? undefined : await chrome.tabGroups.get(known).catch(() => undefined);
    if (group?.windowId === windowId) return void (await chrome.tabs.group({ tabIds: tab_id, groupId: group.id }));
    const id = await chrome.tabs.group({ tabIds: tab_id, createProperties: { windowId } });
    const letters = [...title];
    const shown = letters.length > MAX_TITLE_CHARS ? `${letters.slice(0, MAX_TITLE_CHARS).join("")}…` : title;
    await chrome.tabGroups.update(id, { title: shown, color: "purple" });
    await chrome.storage.session.set({ [key]: id });
  });
  return null;
});

answer("tabs.close_unused", async ({ urls }) => {
  const all = await chrome.tabs.query({});
  const asLeft = all.filter(({ id = -1, url }) => urls[id] !== undefined && urls[id] === url);
  const verdicts = await Promise.all(asLeft.map(isUsers));
  // A window's last tab would take the window with it.
  const hasOthers = ({ windowId }: chrome.tabs.Tab) =>
    all.some((tab) => tab.windowId === windowId && !asLeft.includes(tab));
  const unused = asLeft.filter((tab, at) => !verdicts[at] && hasOthers(tab));
  for (const { windowId } of unused.filter(({ active }) => active)) {
    const others = all.filter((tab) => tab.windowId === windowId && !unused.includes(tab));
    const [latest] = others.sort((first, second) => (second.lastAccessed ?? 0) - (first.lastAccessed ?? 0));
    await chrome.tabs.update(latest?.id ?? -1, { active: true });
  }
  const ids = unused.map(({ id = -1 }) => id);
  await chrome.tabs.remove(ids);
  return ids;
});

async function isUsers({ id = -1, pinned, audible }: chrome.tabs.Tab): Promise<boolean> {
  if (pinned || audible || (await tabSession(id)).isLent) return true;
  const [top] = await offersIn(id, [0]);
  return Boolean(top?.touches.length || top?.usedBefore);
}
