/** The tabs of an earlier message, for sending it again. */
import { addressOf, sleep, withoutFragment } from "../background/tabs/tabs";
import type { PageRef } from "../protocol";
import { t } from "../ui";

const LOAD_MS = 10_000;
const RETRY_MS = 100;

/** Today's ids, in the same order. A page that no tab shows any more is opened again, in the background. */
export async function idsOfSameTabs(earlier: PageRef[]): Promise<number[]> {
  const found = await sameTabs(earlier);
  return Promise.all(earlier.map((page) => found.get(page)?.id ?? openAgain(page)));
}

/** For each page, the open tab that stands for it, if any. */
export async function sameTabs(earlier: PageRef[]): Promise<Map<PageRef, chrome.tabs.Tab>> {
  const free = new Set(await chrome.tabs.query({}));
  const found = new Map<PageRef, chrome.tabs.Tab>();
  for (const isSame of SIGNS) {
    for (const page of earlier.filter((page) => !found.has(page))) {
      const tab = [...free].find((tab) => isSame(page, tab));
      if (tab && free.delete(tab)) found.set(page, tab);
    }
  }
  return found;
}

const originOf = (url: string) => (url.startsWith("http") ? URL.parse(url)?.origin : url);

/** The surest first. After a restart the same id is another tab, so an id alone is never enough. */
const SIGNS: ((page: PageRef, tab: chrome.tabs.Tab) => boolean)[] = [
  (page, tab) => tab.id === page.id && withoutFragment(addressOf(tab)) === withoutFragment(page.url),
  (page, tab) => addressOf(tab) === page.url,
  (page, tab) => tab.id === page.id && originOf(addressOf(tab)) === originOf(page.url),
  (page, tab) => withoutFragment(addressOf(tab)) === withoutFragment(page.url),
];

async function openAgain({ url, title }: PageRef): Promise<number> {
  // A browser may refuse, as Firefox does for a file's address.
  const id = (await chrome.tabs.create({ url, active: false }).catch(() => undefined))?.id;
  if (id === undefined) throw new Error(t("tabGone", { title: title || url }));
  const deadline = Date.now() + LOAD_MS;
  while (Date.now() < deadline) {
    const tab = await chrome.tabs.get(id);
    if (tab.status === "complete" && tab.url !== "about:blank") break;
    await sleep(RETRY_MS);
  }
  return id;
}
