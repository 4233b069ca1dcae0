/** Holds an action at each press, question and request to delete, until the host has judged that. */
import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import { type Dialog, isUnseen, MAX_QUESTION_CHARS } from "../../page/world/dialogs";
import type { Trigger } from "../../protocol";
import { answerInPage } from "./dialogs";
import { type Clearance, endLine, type Hold, type Holding, type Line, lineOf } from "./hold-line";
import type { Input } from "./input";
import { listen, sleep } from "./tabs";

const OVERRIDE = /^x-(http-)?method(-override)?$/i;
// Many a page posts to such an address where another would use the method.
const DELETING_PATH = /\/(\w+[-_.])?(delete|destroy|trash|purge)([-_.]\w+)?(\/\d+)?\/?$/;
const MAX_REPEATS = 3;
const PROMPT_ANSWER_MS = 150;

/** What the dialog policy of a held action begins with. */
export const HELD_DIALOGS = { approved: [], isHeld: BROWSER === "chrome" };

export class Holder implements Holding {
  allowsOneClick = false;
  private readonly line: Line;
  private readonly listening = new AbortController();
  private turn: Promise<unknown> = Promise.resolve();
  /** Questions that were answered no before the user could see them. */
  private dismissed: { dialog: Dialog; url: string }[] = [];
  private hasHeldPage = false;
  private isConfirmedInPage = false;

  constructor(
    private readonly id: string,
    private readonly input: Input,
  ) {
    this.line = lineOf(id, input.page.signal);
  }

  private get tab() {
    return this.input.page.tab;
  }

  /**
   * Performs the action and reports on it. A report that a hold has outdated is made again. If the user approves a
   * question that could not be kept open, `repeat` brings it up once more, and then those words are accepted.
   */
  async oversee<Value, Report>(
    perform: () => Promise<Value>,
    repeat: (() => Promise<Value>) | undefined,
    report: () => Promise<Report>,
  ): Promise<[Value, Report]> {
    const { page, settler } = this.input;
    const { baseline } = page;
    try {
      await this.begin();
      for (let attempt = perform, repeats = 0; ; repeats++) {
        const [performed] = await Promise.allSettled([attempt()]);
        let reported = performed.status === "fulfilled" ? await report() : undefined;
        while (reported !== undefined && (await this.hasReleasedPage())) {
          page.baseline = baseline;
          await settler.settle();
          reported = await report();
        }
        if (!repeat || repeats === MAX_REPEATS || !(await this.approvesDismissed())) {
          if (performed.status === "rejected") throw performed.reason;
          return [performed.value, reported as Report];
        }
        [page.baseline, attempt] = [baseline, repeat];
      }
    } finally {
      await this.close();
    }
  }

  /** False if the user was asked. The page may have changed meanwhile, so the press must be aimed and held again. */
  async clears(trigger: Trigger | null): Promise<boolean> {
    this.allowsOneClick = false;
    if (!trigger) return true;
    const clearance = await this.awaitAnswer(this.hold({ held: "press", trigger }));
    if (clearance === "refused") throw new TabwrightError("denied", phrase("press_refused"));
    if (clearance === "asked") {
      // What the user did in the tab meanwhile is no outcome of this action.
      this.input.settler.seen.newTabs.clear();
      return false;
    }
    this.allowsOneClick = clearance === "approved" && trigger.kind !== "other";
    const { approved } = this.tab.devtools.policy;
    if (clearance === "approved" || !approved) await this.accept(clearance === "approved" ? undefined : []);
    return true;
  }

  /** For a `confirm` that the debugger holds open. `closed` gives its answer, if it gets one in the page first. */
  async answer(dialog: Dialog, url: string, closed: Promise<boolean>): Promise<boolean | undefined> {
    this.hasHeldPage = true;
    const asking = this.hold({ held: "question", text: dialog.text.slice(0, MAX_QUESTION_CHARS), page: url });
    const first = await Promise.race([asking, closed]);
    if (typeof first === "string") return first !== "refused";
    if (first) {
      this.isConfirmedInPage = true;
      endLine(this.id);
      return true;
    }
    // The browser also closes it when the user looks at another tab.
    this.dismissed.push({ dialog, url });
    return undefined;
  }

