/** Each action, with trusted input where the browser gives it and with events otherwise. */

import { TabwrightError } from "../../bridge/errors";
import { joined, phrase } from "../../bridge/phrases";
import type { PageApi } from "../../page/api";
import { heldForClick, type Key, keyOf, mayPress, parseKey, usesClipboard } from "../../page/keys";
import { ANNOTATION, bare } from "../../page/notation";
import { BUTTONS, pathBetween } from "../../page/pointer";
import type { Point } from "../../page/reach";
import type { Click, Drag, Follow, Spot, Target, Travel, Trigger, Wait } from "../../protocol";
import { adoptTab } from "../downloads/causes";
import { isFormsAnswer } from "./form-answers";
import type { Frame } from "./frame";
import { allFrames } from "./frames";
import type { Page } from "./page";
import { type PageSettler, SUGGESTION_MS } from "./settler";
import { sleep, tabById } from "./tabs";

const FRAME_SCROLL_MS = 60;
const WAIT_POLL_MS = 100;
const TRAVEL_MS = 1500;
const ONE_CLICK = { button: "left", count: 1, at: null, hold: null } as const;
const UNWATCHED = phrase("frames_unwatched");

export class Input {
  /** Whether anything may have reached the page. */
  hasBegun = false;
  /** The page with its fields filled, just before they were sent. */
  unsent: string[] | undefined;

  constructor(
    readonly page: Page,
    readonly frame: Frame,
    readonly settler: PageSettler,
    readonly isTrusted: boolean,
  ) {}

  private get devtools() {
    return this.page.tab.devtools;
  }

  click(handle: number, { button, count, at, hold }: Omit<Click, "action"> = ONE_CLICK): Promise<void> {
    const hadBegun = this.hasBegun;
    const held = heldForClick(hold);
    return this.page.patiently(async () => {
      // A trusted right click would leave the browser's own menu open, and a middle one pastes on Linux.
      const isDirect = this.isTrusted && button === "left" && !this.frame.id;
      const holder = button === "right" ? undefined : this.page.tab.holder;
      let point: Point | null;
      let trigger: Trigger | null;
      do {
        [point, trigger] = await this.frame.call("aimPress", handle, isDirect, at, holder !== undefined);
        if (!point) return;
      } while (holder && !(await holder.clears(trigger)));
      // One approval is for one payment, and a button acts at each click of a double click.
      const clicks = holder?.allowsOneClick ? 1 : count;
      const onScreen = button === "left" && (await this.onScreen(point));
      if (onScreen && !isDirect) await this.frame.call("arm", handle);
      await this.checkBeforeInput(point, Boolean(at && !onScreen));
      if (!onScreen) return this.openTab(await this.frame.call("click", point, BUTTONS[button], clicks, held));
      await this.devtools.click(onScreen, button, clicks, held);
      if (await this.frame.call("missed").catch(() => false)) {
        this.hasBegun = hadBegun;
        throw new TabwrightError("covered", phrase("element_kept_moving"));
      }
    });
  }

  /** Before an option of a `select` is chosen: by its words or, with null, by a click on it. */
  async clearChoice({ handle, descriptor }: Target, value: string | null): Promise<void> {
    if (descriptor.role !== (value === null ? "option" : "select")) return;
    while (!(await this.isCleared("triggerOfChoice", handle, value))) this.page.signal.throwIfAborted();
  }

  async follow(handle: number, { url, in_new_tab }: Follow): Promise<void> {
    this.hasBegun = true;
    await (in_new_tab ? this.openTab(url) : this.frame.call("follow", handle, url));
    this.page.tab.notes.remark(phrase("opened_as_link"));
  }

  async press(handle: number, name: string): Promise<void> {
    const key = parseKey(name);
    if (usesClipboard(key)) throw new TabwrightError("denied", phrase("clipboard_refused"));
    await this.pressAtFocus(key, await this.aimKey(handle, key));
  }

  /** Moves the focus, and gives what the key would press there if the host must judge that. */
  aimKey(handle: number, key: Key): Promise<Trigger | null> {
    return this.frame.call("aimKey", handle, this.page.tab.holder && mayPress(key) ? key : null);
  }

