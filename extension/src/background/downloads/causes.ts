/** Which downloads a tool caused. A browser names no tab for one, so it is traced to a request or to a page's own URL. */
import { phrase } from "../../bridge/phrases";
import { MAX_COMPARED_CHARS } from "../../page/world/offers";
import { addressOf } from "../tabs/frame";
import { tabSession } from "../tabs/session";
import { listen, sleep, withoutFragment } from "../tabs/tabs";
import { type Offers, offersIn } from "./touches";

const LATE_MS = 120_000; // after the last call, unless the user has touched the page since
const REACTION_MS = 1000; // from the user's click to its download
const STARTING_MS = 1500;
const GRACE_MS = 300;
const TRACING_MS = 400; // Firefox may tell of a download before its request
const POLL_MS = 20;
const ENDED_REQUEST_MS = 5000;
const MAX_KEPT = 200;
const REQUESTS = { urls: ["<all_urls>"], types: ["main_frame", "sub_frame", "object", "other"] };

export interface Caused {
  id: number;
  /** The tab that was worked. */
  tabId: number;
  /** Where it came from. */
  url: string;
  began: number;
}

interface Watch {
  tabId: number;
  /** It, and the tabs that it opened. */
  family: Set<number>;
  frames: Set<number>;
  /** When tools acted on it. */
  spans: { from: number; to: number }[];
  /** How many downloads have been traced to it. */
  accounted: number;
}

interface Request {
  url: string;
  tabId: number;
  time: number;
  /** As opposed to one from the address bar or a bookmark. */
  isFromPage: boolean;
  endedAt?: number;
}

/** By id, until a result has reported them. */
export const caused = new Map<number, Caused>();
const watches = new Map<number, Watch>();
const tracing = new Set<Promise<unknown>>();
let requests: Request[] = [];
let listening: AbortController | undefined;
let resting: ReturnType<typeof setTimeout> | undefined;

/** What the tab downloads during `work`, or soon after and untouched, is taken to be its doing. */
export async function causingDownloads<T>(tabId: number, frameId: number, work: () => Promise<T>, from = Date.now()) {
  const watch = watches.get(tabId) ?? {
    tabId,
    family: new Set([tabId]),
    frames: new Set([0]),
    spans: [],
    accounted: 0,
  };
  const span = { from, to: Number.POSITIVE_INFINITY };
  watch.frames.add(frameId);
  watch.spans = [...watch.spans.slice(-MAX_KEPT), span];
  watches.set(tabId, watch);
  watchDownloads();
  try {
    return await work();
  } finally {
    span.to = Date.now();
  }
}

/** Gives a check for after an action: whether the browser began fewer downloads than the page asked for. */
export async function countDownloads(tabId: number): Promise<() => Promise<boolean>> {
  const session = await tabSession(tabId);
  const surplus = () => session.downloadAttempts - (watches.get(tabId)?.accounted ?? 0);
  const before = surplus();
  return async () => {
    for (const deadline = Date.now() + STARTING_MS; surplus() > before && Date.now() < deadline; ) await sleep(POLL_MS);
    await Promise.all(tracing);
    return surplus() > before;
  };
}

/** For a tab that Tabwright itself opened in place of the page. */
export function adoptTab(openerId: number, tabId: number): void {
  for (const { family } of watches.values()) if (family.has(openerId)) family.add(tabId);
}

/** Those of this tab, and of tabs that have closed. */
export async function causedIn(tabId: number): Promise<Caused[]> {
  await Promise.all(tracing);
  if (!caused.size) return [];
  const open = new Set((await chrome.tabs.query({})).map(({ id }) => id));
  return [...caused.values()].filter((one) => one.tabId === tabId || !open.has(one.tabId));
}

export const hasDownloads = async (tabId: number) => (await causedIn(tabId)).length > 0;

/** Listens until no tool has acted for a while. */
export function watchDownloads(): void {
  clearTimeout(resting);
  resting = setTimeout(rest, LATE_MS);
  if (listening) return;
  listening = new AbortController();
  const { signal } = listening;
  const began = (details: { url: string; tabId: number; initiator?: string; originUrl?: string }) => {
    const isFromPage = /^(https?|file):/.test(details.initiator ?? details.originUrl ?? "");
    if (details.tabId >= 0)
      requests.push({ url: withoutFragment(details.url), tabId: details.tabId, time: Date.now(), isFromPage });
    requests = requests.slice(-MAX_KEPT);
    return undefined;
  };
  const ended = ({ url, tabId }: { url: string; tabId: number }) => {
    for (const one of requests) if (one.url === withoutFragment(url) && one.tabId === tabId) one.endedAt ??= Date.now();
  };
  listen(chrome.webRequest.onBeforeRequest, signal, began, REQUESTS);
  listen(chrome.webRequest.onCompleted, signal, ended, REQUESTS);
  listen(chrome.webRequest.onErrorOccurred, signal, ended, REQUESTS);
  listen(chrome.webNavigation.onCreatedNavigationTarget, signal, (one) => adoptTab(one.sourceTabId, one.tabId));
  listen(chrome.downloads.onCreated, signal, (item) => {
    const traced = trace(item).finally(() => tracing.delete(traced));
    tracing.add(traced);
  });
}

