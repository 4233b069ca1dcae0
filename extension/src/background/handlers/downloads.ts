/** The downloads that tools caused. The host reads each from disk, and hands it back for the workspace. */

import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import type { Downloads, Phrase } from "../../protocol";
import { typeAt, writeFile } from "../../workspace/files";
import { assemble } from "../../workspace/transfer";
import { type Caused, caused, causedIn } from "../downloads/causes";
import { answer } from "../host";
import { sleep } from "../tabs/tabs";

const POLL_MS = 25;
const HELD_MS = 400;
const PROMPT_MS = 2000;
const STALLED_MS = 120_000;
const MAX_STEM_BYTES = 220;
const HARMLESS = /^(safe|accepted|allowlistedByPolicy|deepScannedSafe)$/;
const SCANNING = /scanning/i;

type Item = chrome.downloads.DownloadItem;

/** When each was first seen with all of its bytes, and yet unfinished. */
const fullSince = new WeakMap<Caused, number>();
/** When each was first seen at its present size. */
const progress = new WeakMap<Caused, { bytes: number; since: number }>();
/** Those whose place the user chose, and which therefore stay there. */
const placedByUser = new Set<number>();

answer("downloads.take", async ({ tab_id, since, wait_secs }, signal) => {
  const taken: Downloads = { arrived: [], notes: [], is_under_way: false };
  const deadline = Date.now() + wait_secs * 1000;
  for (const one of await causedIn(tab_id)) {
    let item = await itemOf(one.id);
    while (item && one.began >= since * 1000 && isUnderWay(one, item) && Date.now() < deadline) {
      await sleep(POLL_MS, signal);
      item = await itemOf(one.id);
    }
    const file = item && fileOf(one, item);
    const isStalled = item?.state === "in_progress" && hasStalled(one, item);
    // Its name stays unsaid until the host has checked its site.
    const held_size = item?.state === "in_progress" ? item.totalBytes : null;
    if (file) taken.arrived.push({ id: one.id, url: one.url, file, held_size, began: one.began / 1000 });
    else taken.notes.push(isStalled ? phrase("download_stalled") : stateOf(item));
    if (file || isStalled || item?.state !== "in_progress") caused.delete(one.id);
    else taken.is_under_way = true;
  }
  return taken;
});

answer("downloads.keep", async ({ id, upload, author }, signal) => {
  const [item, content] = [await itemOf(id), assemble(upload)];
  if (!item || (item.totalBytes > 0 && item.state !== "complete" && content.size !== item.totalBytes)) {
    throw new TabwrightError("stale", phrase("download_changed"));
  }
  const kept = await navigator.locks.request("downloads", async () =>
    writeFile(await freePath(item), content, signal, author),
  );
  if (!placedByUser.delete(id)) await removeCopy(item);
  return kept;
});

const itemOf = async (id: number): Promise<Item | undefined> => (await chrome.downloads.search({ id }))[0];

function isUnderWay(one: Caused, item: Item): boolean {
  if (!item.filename && Date.now() > one.began + PROMPT_MS) placedByUser.add(one.id);
  const awaitsUser = (!item.filename && placedByUser.has(one.id)) || isSuspect(item);
  return item.state === "in_progress" && !item.paused && !awaitsUser && !fileOf(one, item);
}

function hasStalled(one: Caused, { bytesReceived: bytes }: Item): boolean {
  const known = progress.get(one);
  if (known?.bytes !== bytes) progress.set(one, { bytes, since: Date.now() });
  return known?.bytes === bytes && Date.now() > known.since + STALLED_MS;
}

const isSuspect = ({ danger }: Item) => !HARMLESS.test(danger) && !SCANNING.test(danger);

/** Chromium holds back most files that came over plain HTTP, under another name, until the user keeps them. */
function fileOf(one: Caused, item: Item): string | undefined {
  if (item.state === "complete") return item.filename;
  const isFull = item.state === "in_progress" && item.totalBytes > 0 && item.bytesReceived === item.totalBytes;
  if (BROWSER !== "chrome" || !isFull || !item.filename || !HARMLESS.test(item.danger)) return undefined;
  if (![item.url, item.finalUrl, item.referrer, one.url].some((url) => /^(blob:)?http:/.test(url))) return undefined;
  if (!fullSince.has(one)) fullSince.set(one, Date.now());
  return Date.now() > (fullSince.get(one) ?? 0) + HELD_MS ? item.filename : undefined;
}

function stateOf(item: Item | undefined): Phrase {
  if (item?.state !== "in_progress") return phrase("download_failed", { cause: item?.error ?? "removed" });
  if (isSuspect(item)) return phrase("download_dangerous");
  if (!item.filename) return phrase("download_awaits_place");
  const bytes = item.totalBytes > 0 ? `${item.bytesReceived}/${item.totalBytes}` : item.bytesReceived;
  return phrase("download_unfinished", { bytes });
}

async function freePath({ filename }: Item): Promise<string> {
  const name = filename.replace(/.*[/\\]/s, "").replace(/\p{Cc}|\p{Cs}/gu, "") || "download";
  // The browser has numbered it against the user's own folder.
  const [, whole = name, ending = ""] = name.match(/^(.+?)(?: ?\([1-9]\d?\))?((?:\.tar)?\.\w{1,12})?$/s) ?? [];
  const stem = new TextDecoder().decode(new TextEncoder().encode(whole).slice(0, MAX_STEM_BYTES), { stream: true });
  for (let number = 1; ; number++) {
    const path = `downloads/${stem}${number > 1 ? `-${number}` : ""}${ending}`;
    if (!(await typeAt(path))) return path;
  }
}

async function removeCopy({ id, state, filename }: Item): Promise<void> {
  // Firefox opens a PDF that it has downloaded.
  const isViewer = ({ url = "" }: chrome.tabs.Tab) =>
    url.startsWith("file:") && decodeURIComponent(url).endsWith(filename.replaceAll("\\", "/"));
  const viewers = (await chrome.tabs.query({})).filter(isViewer).map((tab) => tab.id ?? -1);
  const removal = state === "complete" ? chrome.downloads.removeFile(id) : chrome.downloads.cancel(id);
  await Promise.allSettled([chrome.tabs.remove(viewers), removal.then(() => chrome.downloads.erase({ id }))]);
}
