/** One recording: the tabs that it follows, their frames' reports, and the steps that those come to. */
import { phrase } from "../../bridge/phrases";
import type { Action, FromPage, Purpose, ToPage } from "../../page/recording/messages";
import type { Amendment, PageDialog, Phrase, Recorded, ShownStep } from "../../protocol";
import { keepUpload } from "../../workspace/uploads";
import { isBlocked } from "../tabs/blocking";
import { hasOwnAddress } from "../tabs/frame";
import { allFrames, lineage } from "../tabs/frames";
import { tabSession } from "../tabs/session";
import { addressOf, isOwn, listen, sleep } from "../tabs/tabs";
import { TabHistory } from "./history";
import { watchNavigation } from "./navigation";
import { Entries, type Entry } from "./steps";

const LOOK_MS = 350;
const ANSWER_MS = 5000; // after the step, and after its last request
const SLOW_ANSWER_MS = 60_000;
const STOP_PATIENCE_MS = 10_000;
const QUIET_MS = 1500;
const REPLY_MS = 3000;
const MAX_STEPS = 500;
const BADGE = "REC";

export class Recording {
  isOn = true;
  private pointing: Purpose | null = null;
  private readonly tabs = new Map<number, TabHistory>();
  private readonly ports = new Map<chrome.runtime.Port, { hasStopped: boolean }>();
  private readonly entries = new Entries((entry) => this.hasEffect(entry));
  private readonly warnings = new Map<string, Phrase>();
  private readonly pending = new Set<Promise<unknown>>();
  private readonly listening = new AbortController();
  private readonly began = Date.now();
  private ending: Promise<void> | undefined;
  /** When a recorded tab last acted, loaded or waited for its server. */
  private lastActivity = 0;
  /** The browser's own menu, if it has been opened since the last action. */
  private menu: { click: Action | undefined } | undefined;

  constructor(
    private readonly blocked: string[],
    private readonly amendment: Amendment | null,
    private readonly isWatch: boolean,
  ) {}

  async begin(tab: chrome.tabs.Tab): Promise<void> {
    const { signal } = this.listening;
    const { onCommitted, onDOMContentLoaded, onCreatedNavigationTarget } = chrome.webNavigation;
    const lastPress = () => this.entries.all.findLast(({ edit }) => !edit?.isTyping)?.time ?? 0;
    const moved = (history: TabHistory, move: Pick<Action, "time" | "tool" | "arguments">) =>
      this.add({ ...move, id: "", url: history.url, targets: [] }, history, history.url);
    watchNavigation({ tab: (id) => this.tabs.get(id), lastPress, moved }, signal);
    for (const event of [onCommitted, onDOMContentLoaded])
      listen(event, signal, ({ tabId, frameId, url }) => void this.inject(tabId, frameId, url));
    listen(onCreatedNavigationTarget, signal, ({ sourceTabId, tabId, url }) => this.adopt(sourceTabId, tabId, url));
    listen(chrome.tabs.onRemoved, signal, (id) => Object.assign(this.tabs.get(id) ?? {}, { closedAt: Date.now() }));
    listen(chrome.tabs.onActivated, signal, ({ tabId }) => void this.warnIfUnfollowed(tabId));
    listen(chrome.downloads.onCreated, signal, (item) => this.noteDownload(item));
    const ticking = setInterval(() => this.tick(), LOOK_MS);
    signal.addEventListener("abort", () => clearInterval(ticking));

    const id = tab.id ?? -1;
    // The tools' debugger would answer the user's dialogs.
    (await tabSession(id)).rest();
    this.follow(id, addressOf(tab));
    if (this.isWatch) this.pointing = "watch";
    await this.injectAll(id);
  }

  /** Takes the port of a frame's recorder, if its tab is followed. */
  accept(port: chrome.runtime.Port): boolean {
    const { tab, frameId, url = "" } = port.sender ?? {};
    const history = this.tabs.get(tab?.id ?? -1);
    if (!history || !this.isOn || isBlocked(url, this.blocked)) return false;
    this.ports.set(port, { hasStopped: false });
    this.lastActivity = Date.now();
    port.onMessage.addListener((message: FromPage) => this.hear(message, port, history));
    port.onDisconnect.addListener(() => {
      void chrome.runtime.lastError; // a page that goes into the browser's cache closes its port with one
      this.ports.delete(port);
      history.note(port, !frameId);
    });
    // In a run that is being mended, the fields hold what the steps before have entered.
    const isFirstPage = this.tabs.size === 1 && history.visited.length === 1 && Date.now() < this.began + REPLY_MS;
    if (isFirstPage && !this.amendment && !this.isWatch) port.postMessage({ kind: "reportEarlier" } satisfies ToPage);
    if (this.pointing) port.postMessage({ kind: "point", purpose: this.pointing } satisfies ToPage);
    return true;
  }

