/** The page in a tab, with its frames in place. */

import { TabwrightError } from "../../bridge/errors";
import { joined, phrase } from "../../bridge/phrases";
import { chosen } from "../../page/choosing";
import { onPage } from "../../page/identity";
import { FRAME_LINE, numberOf, STAMP } from "../../page/notation";
import type { Point } from "../../page/reach";
import type { Extras } from "../../page/render";
import type { Checked, ElementDescriptor, Line, Notes, Target } from "../../protocol";
import { isBlocked } from "./blocking";
import { addressOf, Frame, hasOwnAddress } from "./frame";
import { allFrames, childrenOf, type FrameInfo, isOnSite, lineage } from "./frames";
import { wake } from "./loading";
import { thaw } from "./patience";
import { type Reading, type TabSession, tabSession } from "./session";
import { sleep, tabJustSeen } from "./tabs";

const MAX_FRAMES = 50;
const PATIENCE_MS = 2000;
const RETRY_MS = 50;
const PASSING = new Set(["not_found", "hidden", "disabled", "covered"]);

export async function withPage<T>(checked: Checked, signal: AbortSignal, work: (page: Page) => Promise<T>): Promise<T> {
  const browserTab = await tabJustSeen(checked.tab_id);
  const tab = await tabSession(checked.tab_id);
  return tab.inTurn(checked.blocked, signal, async () => {
    if (isBlocked(checked.url, checked.blocked)) throw new TabwrightError("denied", phrase("that_site_blocked"));
    await wake(browserTab, signal);
    if (browserTab.frozen) await thaw(tab);
    return work(new Page(tab, checked, signal));
  });
}

export class Page {
  top: Frame;
  /** Those whose frames may be looked into. Null allows all. */
  readonly sites: string[] | null;

