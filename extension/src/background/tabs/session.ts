/** What the background keeps of a tab that tools have worked on. */

import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import type { PageReply } from "../../page/page.entry";
import type { Dialog } from "../../page/world/dialogs";
import type { Control } from "../../protocol";
import { blockInTab } from "./blocking";
import { Devtools } from "./devtools";
import type { Holding } from "./hold-line";
import { TabLog } from "./log";
import { TabNotes } from "./notes";
import { listen } from "./tabs";
import { TrafficWatch } from "./traffic";

const IDLE_MS = 10_000;
export const EARLY_SCRIPTS = ["world.js", "early.js"];
const UNKNOWN_RULES = "?"; // after a failed change, so that the next call tries again
const WORKED_BADGE = "●";

export interface Reading {
  lines: string[];
  links: string[];
  listing: Control[];
  isPdf: boolean;
  hasCopied: boolean;
  document: string;
}

export class TabSession {
  /** What was last reported of the page, against which `changes` are told. */
  baseline: { reading: Reading; sites: string } | undefined;
  readonly notes = new TabNotes();
  /** Which frame gave out the stamps from each number on. */
  readonly stampRanges: { from: number; frameId: number }[] = [];
  /** The parent of each frame that a read showed, and its element's handle there. */
  readonly frameOwners = new Map<number, { frameId: number; position: number }>();
  /** How often its pages have asked for a download by a link. */
  downloadAttempts = 0;
  /** Of the action under way, if the host judges its presses. */
  holder: Holding | undefined;
  /** The address that a tool last sent it to. */
  requestedUrl = "about:blank";
  readonly devtools: Devtools;
  readonly traffic: TrafficWatch;
  readonly log: TabLog;
  private queue: Promise<unknown> = Promise.resolve();
  private idle: ReturnType<typeof setTimeout> | undefined;
  private marked: AbortController | undefined;
  private rules = { blocked: "", installed: Promise.resolve() as Promise<unknown> };
  private lifting: ReturnType<typeof setTimeout> | undefined;
  private calls = 0;
  private readonly loans = new Set<AbortController>();
  /** What the page logged while the user had it is still in the page. */
  private hasUsersMessages = false;

  constructor(
    readonly id: number,
    public nextStamp: number,
  ) {
    this.devtools = new Devtools(id, (dialog, url) => this.noteDialog(dialog, url));
    this.log = new TabLog(id);
    this.traffic = new TrafficWatch(id);
  }

  /** Calls on one tab run one after another, whoever makes them. One that is stopped holds up no other. */
  inTurn<T>(blocked: string[], signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const stopped = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    const turn = this.queue.then(async () => {
      signal.throwIfAborted();
      this.calls++;
      try {
        await this.begin(blocked);
        signal.throwIfAborted();
        return await Promise.race([work(), stopped]);
      } finally {
        if (!--this.calls) this.devtools.endCalls();
        this.restSoon();
      }
    });
    stopped.catch(() => undefined);
    this.queue = turn.catch(() => undefined);
    return turn;
  }

  /** For a call that waits for the user. Calls that come meanwhile go first. */
  async lettingOthersIn<T>(waiting: Promise<T>): Promise<T> {
    const own = this.queue;
    this.queue = Promise.resolve();
    try {
      return await waiting;
    } finally {
      const others = this.queue;
      this.queue = Promise.all([own, others]);
      await others;
    }
  }

  /** Marks the tab as being worked, until it has been left alone for a while. */
  async begin(blocked: string[]): Promise<void> {
    this.requireNotLent();
    this.marked ??= this.mark();
    this.log.start();
    this.restSoon();
    await this.devtools.beginCall();
    await this.block(blocked).catch((error: Error) => {
      throw new TabwrightError("unavailable", phrase("block_rules_refused", { cause: error.message }));
    });
  }

  get isLent(): boolean {
    return this.loans.size > 0;
  }

  requireNotLent(): void {
    if (this.isLent) throw new TabwrightError("busy", phrase("tab_is_users", { tab: this.id }));
  }