  point(purpose: Purpose | null): void {
    this.pointing = purpose;
    this.tell({ kind: "point", purpose });
  }

  async pointAtMenu(purpose: Purpose, tabId: number, frameId: number): Promise<void> {
    if (!this.tabs.has(tabId)) this.warn(phrase("tab_not_recorded"));
    const isThere = ({ sender }: chrome.runtime.Port) => sender?.tab?.id === tabId && sender.frameId === frameId;
    // The menu may have begun the recording just now.
    while (!this.ports.keys().some(isThere) && Date.now() < this.began + REPLY_MS) await sleep(20);
    this.ports
      .keys()
      .find(isThere)
      ?.postMessage({ kind: "pointAtMenu", purpose } satisfies ToPage);
  }

  /** It waits for the answer to the last step, unless the recording is thrown away. */
  end(isPatient: boolean): Promise<void> {
    this.ending ??= this.finish(isPatient);
    return this.ending;
  }

  async read(isWhole: boolean): Promise<Recorded> {
    if (isWhole) await Promise.allSettled(this.pending);
    const steps = await Promise.all(this.answered().map((entry, at, all) => this.stepOf(entry, all[at + 1], isWhole)));
    const { isOn: is_on, pointing, amendment, isWatch: is_watch } = this;
    return { steps, is_on, pointing, amendment, is_watch, warnings: [...this.warnings.values()] };
  }

  private async finish(isPatient: boolean): Promise<void> {
    const deadline = Date.now() + (isPatient ? STOP_PATIENCE_MS : 0);
    const isUnderWay = () => {
      this.tick(); // on a busy machine, its timer may be late
      return Date.now() < Math.min(deadline, this.lastActivity + QUIET_MS);
    };
    while (isUnderWay()) await sleep(LOOK_MS);
    this.tell({ kind: "stop" });
    const isWaiting = () => this.ports.values().some(({ hasStopped }) => !hasStopped);
    for (const until = Date.now() + REPLY_MS; isWaiting() && Date.now() < until; ) await sleep(20);
    [this.isOn, this.pointing] = [false, null];
    this.listening.abort();
    for (const port of this.ports.keys()) port.disconnect();
    for (const { id, log } of this.tabs.values()) {
      log.stop();
      this.badge(id, null);
    }
  }

  private hear(message: FromPage, port: chrome.runtime.Port, history: TabHistory): void {
    const isTop = !port.sender?.frameId;
    const last = this.entries.all.findLast(({ tabId }) => tabId === history.id);
    if (message.kind === "action") this.add(message.action, history, isTop ? message.action.url : history.url);
    else if (message.kind === "look") history.note(port, isTop, message.look);
    else if (message.kind === "warning") this.warn(message.warning);
    else if (message.kind === "frames") void this.injectAll(history.id);
    else if (message.kind === "gaveUpPointing") this.point(null);
    else if (message.kind === "stopped") this.ports.set(port, { hasStopped: true });
    else if (message.kind === "menu") this.menu = message;
    else if (message.kind === "reaction") this.entries.confirm(message.id);
    else if (message.kind === "dialog" && last) this.noteDialog(last, message.dialog, message.answer);
  }

  /** A click has one answer for a prompt, and accepts all of its questions or none. */
  private noteDialog(last: Entry, dialog: PageDialog, answer: string | null): void {
    const isDismissed = dialog.outcome === "dismissed";
    const clashes = ({ kind, outcome }: PageDialog) =>
      kind !== "alert" && ((outcome === "dismissed") !== isDismissed || (kind === "prompt" && answer !== null));
    [this.lastActivity, last.watchedUntil] = [Date.now(), undefined];
    if (dialog.kind !== "alert" && last.dialogs.some(clashes)) {
      this.warn(phrase("second_answer_not_recorded", { question: dialog.text }));
      return;
    }
    last.dialogs.push(dialog);
    if (last.tool === "click" && answer !== null) last.arguments.answer = answer;
    else if (last.tool === "click" && isDismissed) last.arguments.dismiss = true;
    else if (dialog.outcome !== "accepted") this.warn(phrase("dialog_not_recorded", { question: dialog.text }));
  }