  async pressAtFocus(key: Key, aimed?: Trigger | null): Promise<void> {
    const isCleared = aimed !== undefined && (await this.page.tab.holder?.clears(aimed));
    while (!isCleared && mayPress(key) && !(await this.isCleared("triggerOfKey", key)))
      this.page.signal.throwIfAborted();
    await this.checkBeforeInput(null);
    await (this.isTrusted ? this.devtools.press(key) : this.frame.call("press", key));
  }

  /** Real keys go wherever the focus is, so each waits for a look at that. */
  async type(text: string, isContinued = false): Promise<void> {
    const characters = [...text];
    for (const [index, character] of characters.entries()) {
      try {
        if (characters[index - 1] === "\t") await this.settler.settle();
        const hasFocus = await this.frame.call("hasFocus");
        if ((index || isContinued) && this.isTrusted && this.frame.id && !hasFocus)
          throw new TabwrightError("stale", phrase("focus_left_frame"));
        await this.pressAtFocus(keyOf(character));
      } catch (error) {
        if (!index || !(error instanceof TabwrightError)) throw error;
        const cause = error.code === "stale" ? phrase("focus_moved_on") : error.phrase;
        throw new TabwrightError(error.code, phrase("partly_typed", { typed: index, total: characters.length, cause }));
      }
    }
  }

  async hover(handle: number, at: Spot | null): Promise<void> {
    const point = await this.pointAt(handle, at);
    const onScreen = await this.onScreen(point);
    await this.checkBeforeInput(point, Boolean(at && !onScreen));
    await (onScreen ? this.devtools.move(onScreen) : this.frame.call("hover", point));
    this.settler.reactionMs = SUGGESTION_MS;
  }

  async drag(handle: number, { to, by: [right = 0, down = 0], at }: Drag): Promise<void> {
    let from: Point;
    let end: Point;
    do {
      if (to && !at?.in_viewport) await this.frame.call("box", to.handle);
      from = await this.pointAt(handle, at);
      end = to ? await this.frame.call("centre", to.handle) : { x: from.x + right, y: from.y + down };
      // A sortable list swaps two items only once the pointer is past the other's middle.
      if (to) Object.assign(end, { x: end.x + Math.sign(end.x - from.x), y: end.y + 2 * Math.sign(end.y - from.y) });
    } while (!(await this.isCleared("triggerOfDrag", from, end)));
    const start = !(await this.frame.call("isDraggable", from)) && (await this.onScreen(from));
    const finish = start && (await this.page.inTop(this.frame.id, end, false));
    await this.checkBeforeInput(from, Boolean(at && !start));
    if (!start || !finish) return this.dragByEvents(from, end, await this.frame.call("beginDrag", from, false));
    await this.devtools.hold(start);
    try {
      if (await this.frame.call("beginDrag", from, true)) await this.dragByEvents(from, end, true);
      else for (const point of [...pathBetween(start, finish), finish]) await this.devtools.move(point, 1);
    } finally {
      await this.devtools.release(finish);
    }
  }

  private async dragByEvents(from: Point, end: Point, isCarried: boolean): Promise<void> {
    try {
      await this.settler.settle();
      // A list would make room at each item on the way, and miss the last while it moves.
      for (const point of isCarried ? [end] : pathBetween(from, end)) await this.frame.call("dragTo", point);
      await this.settler.settle();
    } finally {
      await this.frame.call("endDrag", this.page.signal.aborted ? from : end);
    }
  }

  async travel({ to }: Travel): Promise<void> {
    const { id } = this.page.tab;
    if (to === "reload" && isFormsAnswer(id, this.page.checked.url)) {
      throw new TabwrightError("unavailable", phrase("reload_would_resend"));
    }
    if (to === "reload") await chrome.tabs.reload(id);
    else {
      // The browser's own button skips pages that no person touched.
      const byButton = () =>
        (to === "back" ? chrome.tabs.goBack(id) : chrome.tabs.goForward(id)).catch(() => undefined);
      await this.frame
        .call("travel", to === "back" ? -1 : 1)
        .catch((error) => (error.code === "unavailable" ? byButton() : undefined));
    }
    for (const deadline = Date.now() + TRAVEL_MS; !this.settler.seen.hasTravelled; await sleep(20, this.page.signal)) {
      if (Date.now() < deadline) continue;
      if ((await tabById(id)).status === "loading") return;
      throw new TabwrightError("not_found", to === "back" ? phrase("no_page_back") : phrase("no_page_forward"));
    }
  }

