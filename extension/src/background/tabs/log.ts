/** A tab's console messages and requests, from the first call on it until it closes. */
import { clean, finish } from "../../page/notation";
import type { Message } from "../../page/world/console";
import type { BrowserCalls, Log } from "../../protocol";
import { withoutCredentials } from "./credentials";
import { keywordsOf, type RequestBody } from "./keywords";
import { listen } from "./tabs";

const MAX_ENTRIES = 1000;
const MAX_URL_CHARS = 2000;
const MAX_SHOWN_CHARS = 500;
const MAX_HOPS = 10;
const LOGIN_PATH = /\b(log[-_]?(in|on)|sign[-_]?in|sso|authorize|sessions?\/new)\b/i;

type Kind = BrowserCalls["page.log"]["call"]["kind"];
type Entry = Log["entries"][number];

interface Kept {
  /** The page or frame that it came from. */
  source: string;
  entry: Entry;
  requestId?: string;
  time?: number;
  endedAt?: number;
  isLedToLogin?: boolean;
  keywords?: Record<string, string>;
}

interface RequestDetails {
  requestId: string;
  url: string;
  method: string;
  type: string;
  initiator?: string;
  documentUrl?: string;
  statusCode?: number;
  error?: string;
  requestBody?: RequestBody;
}

const isLogin = (url: string) => LOGIN_PATH.test(URL.parse(url)?.pathname ?? "");

export class TabLog {
  private readonly kept: Record<Kind, Kept[]> = { console: [], network: [] };
  private readonly dropped = { console: 0, network: 0 };
  private readonly secrets = new Set<string>();
  private listening: AbortController | undefined;

  constructor(
    private readonly tabId: number,
    private readonly maxEntries = MAX_ENTRIES,
  ) {}

  start(): void {
    if (this.listening) return;
    this.listening = new AbortController();
    const { onBeforeRequest, onBeforeRedirect, onCompleted, onErrorOccurred } = chrome.webRequest;
    const [signal, filter] = [
      this.listening.signal,
      { urls: ["http://*/*", "https://*/*", "ws://*/*", "wss://*/*"], tabId: this.tabId },
    ];
    const update = (details: RequestDetails) => void this.update(details);
    listen(onBeforeRequest, signal, update, filter, ["requestBody"]);
    listen(onBeforeRedirect, signal, update, filter);
    listen(onCompleted, signal, update, filter);
    listen(onErrorOccurred, signal, update, filter);
  }

  stop(): void {
    this.listening?.abort();
    this.listening = undefined;
  }

  /** A page that sends a password is often gone before its log is read. They are kept while the tab is worked. */
  mask(secrets: string[]): void {
    const fresh = secrets.filter((secret) => !this.secrets.has(secret));
    for (const secret of fresh) this.secrets.add(secret);
    for (const { entry } of fresh.length ? this.kept.network : []) entry.url = this.masked(String(entry.url));
  }

  forgetSecrets(): void {
    this.secrets.clear();
  }

  addMessages(source: string, messages: Message[]): void {
    for (const { level, text } of messages) this.keep("console", { source, entry: { level, text: this.masked(text) } });
  }

  /** `masked` takes out what the page's password and card fields hold. */
  async read(
    kind: Kind,
    mayRead: (url: string) => boolean,
    masked: (texts: string[]) => Promise<string[]>,
  ): Promise<Log> {
    const field = kind === "console" ? "text" : "url";
    const entries = this.kept[kind].filter(({ source }) => mayRead(source)).map(({ entry }) => entry);
    const texts = await masked(entries.map((entry) => String(entry[field])));
    const shown = (text = "") => finish(clean(withoutCredentials(text))).slice(0, MAX_SHOWN_CHARS);
    return {
      entries: entries.map((entry, index) => ({ ...entry, [field]: shown(texts[index]) })),
      dropped: this.dropped[kind],
    };
  }

  /** The latest pages that the tab asked for and was sent away from, as when a login comes first. */
  redirectedPages(): string[] {
    const pages = this.kept.network.map(({ entry }) => entry).filter(({ type }) => type === "main_frame");
    const isRedirected = ({ method, status }: Entry) => method === "GET" && /^30[12378]$/.test(String(status));
    return pages
      .slice(-MAX_HOPS)
      .filter(isRedirected)
      .map(({ url }) => String(url));
  }

  requestsSince(time: number, mayRead: (url: string) => boolean): Kept[] {
    return this.kept.network.filter((one) => (one.time ?? 0) >= time && mayRead(one.source));
  }

  /** Where a request was redirected to is hidden from the page that made it, so only a navigation shows each hop. */
  private update(details: RequestDetails): void {
    const { requestId, url, method, type, initiator, documentUrl, statusCode, error, requestBody } = details;
    const isNavigation = type === "main_frame";
    const id = isNavigation ? `${requestId} ${method} ${url}` : requestId;
    const known = this.kept.network.findLast((one) => one.requestId === id);
    if (known && !isNavigation) known.isLedToLogin = isLogin(url) && !isLogin(String(known.entry.url));
    if (known) known.endedAt = Date.now();
    let entry = known?.entry;
    if (!entry) {
      entry = { method, url: this.masked(url).slice(0, MAX_URL_CHARS), type, status: "pending" };
      this.keep("network", {
        source: isNavigation ? url : (documentUrl ?? initiator ?? ""),
        entry,
        requestId: id,
        time: Date.now(),
        keywords: method === "GET" ? undefined : keywordsOf(url, requestBody, this.secrets),
      });
    }
    if (statusCode) entry.status = statusCode;
    else if (error) Object.assign(entry, { status: "failed", error });
  }

  private masked(text: string): string {
    return this.secrets.values().reduce((rest, secret) => rest.replaceAll(secret, "…"), text);
  }

  private keep(kind: Kind, one: Kept): void {
    if (this.kept[kind].push(one) <= this.maxEntries) return;
    this.kept[kind].shift();
    this.dropped[kind]++;
  }
}
