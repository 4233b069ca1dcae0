/** How long to wait for a page that doesn't answer. It may be frozen, at work on our call, still loading, or stuck. */
import { AT_WORK } from "../../page/at-work";
import type { TabSession } from "./session";
import { sleep, tabById } from "./tabs";

const THAW_AFTER_MS = 1500;
const SILENT_MS = 12_000;
const LOADING_MS = 60_000;
const WORKING_MS = 110_000;
const POLL_MS = 500;

/** By tab, since when its page has been at work on a call, and how long the last such call took. */
const work = new Map<number, { since?: number; took: number }>();

chrome.runtime.onMessage.addListener((message, { tab }) => {
  if (message === AT_WORK && tab?.id !== undefined)
    work.set(tab.id, { since: Date.now(), took: work.get(tab.id)?.took ?? 0 });
});
chrome.tabs.onRemoved.addListener((id) => work.delete(id));
chrome.webNavigation.onCommitted.addListener(({ tabId, frameId }) => frameId || work.delete(tabId));

/** Undefined if the page has given no sign of progress for too long. */
export async function patientlyAwaited<T>(tab: TabSession, reply: Promise<T>): Promise<T | undefined> {
  const done = new AbortController();
  try {
    return await Promise.race([reply, silence(tab, done.signal)]);
  } finally {
    done.abort();
    const { since, took = 0 } = work.get(tab.id) ?? {};
    if (since) work.set(tab.id, { took: Math.max(took, Date.now() - since) });
  }
}

async function silence(tab: TabSession, done: AbortSignal): Promise<undefined> {
  let began = Date.now();
  await sleep(THAW_AFTER_MS, done);
  // Not every browser says which tabs it has frozen.
  if (!work.get(tab.id)?.since && !(await tabById(tab.id)).active) await thaw(tab);
  for (;;) {
    await sleep(POLL_MS, done);
    // The page stands still for as long as the user thinks about its question.
    if (tab.devtools.heldQuestion) began = Date.now();
    const { since, took = 0 } = work.get(tab.id) ?? {};
    // A page that took long to read takes long to draw, too.
    const limit = since ? WORKING_MS : SILENT_MS + 2 * took;
    const waited = Date.now() - began;
    if (waited > limit && (waited > LOADING_MS || (await tabById(tab.id)).status !== "loading")) return undefined;
  }
}

/** Chromium freezes a tab that has long been in the background. It keeps its page, but runs no script. */
export async function thaw({ devtools }: TabSession): Promise<void> {
  if (await devtools.attach()) devtools.send("Page.setWebLifecycleState", { state: "active" }).catch(() => undefined);
}
