/** Recording what the user does. There is one recording at a time, which lasts until it is saved or thrown away. */
import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import { RECORDING_PORT } from "../../page/recording/messages";
import { errorText } from "../../ui/phrase-text";
import { answer, askHost } from "../host";
import { Recording } from "../recording/session";
import { isBlocked } from "../tabs/blocking";
import { addressOf, asTab, tabMeant } from "../tabs/tabs";
import { menuIsReady } from "./entrances";

const WHILE_RECORDING = ["check", "keep", "table"] as const;
const contexts = ["page", "selection", "link", "frame"] as ["page", "selection", "link", "frame"];

let current: Recording | undefined;

answer("recording.begin", async ({ tab_id, blocked, amendment, is_watch }) => {
  const tab = await tabMeant(tab_id);
  if (current) throw new TabwrightError("busy", phrase("already_recording"));
  if (isBlocked(addressOf(tab), blocked)) throw new TabwrightError("denied", phrase("that_site_blocked"));
  const recording = new Recording(blocked, amendment, is_watch);
  show(recording);
  await recording.begin(tab);
  await chrome.tabs.update(tab.id, { active: true });
  return asTab(tab);
});

answer("recording.read", async ({ is_whole }) => (await current?.read(is_whole)) ?? null);

answer("recording.point", async ({ purpose }) => current?.point(purpose) ?? null);

answer("recording.end", async ({ forgets }) => {
  const recording = current;
  await recording?.end(!forgets);
  if (current === recording) show(forgets ? undefined : recording);
  return null;
});

chrome.runtime.onConnect.addListener((port) => {
  if (port.name === RECORDING_PORT && !current?.accept(port)) port.disconnect();
});

void menuIsReady.then(() => {
  chrome.contextMenus.create({ id: "watch", contexts, title: chrome.i18n.getMessage("point_watch") });
  for (const id of WHILE_RECORDING)
    chrome.contextMenus.create({ id, contexts, title: chrome.i18n.getMessage(`point_${id}`), visible: false });
  show(current);
});

chrome.contextMenus.onClicked.addListener(async ({ menuItemId, frameId = 0 }, tab) => {
  const purpose = [...WHILE_RECORDING, "watch" as const].find((id) => id === menuItemId);
  if (!purpose || tab?.id === undefined) return;
  try {
    if (purpose === "watch") await askHost("routines.record", { tab_id: tab.id, is_watch: true });
    await current?.pointAtMenu(purpose, tab.id, frameId);
  } catch (error) {
    const iconUrl = chrome.runtime.getURL("icons/icon-128.png");
    void chrome.notifications.create("chat:", {
      type: "basic",
      iconUrl,
      title: "Tabwright",
      message: errorText(error),
    });
  }
});

/** The panels learn of it by the session's storage, also when a terminal or the menu has begun it. */
function show(recording: Recording | undefined): void {
  current = recording;
  void chrome.storage.session.set({ isRecording: recording !== undefined });
  const visible = (id: string) => (id === "watch" ? !recording : recording?.isOn === true);
  for (const id of [...WHILE_RECORDING, "watch"])
    chrome.contextMenus.update(id, { visible: visible(id) }).catch(() => undefined);
}