function rest(): void {
  const isAwaited = ({ tabId, endedAt }: Request) => !endedAt && watches.has(tabId);
  const isWorked = ({ spans }: Watch) => spans.some(({ to }) => to > Date.now() - LATE_MS);
  const isRecent = ({ time }: Request) => time > Date.now() - 5 * LATE_MS;
  if (requests.filter(isRecent).some(isAwaited) || watches.values().some(isWorked)) {
    watchDownloads();
    return;
  }
  listening?.abort();
  listening = undefined;
  watches.clear();
  requests = [];
}

async function trace(item: chrome.downloads.DownloadItem): Promise<void> {
  if (item.byExtensionId) return;
  const began = Date.now();
  const origin = await (/^(blob|data):/.test(item.url) ? offerOf(item, began) : requestOf(item));
  if (!origin) return;
  origin.watch.accounted++;
  caused.set(item.id, { id: item.id, began, tabId: origin.watch.tabId, url: origin.url });
}

async function requestOf({ url, finalUrl }: chrome.downloads.DownloadItem) {
  const source = finalUrl || url;
  const fits = (one: Request) =>
    one.url === withoutFragment(source) && (one.endedAt ?? Date.now()) > Date.now() - ENDED_REQUEST_MS;
  for (const deadline = Date.now() + TRACING_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const request = requests.findLast(fits);
    const watch = request && ownerOf(request.tabId);
    if (!request || !watch) continue;
    requests = requests.filter((one) => one !== request);
    if (!(request.isFromPage || isDuring(watch, request.time)) || !(await isOurs(watch, request))) return undefined;
    if (request.tabId !== watch.tabId) void closeIfBlank(request.tabId);
    return { watch, url: source };
  }
  return undefined;
}

const ownerOf = (tabId: number) => watches.get(tabId) ?? watches.values().find(({ family }) => family.has(tabId));

async function offerOf({ url }: chrome.downloads.DownloadItem, time: number) {
  const recent = [...watches.values()].filter((one) => isLate(one, time) || isDuring(one, time));
  const isMaker = (offers?: Offers) => offers?.urls.includes(url.slice(0, MAX_COMPARED_CHARS));
  for (const watch of recent) {
    const maker = (await offersIn(watch.tabId, watch.frames)).find(isMaker);
    if (!maker) continue;
    const source = url.startsWith("blob:http") ? url : addressOf(maker.frame);
    return (await isOurs(watch, { tabId: watch.tabId, time })) ? { watch, url: source } : undefined;
  }
  // A new frame or pop-up has made it before our script came. That is known where no other tab is of its origin.
  const origin = URL.parse(url)?.origin;
  const makers = (await chrome.tabs.query({})).filter((tab) => URL.parse(tab.url ?? "")?.origin === origin);
  const isOwn = ({ family }: Watch, { id = -1 }: chrome.tabs.Tab) => family.has(id);
  const latestFirst = recent.toSorted((one, other) => lastSpan(other, time).from - lastSpan(one, time).from);
  const watch = latestFirst.find((one) => isDuring(one, time) && makers.some((tab) => isOwn(one, tab)));
  if (!watch || !url.startsWith("blob:http")) return undefined;
  if (makers.every((tab) => isOwn(watch, tab))) {
    return (await isOurs(watch, { tabId: watch.tabId, time })) ? { watch, url } : undefined;
  }
  (await tabSession(watch.tabId)).notes.trouble(phrase("download_maybe_foreign"));
  return undefined;
}

const isDuring = ({ spans }: Watch, time: number) =>
  spans.some(({ from, to }) => time >= from && time <= to + GRACE_MS);

const lastSpan = ({ spans }: Watch, time: number) => spans.findLast(({ from }) => from <= time) ?? { from: 0, to: 0 };

const isLate = (watch: Watch, time: number) => time < lastSpan(watch, time).to + LATE_MS;

/** Whether the user has kept off the worked tab, and off the one that asked for the download, since the last call. */
async function isOurs(watch: Watch, { tabId, time }: { tabId: number; time: number }): Promise<boolean> {
  if (!isLate(watch, time)) return false;
  const span = lastSpan(watch, time);
  const since = Math.min(span.from, time - REACTION_MS);
  const isTouched = (offers?: Offers) => offers?.touches.some((touch) => touch >= since && touch <= time + GRACE_MS);
  const own = await offersIn(watch.tabId, watch.frames);
  if (isDuring(watch, time)) {
    if (!own.some(isTouched)) return true;
    watch.accounted++;
    (await tabSession(watch.tabId)).notes.trouble(phrase("download_users_own"));
    return false;
  }
  const all = [...own, ...(tabId === watch.tabId ? [] : await offersIn(tabId, [0]))];
  return own[0] !== undefined && !all.some((offers) => isTouched(offers) || (offers?.usedBefore ?? 0) > span.to);
}

export async function closeIfBlank(tabId: number): Promise<boolean> {
  const tab = await chrome.tabs.get(tabId).catch(() => undefined);
  if (tab?.url && tab.url !== "about:blank") return false;
  await chrome.tabs.remove(tabId).catch(() => undefined);
  return true;
}