  private add(action: Action, history: TabHistory, tabUrl: string): void {
    if (action.file) {
      this.keepFile(action.id, action.file);
      return;
    }
    if (this.entries.all.length >= MAX_STEPS) {
      this.warn(phrase("recording_too_long", { limit: MAX_STEPS }));
      return;
    }
    this.entries.add(action, history.id, tabUrl);
    this.menu = undefined;
    if (!action.edit?.isTyping) this.lastActivity = Date.now();
    if (action.pointed) this.point(null);
    if (action.pointed && this.isWatch) void this.end(false);
  }

  private keepFile(id: string, { name, base64 }: NonNullable<Action["file"]>): void {
    const entry = this.entries.all.find(({ ids }) => ids.includes(id));
    const keeping = keepUpload(new File([Uint8Array.fromBase64(base64)], name)).then(
      (path) => Object.assign(entry?.arguments ?? {}, { path }),
      () => this.warn(phrase("upload_not_kept", { name })),
    );
    this.pending.add(keeping);
  }

  private tick(): void {
    const last = this.entries.all.at(-1);
    const history = this.tabs.get(last?.tabId ?? -1);
    if (!last || !history || last.watchedUntil !== undefined || last.edit?.isTyping) return;
    const isWaiting =
      history.isBetweenPages || history.requests(last.time, Number.POSITIVE_INFINITY).some(({ status }) => !status);
    if (isWaiting && Date.now() < last.time + SLOW_ANSWER_MS) this.lastActivity = Date.now();
    if (Date.now() > this.lastActivity + ANSWER_MS) last.watchedUntil = Date.now();
    else this.tell({ kind: "look" });
  }

  /** Without the clicks and keys that the page took no notice of. */
  private answered(): Entry[] {
    return this.entries.all.filter((entry, at, all) => {
      if (!entry.isTentative || this.hasEffect(entry)) return true;
      const { fresh = [], gone = [], requests = [] } = this.pageOf(entry, all[at + 1]) ?? {};
      // While the step before is still being answered, a change is that step's.
      const history = this.tabs.get(entry.tabId);
      const isEarlierAnswer = history?.wasWaiting(all[at - 1]?.time ?? entry.time, entry.time);
      return requests.length > 0 || (fresh.length + gone.length > 0 && !isEarlierAnswer);
    });
  }

  private hasEffect(entry: Entry): boolean {
    const next = this.entries.all[this.entries.all.indexOf(entry) + 1];
    const requests = this.tabs.get(entry.tabId)?.requests(entry.time, next?.time ?? Number.POSITIVE_INFINITY) ?? [];
    const hasOpened = entry.dialogs.length + entry.downloads.length + Object.keys(entry.newTabs).length > 0;
    return hasOpened || requests.some(({ method, is_page }) => is_page || method !== "GET");
  }

  private pageOf({ tabId, time, watchedUntil, dialogs }: Entry, next: Entry | undefined) {
    const alerts = dialogs.filter(({ kind }) => kind === "alert").map(({ text }) => text);
    const never = Number.POSITIVE_INFINITY;
    const history = this.tabs.get(tabId);
    const page = history?.outcome(time, next?.time ?? never, watchedUntil ?? never, alerts);
    const times = this.entries.all.map((entry) => entry.time);
    return page && history?.withoutHeartbeats(page, time, times);
  }

  private async stepOf(entry: Entry, next: Entry | undefined, isWhole: boolean): Promise<ShownStep> {
    const page = isWhole && !entry.pointed && entry.tool !== "hover" ? this.pageOf(entry, next) : undefined;
    const items = await Promise.all(entry.downloads.map((id) => chrome.downloads.search({ id })));
    const names = items.flat().map(({ filename }) => filename.replace(/.*[/\\]/s, "") || "download");
    return {
      tool: entry.tool,
      arguments: entry.arguments,
      targets: entry.targets,
      tab_id: entry.tabId,
      url: entry.tabUrl,
      frame_url: hasOwnAddress(entry.url) ? entry.url : entry.tabUrl,
      pointed: entry.pointed,
      trigger: entry.trigger,
      outcome: {
        page,
        dialogs: entry.dialogs,
        invalid_fields: page && !page.requests?.length ? entry.invalid : [],
        new_tabs: entry.newTabs,
        downloads: names.map((name) => `downloads/${name}`),
        earlier_values: entry.edit ? [entry.edit.earlier] : [],
      },
    };
  }