  /** Takes a dialog that the page has answered, if the user is yet to be asked about it. */
  keeps(dialog: Dialog, url: string): boolean {
    const isKept = dialog.outcome === "dismissed" && isUnseen(this.tab.devtools.policy, dialog.kind, dialog.text);
    if (isKept) this.dismissed.push({ dialog, url });
    return isKept;
  }

  async mayLeave(method: string, url: string, headers: Record<string, string>): Promise<boolean> {
    const [, meant = method] = Object.entries(headers).find(([name]) => OVERRIDE.test(name)) ?? [];
    const [verb, address] = [meant.toUpperCase(), url.replace(/[?#].*/, "")];
    const deletes = verb === "DELETE" || (verb === "POST" && DELETING_PATH.test(new URL(url).pathname));
    if (!deletes || this.isConfirmedInPage) return true;
    this.hasHeldPage = true;
    return (await this.hold({ held: "deletion", method: verb, url: address })) !== "refused";
  }

  private async begin(): Promise<void> {
    const { tab, input } = this;
    tab.holder = tab.devtools.holder = this;
    if (input.isTrusted) return tab.devtools.interceptRequests();
    if (BROWSER === "chrome") {
      tab.devtools.policy.isHeld = false;
      return this.accept([]);
    }
    const intercept = async ({ method, url, requestHeaders = [] }: chrome.webRequest.OnBeforeSendHeadersDetails) => {
      const headers = Object.fromEntries(requestHeaders.map(({ name, value = "" }) => [name, value]));
      return { cancel: !(await this.mayLeave(method, url, headers)) };
    };
    const filter = { urls: ["<all_urls>"], tabId: tab.id, types: ["xmlhttprequest"] };
    const extras = ["blocking", "requestHeaders"];
    listen(chrome.webRequest.onBeforeSendHeaders, this.listening.signal, intercept as never, filter, extras);
  }

  /** Waits for open answers. Tells whether the page was kept waiting, after which it has more to do. */
  private async hasReleasedPage(): Promise<boolean> {
    if (this.hasHeldPage) await this.awaitAnswer(this.turn);
    const { hasHeldPage } = this;
    this.hasHeldPage = false;
    return hasHeldPage;
  }

  private async approvesDismissed(): Promise<boolean> {
    const [first] = this.dismissed;
    if (!first) return false;
    const text = first.dialog.text.slice(0, MAX_QUESTION_CHARS);
    const clearance = await this.awaitAnswer(this.hold({ held: "question", text, page: first.url }));
    if (clearance === "refused") return false;
    this.dismissed = [];
    await this.accept([...(this.tab.devtools.policy.approved ?? []), text]);
    return true;
  }

  /** Sets which questions are accepted. Undefined accepts any. */
  private async accept(approved: string[] | undefined): Promise<void> {
    const { tab, input } = this;
    tab.devtools.policy.approved = approved;
    await answerInPage(tab, tab.devtools.policy, input.frame.id);
  }

  private async close(): Promise<void> {
    const { tab } = this;
    endLine(this.id);
    await this.turn;
    // Later, so that a request which is still held is failed, and not let go with the listener.
    setTimeout(() => this.listening.abort());
    if (tab.holder === this) tab.holder = tab.devtools.holder = undefined;
    for (const { dialog, url } of this.dismissed) tab.devtools.onDialog(dialog, url);
  }

  /** An answer that doesn't come at once is the user's, and other calls needn't wait for that. */
  private async awaitAnswer<T>(answer: Promise<T>): Promise<T> {
    const { tab, input } = this;
    if (await Promise.race([answer.then(() => true), sleep(PROMPT_ANSWER_MS)])) return answer;
    const policy = { ...tab.devtools.policy };
    const answered = await tab.lettingOthersIn(answer);
    if (input.page.signal.aborted) return answered;
    tab.holder = tab.devtools.holder = this;
    [tab.devtools.policy, tab.traffic.current] = [policy, input.settler.seen];
    await answerInPage(tab, policy, input.frame.id);
    return answered;
  }

  private hold(hold: Hold): Promise<Clearance> {
    const answered = this.turn.then(() => this.line.put(hold));
    this.turn = answered;
    return answered;
  }
}
