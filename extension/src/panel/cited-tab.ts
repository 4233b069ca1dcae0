/** Bringing a citation's page to the front, at its passage. */
import { addressOf, sleep } from "../background/tabs/tabs";
import type { WithReveal } from "../page/reveal.entry";
import type { Citation } from "../protocol";

const HIGHLIGHT = "tabwright-citation";
const STYLE = `::highlight(${HIGHLIGHT}) { background-color: #ffe066; color: #000; }`;
const RETRY_MS = 250;
const LOAD_MS = 20_000;
/** A page that has just loaded may still be drawing its text. */
const DRAW_MS = 3000;

/** `closed` is a page that an extension can't look into, such as a PDF or an error page. */
export type Outcome = "shown" | "gone" | "closed";

export async function showInTab(citation: Citation): Promise<Outcome> {
  const open = await openTabFor(citation);
  const canOpen = /^(https?|file):/.test(citation.url ?? "");
  const tab = open ?? (canOpen ? await chrome.tabs.create({ url: citation.url ?? "" }) : undefined);
  if (tab?.id === undefined) return "gone";
  await chrome.tabs.update(tab.id, { active: true });
  await chrome.windows.update(tab.windowId, { focused: true });

  const deadline = Date.now() + LOAD_MS;
  let drawnAt = open?.status === "complete" && !open.discarded ? 0 : Date.now() + DRAW_MS;
  for (;;) {
    const isLoading = (await chrome.tabs.get(tab.id)).status !== "complete";
    if (isLoading) drawnAt = Date.now() + DRAW_MS;
    const outcome = await reveal(tab.id, citation.passage).catch(() => "closed" as const);
    if (outcome === "shown" || Date.now() > Math.min(drawnAt, deadline)) return outcome;
    await sleep(RETRY_MS);
  }
}

/** After a restart the same id is another tab, so an id counts only together with the address. */
async function openTabFor({ url, tab_id, title }: Citation): Promise<chrome.tabs.Tab | undefined> {
  const tabs = await chrome.tabs.query({});
  const same = url
    ? tabs.filter((tab) => withoutAnchor(addressOf(tab)) === withoutAnchor(url))
    : tabs.filter((tab) => tab.id === tab_id && tab.title === title);
  return same.find(({ id }) => id === tab_id) ?? same.find((tab) => addressOf(tab) === url) ?? same[0];
}

/** A fragment such as `#/inbox` is an application's route, and so another page. */
const withoutAnchor = (url: string) => (URL.parse(url)?.href ?? url).replace(/#[^/!]*$/, "");

async function reveal(tabId: number, passage: string): Promise<Outcome> {
  const everywhere = { target: { tabId, allFrames: true }, injectImmediately: true };
  await chrome.scripting.executeScript({ ...everywhere, files: ["reveal.js"] });
  const frames = await chrome.scripting.executeScript({
    ...everywhere,
    func: (text: string) => (globalThis as WithReveal).tabwrightReveal?.find(text) ?? 0,
    args: [passage],
  });
  const [best] = frames.sort((one, other) => (other.result ?? 0) - (one.result ?? 0) || one.frameId - other.frameId);
  if (!best?.result) return "gone";
  const target = { tabId, frameIds: [best.frameId] };
  // An injected sheet is no part of the DOM. With this origin, each browser paints inside shadow roots too.
  await chrome.scripting.insertCSS({ target, css: STYLE, origin: BROWSER === "firefox" ? "USER" : "AUTHOR" });
  await chrome.scripting.executeScript({
    target,
    injectImmediately: true,
    func: (name: string) => (globalThis as WithReveal).tabwrightReveal?.show(name),
    args: [HIGHLIGHT],
  });
  return "shown";
}