  private follow(id: number, url: string): TabHistory {
    const history = new TabHistory(id, url, (source) => !isBlocked(source, this.blocked));
    this.tabs.set(id, history);
    return history;
  }

  private adopt(openerId: number, id: number, url: string): void {
    const from = this.tabs.get(openerId);
    if (!from) return;
    this.follow(id, url).isOpenedByStep = true;
    if (this.menu?.click) this.add(this.menu.click, from, from.url);
    const opener = this.menu ? undefined : this.entries.all.findLast(({ tabId }) => tabId === openerId);
    if (opener) opener.newTabs[id] = url;
    void this.injectAll(id);
  }

  /** A browser names no tab for a download, so it is known by its address or by the page that made it. */
  private noteDownload({ id, url, finalUrl, byExtensionId }: chrome.downloads.DownloadItem): void {
    const last = this.entries.all.findLast(({ tool, pointed }) => !pointed && tool !== "hover");
    if (this.menu && !byExtensionId) this.warn(phrase("menu_download_not_recorded"));
    if (!last || byExtensionId || this.menu) return;
    const origins = [url, finalUrl].map((address) => URL.parse(address ?? "")?.origin);
    const isFrom = (history: TabHistory) =>
      [history.url, last.url, ...history.requests(last.time, Date.now() + 1).map((sent) => sent.url)].some((address) =>
        origins.includes(URL.parse(address)?.origin),
      );
    if (url.startsWith("data:") || this.tabs.values().some(isFrom)) last.downloads.push(id);
  }

  private async injectAll(tabId: number): Promise<void> {
    const all = await allFrames(tabId).catch(() => []);
    const isAllowed = (frameId: number) => !lineage(frameId, all).some(({ url }) => isBlocked(url, this.blocked));
    await Promise.all(all.map(({ frameId, url }) => isAllowed(frameId) && this.inject(tabId, frameId, url)));
  }

  private async inject(tabId: number, frameId: number, url: string): Promise<void> {
    const history = this.tabs.get(tabId);
    if (!history || !this.isOn) return;
    if (isBlocked(url, this.blocked) || (frameId && isBlocked(history.url, this.blocked))) {
      return frameId ? undefined : this.warn(phrase("blocked_site_not_recorded"));
    }
    if (!frameId) {
      this.badge(tabId, BADGE);
      this.lastActivity = Date.now();
    }
    const where = { target: { tabId, frameIds: [frameId] }, injectImmediately: true };
    // A sandboxed frame has no scripts of its own.
    const inWorld = chrome.scripting.executeScript({ ...where, world: "MAIN", files: ["record-world.js"] });
    const [, own] = await Promise.allSettled([
      inWorld,
      chrome.scripting.executeScript({ ...where, files: ["record.js"] }),
    ]);
    // A page that was only being replaced is followed by one that takes the recorder.
    const isStillThere = history.url === url && history.closedAt === undefined;
    if (own.status === "rejected" && !frameId && isStillThere && this.entries.all.length && url !== "about:blank")
      this.warn(phrase("page_not_recorded", { url }));
  }

  private async warnIfUnfollowed(tabId: number): Promise<void> {
    await sleep(LOOK_MS); // a tab that a step opens comes to the front before it is adopted
    const tab = await chrome.tabs.get(tabId).catch(() => undefined);
    if (this.isOn && tab?.active && !this.tabs.has(tabId) && !isOwn(tab)) this.warn(phrase("tab_not_recorded"));
  }

  private warn(warning: Phrase): void {
    this.warnings.set(JSON.stringify(warning), warning);
  }

  private tell(message: ToPage): void {
    for (const port of this.ports.keys()) port.postMessage(message);
  }

  private badge(tabId: number, text: string | null): void {
    chrome.action.setBadgeText({ tabId, text: text as string }).catch(() => undefined);
  }
}
