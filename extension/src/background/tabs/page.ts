/** The page in a tab, with its frames in place. */
import { TabwrightError } from "../../bridge/errors";
import { FRAME_LINE, numberOf, STAMP } from "../../page/notation";
import type { Point } from "../../page/reach";
import type { Extras } from "../../page/render";
import type { Checked, Control, ElementDescriptor, Target } from "../../protocol";
import { isBlocked } from "./blocking";
import { Frame } from "./frame";
import { wake } from "./loading";
import { type TabSession, tabSession } from "./session";
import { sleep, tabJustSeen } from "./tabs";

const MAX_FRAMES = 50;
const PATIENCE_MS = 2000;
const RETRY_MS = 50;
const PASSING = new Set(["not_found", "hidden", "disabled", "covered"]);

export interface Reading {
  lines: string[];
  links: string[];
  listing: Control[];
  isPdf: boolean;
  document: string;
}

type FrameInfo = chrome.webNavigation.GetAllFrameResultDetails;

export async function withPage<T>(checked: Checked, signal: AbortSignal, work: (page: Page) => Promise<T>): Promise<T> {
  const browserTab = await tabJustSeen(checked.tab_id);
  const tab = await tabSession(checked.tab_id);
  return tab.inTurn(checked.blocked, signal, async () => {
    if (isBlocked(checked.url, checked.blocked)) throw new TabwrightError("denied", "That site is blocked.");
    await wake(browserTab, signal);
    return work(new Page(tab, checked, signal));
  });
}

export class Page {
  top: Frame;

  constructor(
    readonly tab: TabSession,
    readonly checked: Checked,
    readonly signal: AbortSignal,
  ) {
    const origin = /^https?:/.test(checked.url) ? new URL(checked.url).origin : undefined;
    this.top = new Frame(tab, 0, { origin });
  }

  /** After an action, which may lead anywhere. The host checks the address before it shows what was read. */
  follow(): void {
    this.top = new Frame(this.tab, 0);
  }

  frameOf(target: Target): Frame {
    return new Frame(this.tab, target.frame_id, { document: target.document });
  }

  async read(selector: string | null = null, extras: Extras = {}): Promise<Reading> {
    const budget = { frames: MAX_FRAMES };
    if (!selector) return (await this.compose(this.top, null, extras, budget)) as Reading;
    return this.inSomeFrame(selector, (frame) => this.compose(frame, selector, extras, budget));
  }

  locate(selector: string | null): Promise<Target> {
    return this.patiently(() =>
      this.inSomeFrame(selector, async (frame) => {
        const found = await frame.call("locate", selector);
        return (
          found && { ...found, frame_id: frame.id, frame_url: await this.ownerOf(frame), document: frame.document }
        );
      }),
    );
  }

  async holdsSecret(): Promise<boolean> {
    const inOthers = async () =>
      Promise.all((await this.otherFrames()).map((frame) => frame.call("holdsSecret").catch(() => false)));
    return (await Promise.all([this.top.call("holdsSecret"), inOthers()])).flat().includes(true);
  }

  async isVisible(selector: string): Promise<boolean> {
    return this.inSomeFrame(selector, async (frame) => (await frame.call("isVisible", selector)) || null).catch(
      (error) => {
        if (error.code === "not_found" || error.code === "stale") return false;
        throw error;
      },
    );
  }

  /** A selector for the one element that fits. */
  find(descriptor: ElementDescriptor): Promise<string> {
    return this.patiently(async () => {
      const all = await this.top.call("find", descriptor);
      for (const frame of await this.otherFrames()) all.push(...(await frame.call("find", descriptor).catch(() => [])));
      const [only, another] = all.length > 1 ? all.filter(({ isInContext }) => isInContext) : all;
      if (only && !another) return only.selector;
      const what = `${descriptor.role} "${descriptor.name}"`;
      throw new TabwrightError(
        "not_found",
        all.length ? `The page has several of ${what}.` : `The page has no ${what}.`,
      );
    });
  }