  async wait({ text, selector, gone, seconds }: Wait): Promise<void> {
    const plain = (words: string) =>
      words
        .replace(ANNOTATION, "")
        .replace(/[\s[\]]+/g, "")
        .toLowerCase();
    const isThere = async () =>
      (!selector || (await this.page.isVisible(bare(selector)))) &&
      (!text || plain((await this.page.read()).lines.join("")).includes(plain(text)));
    for (
      const deadline = Date.now() + seconds * 1000;
      Date.now() < deadline;
      await sleep(WAIT_POLL_MS, this.page.signal)
    ) {
      if (!text && !selector) continue;
      try {
        if ((await isThere()) === gone) continue;
        const what = text ? JSON.stringify(text) : String(selector);
        this.page.tab.notes.remark(gone ? phrase("awaited_gone", { what }) : phrase("awaited_there", { what }));
        if (gone && (await this.page.hiddenFrames()).length) this.page.tab.notes.remark(UNWATCHED);
        return;
      } catch (error) {
        if ((error as TabwrightError).code !== "stale") throw error;
        // What another site shows is not looked at before the host has checked it.
        if (URL.parse((await tabById(this.page.tab.id)).url ?? "")?.origin !== URL.parse(this.page.checked.url)?.origin)
          return;
      }
    }
    const what = text ? JSON.stringify(text) : selector;
    if (!what) return;
    const failure = gone ? phrase("still_there", { what, seconds }) : phrase("not_appeared", { what, seconds });
    const mayBeInFrame = !gone && (await this.page.hiddenFrames()).length > 0;
    throw new TabwrightError("timeout", joined(failure, mayBeInFrame ? UNWATCHED : undefined));
  }

  /** Whether the host lets this press be made now. If it has asked the user, the press is to be aimed again. */
  private async isCleared<M extends "triggerOfKey" | "triggerOfDrag" | "triggerOfChoice">(
    method: M,
    ...inputs: Parameters<PageApi[M]>
  ): Promise<boolean> {
    const { holder } = this.page.tab;
    return !holder || holder.clears(await this.frame.call(method, ...inputs));
  }

  /** The last look before input at a point or, for null, at the focus. Events enter no frame, not even of this site. */
  private async checkBeforeInput(point: Point | null, isEvent = false): Promise<void> {
    const hasFrames = this.page.sites && (await allFrames(this.page.tab.id)).length > 1;
    const isFrame =
      point && isEvent ? this.frame.call("hitsFrame", point) : hasFrames && this.frame.call("entersFrame", point);
    if (await isFrame) {
      throw new TabwrightError("invalid_arguments", phrase("target_is_frame"));
    }
    this.page.signal.throwIfAborted();
    this.hasBegun = true;
  }

  private async pointAt(handle: number, at: Spot | null): Promise<Point> {
    return (
      (await this.page.patiently(() => this.frame.call("aim", handle, false, false, at))) ??
      this.frame.call("centre", handle)
    );
  }

  /** Undefined where input is to be made of events. */
  private async onScreen(point: Point): Promise<Point | undefined> {
    if (!this.frame.id) return this.isTrusted ? point : undefined;
    // A frame of another process scrolls its parents, and is found by the pointer, a moment later.
    await sleep(FRAME_SCROLL_MS);
    const outer = await this.page.inTop(this.frame.id, point, true);
    if (!this.isTrusted) return undefined;
    await sleep(FRAME_SCROLL_MS);
    return outer;
  }

  private async openTab(url: string | null): Promise<void> {
    if (!url) return;
    const { windowId, index } = await tabById(this.page.tab.id);
    const opened = await chrome.tabs.create({
      url,
      active: false,
      openerTabId: this.page.tab.id,
      windowId,
      index: index + 1,
    });
    this.settler.seen.newTabs.add(opened.id ?? -1);
    adoptTab(this.page.tab.id, opened.id ?? -1);
  }
}