  /** Until the loan is aborted, nothing in the tab is read, logged or answered, for any caller. */
  lend(): AbortController {
    const loan = new AbortController();
    this.loans.add(loan);
    loan.signal.addEventListener("abort", () => this.loans.delete(loan));
    this.hasUsersMessages = true;
    this.log.stop();
    this.rest();
    return loan;
  }

  /** What the page at this address has said. */
  heard(url: string, { dialogs, messages, secrets, downloadAttempts }: PageReply): void {
    this.downloadAttempts += downloadAttempts;
    for (const dialog of dialogs) if (!this.holder?.keeps(dialog, url)) this.noteDialog(dialog, url);
    this.log.mask(secrets);
    if (!this.hasUsersMessages) this.log.addMessages(url, messages);
    this.hasUsersMessages = false;
  }

  private noteDialog(dialog: Dialog, url: string): void {
    if (dialog.outcome === "answered") this.devtools.policy.answer = null;
    this.notes.addDialog(dialog, url);
  }

  gaveStamps(frameId: number, nextStamp: number): void {
    if (nextStamp <= this.nextStamp) return;
    if (this.stampRanges.at(-1)?.frameId !== frameId) this.stampRanges.push({ from: this.nextStamp, frameId });
    this.nextStamp = nextStamp;
    void chrome.storage.session.set({ [`stamps-${this.id}`]: nextStamp });
  }

  rest(): void {
    clearTimeout(this.idle);
    this.marked?.abort();
    this.marked = undefined;
    this.badge(null);
    this.traffic.stop();
    this.log.forgetSecrets();
    void this.devtools.detach();
    void this.liftRules();
  }

  /** Not during a load that a tool began, however slow, since that may yet be redirected. */
  private async liftRules(): Promise<void> {
    if (!this.rules.blocked) return;
    const tab = await chrome.tabs.get(this.id).catch(() => undefined);
    clearTimeout(this.lifting);
    if (this.marked) return;
    if (tab?.status === "loading") this.lifting = setTimeout(() => this.liftRules(), IDLE_MS);
    else await this.block([]).catch(() => undefined);
  }

  private restSoon(): void {
    clearTimeout(this.idle);
    this.idle = setTimeout(() => this.calls || this.rest(), IDLE_MS);
  }

  private block(blocked: string[]): Promise<unknown> {
    if (blocked.join() === this.rules.blocked) return this.rules.installed;
    const rules = { blocked: blocked.join(), installed: blockInTab(this.id, blocked) };
    rules.installed.catch(() => {
      rules.blocked = UNKNOWN_RULES;
    });
    this.rules = rules;
    return rules.installed;
  }

  private mark(): AbortController {
    const marked = new AbortController();
    this.badge(WORKED_BADGE);
    // A browser clears a tab's badge with each new page.
    listen(chrome.tabs.onUpdated, marked.signal, (id, change) => {
      if (id === this.id && (change.status || change.url)) this.badge(WORKED_BADGE);
    });
    // So that the next page's first dialogs and messages are heard.
    listen(chrome.webNavigation.onCommitted, marked.signal, ({ tabId, frameId }) => {
      if (tabId !== this.id || frameId) return;
      const early = { target: { tabId }, world: "MAIN", injectImmediately: true, files: EARLY_SCRIPTS } as const;
      chrome.scripting.executeScript(early).catch(() => undefined);
    });
    return marked;
  }

  private badge(text: string | null): void {
    chrome.action.setBadgeText({ tabId: this.id, text: text as string }).catch(() => undefined);
  }
}

const sessions = new Map<number, Promise<TabSession>>();

export function tabSession(id: number): Promise<TabSession> {
  const key = `stamps-${id}`;
  // The count outlasts the background, so that a number is never given out twice.
  const tab =
    sessions.get(id) ?? chrome.storage.session.get(key).then((kept) => new TabSession(id, Number(kept[key] ?? 1)));
  sessions.set(id, tab);
  return tab;
}

chrome.tabs.onRemoved.addListener(async (id) => {
  const tab = sessions.get(id);
  sessions.delete(id);
  if (!tab) return;
  (await tab).rest();
  (await tab).log.stop();
  await chrome.storage.session.remove(`stamps-${id}`);
});