  /** Tries again for a moment, while the cause is one that often passes. */
  async patiently<T>(attempt: () => Promise<T>): Promise<T> {
    for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(RETRY_MS, this.signal)) {
      try {
        return await attempt();
      } catch (error) {
        if (!PASSING.has((error as TabwrightError).code) || Date.now() > deadline) throw error;
      }
    }
  }

  /** The same point in the top frame's viewport. Undefined for a frame that no read shows. */
  async inTop(frameId: number, point: Point, mustBeUncovered: boolean): Promise<Point | undefined> {
    if (!frameId) return point;
    await this.read();
    let [id, outer] = [frameId, point];
    while (id) {
      const owner = this.tab.frameOwners.get(id);
      if (!owner) return undefined;
      const parent = new Frame(this.tab, owner.frameId);
      outer = await parent.call("outOfFrame", await parent.call("frame", owner.position), outer, mustBeUncovered);
      id = owner.frameId;
    }
    return outer;
  }

  async allFrames(): Promise<FrameInfo[]> {
    return (await chrome.webNavigation.getAllFrames({ tabId: this.tab.id })) ?? [];
  }

  /** A frame without an address of its own belongs to the one that made it. */
  private async ownerOf({ id, url }: Frame): Promise<string> {
    if (!id || !url.startsWith("about:")) return url;
    const all = new Map((await this.allFrames()).map((info) => [info.frameId, info]));
    let owner = all.get(id);
    do owner = all.get(owner?.parentFrameId ?? 0);
    while (owner?.frameId && owner.url.startsWith("about:"));
    return owner?.url ?? url;
  }

  /** Without those of blocked sites, and what they hold. */
  private async otherFrames(): Promise<Frame[]> {
    const all = await this.allFrames();
    const isAllowed = (info?: FrameInfo): boolean =>
      !info ||
      (!isBlocked(info.url, this.checked.blocked) &&
        isAllowed(all.find(({ frameId }) => frameId === info.parentFrameId)));
    const allowed = all.filter((info) => info.frameId && !info.errorOccurred && isAllowed(info));
    return allowed.slice(0, MAX_FRAMES).map(({ frameId }) => new Frame(this.tab, frameId));
  }

  private async inSomeFrame<T>(selector: string | null, attempt: (frame: Frame) => Promise<T | null>): Promise<T> {
    const stamp = numberOf(selector?.match(STAMP)?.[1] ?? "");
    const owner = this.tab.stampRanges.findLast(({ from }) => from <= stamp)?.frameId;
    // The top frame is asked in any case, which checks that the tab is still where the host saw it.
    const inTop = owner ? await this.top.call("about").then(() => null) : await attempt(this.top);
    if (inTop) return inTop;
    const others = (await this.otherFrames()).filter(({ id }) => !stamp || id === owner);
    if (owner && !others.length)
      throw new TabwrightError("stale", `${selector} is gone with its frame. Read the page again.`);
    for (const frame of others) {
      const found = await attempt(frame).catch((error) => {
        if (owner || error.code === "ambiguous") throw error;
      });
      if (found && !isBlocked(frame.url, this.checked.blocked)) return found;
    }
    throw new TabwrightError(
      "not_found",
      `Nothing matches ${selector ?? "the focus"}. Read the page for its annotations.`,
    );
  }

  private async compose(
    frame: Frame,
    selector: string | null,
    extras: Extras,
    budget: { frames: number },
  ): Promise<Reading | null> {
    const own = await frame.call("read", selector, extras);
    if (!own) return null;
    const { lines, links, listing, isPdf } = own;
    const reading = { lines, links, listing, isPdf, document: frame.document };
    if (!own.frames.length) return reading;
    const inner: string[][] = [];
    for (const [position, child] of (await this.childrenOf(frame, own.frames)).entries()) {
      const part =
        child && budget.frames-- > 0 ? await this.compose(child, null, extras, budget).catch(() => null) : null;
      if (!child || !part?.lines.length || isBlocked(child.url, this.checked.blocked)) continue;
      this.tab.frameOwners.set(child.id, { frameId: frame.id, position });
      inner[position] = [
        `(Frame ${URL.parse(child.url)?.host ?? ""})`.replace(" )", ")"),
        ...part.lines,
        "(End of frame)",
      ];
      reading.links = reading.links.concat(part.links);
      reading.listing = reading.listing.concat(part.listing);
    }
    const placeholder = new RegExp(`${FRAME_LINE}(\\d+)`);
    reading.lines = own.lines.flatMap((line) =>
      line.includes(FRAME_LINE)
        ? line.split(placeholder).flatMap((piece, at) => (at % 2 ? (inner[Number(piece)] ?? []) : piece || []))
        : line,
    );
    return reading;
  }

  /** No browser call names an element's frame, so they are paired by their place in `window.frames`, or by address. */
  private async childrenOf(parent: Frame, shown: { index: number; url: string }[]): Promise<(Frame | undefined)[]> {
    const isChild = ({ parentFrameId, url, errorOccurred }: FrameInfo) =>
      parentFrameId === parent.id && !errorOccurred && !isBlocked(url, this.checked.blocked);
    const children = await Promise.all(
      (await this.allFrames()).filter(isChild).map(async ({ frameId }) => {
        const frame = new Frame(this.tab, frameId);
        const about = await Promise.race([frame.call("about").catch(() => undefined), sleep(PATIENCE_MS)]);
        return about ? [{ frame, ...about }] : [];
      }),
    );
    const free = children.flat();
    return shown.map(({ index, url }) => {
      const fitting = free.filter((child) => child.index === index);
      const child = fitting.find((one) => one.url === url) ?? fitting[0];
      if (child) free.splice(free.indexOf(child), 1);
      return child?.frame;
    });
  }
}
