/** Calling the code that `page.js` puts in one frame. */
import { TabwrightError } from "../../bridge/errors";
import type { PageApi } from "../../page/api";
import { CLICKABLE_EVENT, markClickables } from "../../page/main-world";
import type { PageCall, PageReply } from "../../page/page.entry";
import type { TabSession } from "./session";
import { sleep, tabById } from "./tabs";

const SILENT_MS = 12_000;

function inFrame(call: string): string | null {
  return (globalThis as { tabwrightPage?: (call: string) => string }).tabwrightPage?.(call) ?? null;
}

export class Frame {
  /** Those of the last reply. */
  document = "";
  url = "";
  origin = "";

  constructor(
    readonly tab: TabSession,
    readonly id: number,
    private readonly expected: Pick<PageCall, "origin" | "document"> = {},
  ) {}

  async call<M extends keyof PageApi>(method: M, ...inputs: Parameters<PageApi[M]>): Promise<ReturnType<PageApi[M]>> {
    const call: PageCall = { method, inputs, nextStamp: this.tab.nextStamp, ...this.expected };
    const reply: PageReply = JSON.parse(await this.answered(this.deliver(call)));
    this.tab.gaveStamps(this.id, reply.nextStamp);
    Object.assign(this, { document: reply.document, url: reply.url, origin: reply.origin });
    if (reply.failure) throw new TabwrightError(reply.failure.code, reply.failure.message);
    return reply.value as ReturnType<PageApi[M]>;
  }

  private async deliver(call: PageCall): Promise<string> {
    const where = { target: { tabId: this.tab.id, frameIds: [this.id] }, injectImmediately: true };
    const attempt = async () => {
      if (call.method === "read" || call.method === "find") {
        const marking = { ...where, world: "MAIN", func: markClickables } as const;
        chrome.scripting.executeScript({ ...marking, args: [CLICKABLE_EVENT] as [string] }).catch(() => undefined);
      }
      return (await chrome.scripting.executeScript({ ...where, func: inFrame, args: [JSON.stringify(call)] }))[0]
        ?.result;
    };
    let cause = "";
    try {
      const reply =
        (await attempt()) || (await chrome.scripting.executeScript({ ...where, files: ["page.js"] }).then(attempt));
      if (reply) return reply;
    } catch (error) {
      cause = (error as Error).message;
    }
    const { url = "" } = await tabById(this.tab.id);
    if (this.id || (/^https?:/.test(url) && !/error page|cannot|permission/i.test(cause))) {
      throw new TabwrightError("stale", "The page went away during this call. Read it again.");
    }
    const what = /error page/i.test(cause) ? "shows an error page" : "is a page that the browser closes to extensions";
    throw new TabwrightError("unavailable", `Tab ${this.tab.id} ${what}.`);
  }

  private async answered(reply: Promise<string>): Promise<string> {
    const silence = sleep(SILENT_MS).then(() => undefined);
    const text = await Promise.race([reply, silence]);
    if (text !== undefined) return text;
    throw new TabwrightError(
      "timeout",
      "The page doesn't answer. It is busy, or shows a dialog that the user must close.",
    );
  }
}