  constructor(
    readonly tab: TabSession,
    readonly checked: Checked,
    readonly signal: AbortSignal,
  ) {
    const origin = /^https?:/.test(checked.url) ? new URL(checked.url).origin : undefined;
    this.top = new Frame(tab, 0, { origin });
    this.sites = checked.sites && [...checked.sites];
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

  /** What the last report showed of this page, if that was read with the same frames. */
  get baseline(): Reading | undefined {
    const { baseline } = this.tab;
    return baseline?.sites === String(this.sites) ? baseline.reading : undefined;
  }

  set baseline(reading: Reading | undefined) {
    this.tab.baseline = reading && { reading, sites: String(this.sites) };
  }

  /**
   * Opens the hidden frames that a selector is, or is a stamp in, and gives their addresses for the host to check.
   * What they hold plays no part in that, or a refusal would tell of it.
   */
  async openFramesAt(selector: string | null): Promise<string[]> {
    if (!(await this.hiddenFrames()).length) return [];
    const all = await allFrames(this.tab.id);
    const opened: string[] = [];
    const open = (frameId: number) => {
      for (const { url } of lineage(frameId, all).filter((info) => this.isHidden(info.url))) {
        opened.push(url);
        this.sites?.push(url.startsWith("file:") ? url.replace(/[?#].*/, "") : new URL(url).origin);
      }
    };
    if (selector === null) open((await this.focusedFrame()).id);
    else {
      open(this.stampOwner(selector) ?? 0);
      const matching = async (frame: Frame) => {
        const children = await childrenOf(this.tab, this.checked, frame, await frame.call("framesAt", selector));
        return children.length ? children : null;
      };
      for (const child of await this.inSomeFrame(selector, matching).catch(() => [])) open(child?.id ?? 0);
    }
    return opened;
  }

  /** Those of other sites, which are named but not looked into. */
  async hiddenFrames(): Promise<FrameInfo[]> {
    if (!this.sites) return [];
    const all = await allFrames(this.tab.id);
    const isHidden = ({ frameId }: FrameInfo) => lineage(frameId, all).some(({ url }) => this.isHidden(url));
    return all.filter((info) => !info.errorOccurred && !isBlocked(info.url, this.checked.blocked) && isHidden(info));
  }

  /** For typing, an editor's container or frame stands for the document in that frame. */
  locate(selector: string | null, forTyping: boolean): Promise<Target> {
    const inFrame = async (frame: Frame, wanted = selector): Promise<Target | null> => {
      const found = await frame.call("locate", wanted);
      if (!found) return null;
      const { has_editor_frame, ...target } = found;
      if (forTyping && has_editor_frame) {
        const [child] = await childrenOf(this.tab, this.checked, frame, await frame.call("editorFrames", found.handle));
        const inner = child && (await this.inReadable(child, () => inFrame(child, "body")));
        // Its form is in the outer document.
        if (inner) return { ...inner, form_urls: target.form_urls, near_secret: target.near_secret };
      }
      return { ...target, frame_id: frame.id, frame_url: await this.ownerOf(frame), document: frame.document };
    };
    return this.patiently(async () => {
      if (selector !== null) return this.inSomeFrame(selector, inFrame);
      const found = (await inFrame(this.top)) ?? (await this.inReadable(await this.focusedFrame(), inFrame));
      if (found) return found;
      throw new TabwrightError("not_found", phrase("nothing_focused"));
    });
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
  find(recorded: ElementDescriptor, isPatient: boolean): Promise<string> {
    const descriptor = onPage(recorded, this.checked.url);
    const attempt = async () => {
      const found = [await this.top.call("find", descriptor)];
      for (const frame of await this.otherFrames()) {
        const inFrame = await this.inReadable(frame, () => frame.call("find", descriptor)).catch(() => null);
        if (inFrame) found.push(inFrame);
      }
      return chosen(descriptor, found).selector;
    };
    return isPatient ? this.patiently(attempt) : attempt();
  }

  describe(selector: string): Promise<ElementDescriptor> {
    return this.inSomeFrame(selector, (frame) => frame.call("describe", selector));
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

  /** A frame without an address of its own belongs to the one that made it. */
  private async ownerOf({ id, url }: Frame): Promise<string> {
    if (!id || !url.startsWith("about:")) return url;
    const owner = lineage(id, await allFrames(this.tab.id)).find((info) => !info.url.startsWith("about:"));
    return owner?.url ?? this.checked.url;
  }

  private isHidden(url: string): boolean {
    if (!this.sites || !hasOwnAddress(url)) return false;
    // After a navigation, the host checks the new page, which covers its own frames.
    const ownOrigin = URL.parse(this.top.url || this.checked.url)?.origin ?? "null";
    return !isOnSite(url, ownOrigin === "null" ? this.sites : [...this.sites, ownOrigin]);
  }

  takeNotes(): Notes {
    return this.tab.notes.take((url) => this.mayRead(url));
  }

  /** What the page and its frames say. Without `readsAgain`, the last read serves if nothing has changed since. */
  async words(readsAgain: boolean): Promise<Line[]> {
    const inOthers = async () => {
      const frames = await this.otherFrames();
      const wordsIn = (frame: Frame) => this.inReadable(frame, () => frame.call("words", readsAgain)).catch(() => null);
      return (await Promise.all(frames.map(wordsIn))).flatMap((lines) => lines ?? []);
    };
    return (
      await Promise.all([this.top.call("words", readsAgain), this.tab.frameOwners.size ? inOthers() : []])
    ).flat();
  }

  mayRead(url: string): boolean {
    return !isBlocked(url, this.checked.blocked) && !this.isHidden(url);
  }

  /** Without those that may not be read, and what they hold. */
  private async otherFrames(): Promise<Frame[]> {
    const all = await allFrames(this.tab.id);
    const isAllowed = ({ frameId }: FrameInfo) => lineage(frameId, all).every(({ url }) => this.mayRead(url));
    const allowed = all.filter((info) => info.frameId && !info.errorOccurred && isAllowed(info));
    return allowed.slice(0, MAX_FRAMES).map(({ frameId }) => new Frame(this.tab, frameId));
  }

  /** A frame may go to another site at any moment, so its answer, or its failure, is judged by where it came from. */
  private async inReadable<T>(frame: Frame, attempt: (frame: Frame) => Promise<T | null>): Promise<T | null> {
    try {
      const found = await attempt(frame);
      return this.mayRead(addressOf(frame)) ? found : null;
    } catch (error) {
      if (this.mayRead(addressOf(frame))) throw error;
      return null;
    }
  }

  private async focusedFrame(frame = this.top): Promise<Frame> {
    const [child] = await childrenOf(this.tab, this.checked, frame, await frame.call("framesAt", null));
    return child ? this.focusedFrame(child) : frame;
  }

  private stampOwner(selector: string): number | undefined {
    const stamp = numberOf(selector.match(STAMP)?.[1] ?? "");
    return this.tab.stampRanges.findLast(({ from }) => from <= stamp)?.frameId;
  }

  async inSomeFrame<T>(selector: string, attempt: (frame: Frame) => Promise<T | null>): Promise<T> {
    const owner = this.stampOwner(selector);
    // The top frame is asked in any case, which checks that the tab is still where the host saw it.
    const inTop = owner ? await this.top.call("about").then(() => null) : await attempt(this.top);
    if (inTop) return inTop;
    const others = (await this.otherFrames()).filter(({ id }) => !STAMP.test(selector) || id === owner);
    if (owner && !others.length) throw new TabwrightError("stale", phrase("gone_with_frame", { selector }));
    for (const frame of others) {
      const found = await this.inReadable(frame, attempt).catch((error) => {
        if (owner || error.code === "ambiguous") throw error;
      });
      if (found) return found;
    }
    const unsearched = (await this.hiddenFrames()).length ? phrase("frames_unsearched") : undefined;
    throw new TabwrightError("not_found", joined(phrase("nothing_matches", { selector }), unsearched));
  }

  private async compose(
    frame: Frame,
    selector: string | null,
    extras: Extras,
    budget: { frames: number },
  ): Promise<Reading | null> {
    const own = await frame.call("read", selector, extras);
    if (!own) return null;
    const { lines, links, listing, isPdf, hasCopied } = own;
    const reading = { lines, links, listing, isPdf, hasCopied, document: frame.document };
    if (!own.frames.length) return reading;
    const inner: string[][] = [];
    for (const [position, child] of (await childrenOf(this.tab, this.checked, frame, own.frames)).entries()) {
      if (!child || budget.frames-- <= 0) continue;
      const title = `Frame ${URL.parse(child.url)?.host ?? ""}`.trim();
      if (this.isHidden(addressOf(child))) {
        inner[position] = [`(${title} is left out. To read it, give {${await frame.call("frameSelector", position)}})`];
        continue;
      }
      const part = await this.inReadable(child, () => this.compose(child, null, extras, budget)).catch(() => null);
      if (!part?.lines.length) continue;
      this.tab.frameOwners.set(child.id, { frameId: frame.id, position });
      inner[position] = [`(${title})`, ...part.lines, "(End of frame)"];
      reading.hasCopied ||= part.hasCopied;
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
}
