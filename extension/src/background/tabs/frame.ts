/** Calling the code that `page.js` puts in one frame. */

import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import type { PageApi } from "../../page/api";
import type { PageCall, PageReply } from "../../page/page.entry";
import { patientlyAwaited } from "./patience";
import type { TabSession } from "./session";
import { sleep, tabById } from "./tabs";

const CRASH_PROBES = 4;
const PROBE_MS = 100;

/** Any other frame, such as `about:blank`, holds what its maker wrote. */
export const hasOwnAddress = (url: string) => /^(https?|file|blob):/.test(url);

/** Where a frame's last reply came from. */
export function addressOf({ url, origin }: Frame): string {
  return hasOwnAddress(url) || !hasOwnAddress(origin) ? url : origin;
}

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
    this.tab.heard(addressOf(this), reply);
    if (reply.failure) throw new TabwrightError(reply.failure.code, reply.failure.phrase);
    return reply.value as ReturnType<PageApi[M]>;
  }

  private async deliver(call: PageCall): Promise<string> {
    const where = { target: { tabId: this.tab.id, frameIds: [this.id] }, injectImmediately: true };
    const attempt = async () =>
      (await chrome.scripting.executeScript({ ...where, func: inFrame, args: [JSON.stringify(call)] }))[0]?.result;
    const inject = () =>
      Promise.all([
        // A sandboxed frame has no scripts of its own.
        chrome.scripting.executeScript({ ...where, world: "MAIN", files: ["world.js"] }).catch(() => undefined),
        chrome.scripting.executeScript({ ...where, files: ["page.js"] }),
      ]);
    let cause = "";
    try {
      const reply = (await attempt()) || (await inject().then(attempt));
      if (reply) return reply;
    } catch (error) {
      cause = (error as Error).message;
    }
    const { url = "", title = "" } = await tabById(this.tab.id);
    const isWebPage = /^https?:/.test(url) && !/error page|cannot|permission/i.test(cause);
    // Firefox shows a crashed tab in the background as a blank one that keeps its title.
    const isBlanked =
      url === "about:blank" &&
      !/^(New Tab|about:blank|)$/.test(title) &&
      BROWSER === "firefox" &&
      this.tab.baseline !== undefined;
    if (!this.id && call.method !== "activity" && (isBlanked || (isWebPage && (await this.hasCrashed())))) {
      throw new TabwrightError("unavailable", phrase("tab_crashed", { tab: this.tab.id }));
    }
    if (this.id || isWebPage) {
      throw new TabwrightError("stale", phrase("page_went_away"));
    }
    if (/error page/i.test(cause))
      throw new TabwrightError("unavailable", phrase("tab_shows_error_page", { tab: this.tab.id }));
    throw new TabwrightError("unavailable", phrase("tab_closed_to_extensions", { tab: this.tab.id }));
  }

  /** A page that is only being replaced answers again in a moment. */
  private async hasCrashed(): Promise<boolean> {
    const probe = { target: { tabId: this.tab.id }, injectImmediately: true, func: () => true };
    for (let attempt = 0; attempt < CRASH_PROBES; attempt++) {
      const [answer] = await chrome.scripting.executeScript(probe).catch(() => []);
      if (answer?.result || (await tabById(this.tab.id)).status === "loading") return false;
      await sleep(PROBE_MS);
    }
    return true;
  }

  private async answered(reply: Promise<string>): Promise<string> {
    const text = await patientlyAwaited(this.tab, reply);
    if (text !== undefined) return text;
    throw new TabwrightError("timeout", phrase("page_silent"));
  }
}
