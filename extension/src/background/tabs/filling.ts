/** Filling a field, and looking at what it then holds. */

import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import type { PageApi } from "../../page/api";
import type { Check, Request, Way } from "../../page/fields/job";
import { parseKey } from "../../page/keys";
import type { Input } from "./input";
import { htmlOf } from "./markdown";
import { SUGGESTION_MS } from "./settler";

const EDITOR_MS = 100;
// A hidden Firefox tab runs its timers once a second.
const OPTIONS_MS = BROWSER === "firefox" ? 4000 : 1500;
const MAX_QUOTED_CHARS = 200;

type Begun = ReturnType<PageApi["beginFill"]>;

export class Filling {
  private last: Check;
  private mayRetype: boolean;
  private hasChosen = false;

  private constructor(
    private readonly input: Input,
    private readonly field: Begun,
    private readonly request: Request,
  ) {
    this.last = field.check ?? { verdict: "wrong", value: null };
    this.mayRetype = field.keys !== undefined;
  }

  /** `later` are the handles of the same call's other targets in this frame. */
  static async begin(input: Input, handle: number, request: Request, later: number[] = []): Promise<Filling> {
    const { page, frame } = input;
    page.signal.throwIfAborted();
    const field = await page.patiently(() => frame.call("beginFill", handle, request, later));
    input.hasBegun = true;
    const filling = new Filling(input, field, request);
    await filling.write();
    if (later.length && field.kind !== "input")
      await frame.call("acceptEdit", field.handle, later).catch(() => undefined);
    return filling;
  }

  get handle(): number {
    return this.field.handle;
  }

  get suggests(): boolean {
    return this.field.suggests && !this.hasChosen;
  }

  /** What it held at the last look. */
  get outcome(): Check {
    return this.last;
  }

  /** Throws unless the last look, or one after the page has had its time, finds the value there. */
  async require(): Promise<void> {
    if (this.last.verdict !== "wrong") return;
    await this.input.settler.settle();
    await this.verify();
  }

  /** Looks again. A mask that has garbled the value gets it once more, key by key. Gives whether it did. */
  async verify(): Promise<boolean> {
    const retypes = (await this.look()) === "wrong" && this.mayRetype && this.last.isGarbled === true;
    if (retypes) await this.retype();
    if (this.last.verdict === "wrong") throw this.mismatch();
    return retypes;
  }

  /** Many a page judges a value only when its field loses the focus. */
  async leave(): Promise<void> {
    await this.input.frame.call("leave", this.handle).catch(() => undefined);
  }

  /**
   * Looks at the field while it lacks the focus, since a mask may only then show what it has kept. A field is not left
   * where that would close its suggestions, or do what the Enter that follows is meant to do.
   */
  async verifyAfterLeaving(isBeforeEnter: boolean): Promise<void> {
    const { field, input } = this;
    if (!field.mayBeLeft || (!field.isCode && (field.suggests || isBeforeEnter)) || (await this.hasPopup())) return;
    do {
      await this.leave();
      await input.settler.settle();
    } while (await this.verify());
    await input.frame.call("returnTo", this.handle).catch(() => undefined);
  }

  private hasPopup(): Promise<boolean> {
    return this.input.frame.call("hasPopup", this.handle).catch(() => true);
  }

  /** For a combobox that was typed into. `mustStand` is for a form, where no one can pick from the list afterwards. */
  async chooseSuggestion(mustStand: boolean, mayLeave: boolean): Promise<void> {
    const { field, input } = this;
    if (!field.hasOptions || field.kind !== "input") return;
    if (!this.request.value.trim()) {
      const shown = await input.frame.call("shownChoice", field.handle);
      return shown
        ? input.page.tab.notes.remark(phrase("only_typed_cleared", { shown: JSON.stringify(shown) }))
        : undefined;
    }
    input.settler.reactionMs = SUGGESTION_MS;
    if ((await this.choose(false, 0)) === null) return;
    let offered = await this.afterSettling(mustStand && field.takesOnlyOptions);
    // Some lists open only for a key that went down and came up. A text that has become a tag would be one twice.
    const holdsText = this.last.verdict === "exact";
    if (offered === "" && this.mayRetype && holdsText && !(await this.hasPopup())) await this.retype();
    if (offered === "") offered = await this.choose(false, OPTIONS_MS, true);
    if (offered === null || !mayLeave) return;
    const words = this.request.value.trim().toLowerCase();
    const isSuggested = offered
      ? offered.toLowerCase().includes(words)
      : await input.frame.call("suggestsWithoutMarkup", field.handle, words);
    const mayBePicked = !mustStand && isSuggested;
    if (!mayBePicked && (mustStand || !offered || field.takesOnlyOptions)) {
      await this.leave();
      await input.settler.settle();
      if (field.takesOnlyOptions || (await this.look()) === "wrong") throw this.noSuchOption(offered);
    }
    input.page.tab.notes.remark(phrase("typed_without_option", { field: field.name }));
  }

  private async write(): Promise<void> {
    const { field, input } = this;
    if (field.kind === "box" && field.needsClick) {
      await input.click(field.handle);
      // The click may have taken the box off the page, and that is then no failure.
      this.last = { verdict: "close", value: null };
      await this.look();
    } else if (field.kind === "terminal") {
      await input.frame.call("focus", field.handle, true);
      await input.type(this.request.value);
    } else if (field.kind === "menu") await this.chooseFromMenu();
    else if (field.editor) await this.writeInEditor(field.editor);
  }

  /** The first way that gives exactly the value or, failing that, the nearest that keeps all its words. */
  private async writeInEditor({ ways, markdown }: NonNullable<Begun["editor"]>): Promise<void> {
    const { frame, settler } = this.input;
    const html = markdown === undefined ? "" : htmlOf(markdown);
    const attempt = async (way: Way) => {
      try {
        for (let step = 0; await frame.call("selectInEditor", this.handle, way, step); step++) {
          await settler.pause();
          await frame.call("editInEditor", this.handle, way, step, html);
          await settler.pause();
        }
      } catch (error) {
        // An editor that has gone may have taken the text, so it would be wrong to say that nothing was done.
        if ((error as TabwrightError).code !== "stale") throw error;
      }
      for (const deadline = Date.now() + EDITOR_MS; ; await settler.pause()) {
        if ((await this.look()) !== "wrong" || Date.now() > deadline) return this.last.verdict;
      }
    };
    let nearest: { way: Way; distance: number } | undefined;
    for (const way of ways) {
      let verdict = await attempt(way);
      if (verdict !== "exact") {
        // An editor may take a paste much later, which would then land in the next try.
        await settler.settle();
        verdict = await this.look();
      }
      if (verdict === "exact") return;
      const { distance = 0 } = this.last;
      if (verdict === "close" && distance < (nearest?.distance ?? Number.POSITIVE_INFINITY))
        nearest = { way, distance };
    }
    if (nearest && nearest.way !== ways.at(-1)) await attempt(nearest.way);
  }

  private async retype(): Promise<void> {
    const { input, handle } = this;
    this.mayRetype = false;
    // A mask may delete one character a key, whatever is selected.
    for (let before = Number.POSITIVE_INFINITY; ; ) {
      const held = await input.frame.call("selectInInput", handle);
      if (held === null || held >= before) break;
      await input.pressAtFocus(parseKey("Backspace"));
      // It may also draw only when it is left.
      if (this.field.mayBeLeft) await this.leave();
      before = held;
    }
    await input.settler.settle();
    await input.type(this.field.keys ?? "");
    await input.frame.call("announceChange", handle).catch(() => undefined);
    await input.settler.settle();
    await this.look();
  }

  private async chooseFromMenu(): Promise<void> {
    const { field, input } = this;
    if (field.needsClick) await input.click(field.handle);
    let offered = await this.choose(false, 0);
    if (offered !== null) offered = await this.afterSettling(false);
    if (offered !== null && (await input.frame.call("filterOptions", field.handle, this.request.value))) {
      input.settler.reactionMs = SUGGESTION_MS;
      await input.settler.settle();
    }
    if (offered !== null) offered = await this.choose(true, OPTIONS_MS);
    if (offered === null) return this.closeMenu();
    if (field.needsClick) await input.pressAtFocus(parseKey("Escape"));
    throw this.noSuchOption(offered);
  }

  /** One that takes several choices stays open, and may apply them only when it closes. Escape could discard them. */
  private async closeMenu(): Promise<void> {
    const { field, input } = this;
    if (!field.needsClick || this.last.verdict !== "wrong") return;
    await input.settler.settle();
    if (await input.frame.call("isExpanded", field.handle).catch(() => false)) await input.click(field.handle);
  }

  private async afterSettling(mayBePart: boolean): Promise<string | null> {
    await this.input.settler.settle();
    return this.choose(mayBePart, 0);
  }

  /** Null once the option is chosen. Otherwise the names of those on offer. */
  private async choose(mayBePart: boolean, patienceMs: number, untilAny = false): Promise<string | null> {
    const { frame, settler } = this.input;
    for (const deadline = Date.now() + patienceMs; ; await settler.pause()) {
      const found = await frame.call("findOption", this.handle, mayBePart);
      if (found.option === undefined) {
        if (Date.now() >= deadline || (untilAny && found.offered)) return found.offered;
        continue;
      }
      // A list that is still being filtered may drop the option before the click.
      const isClicked =
        found.isTaken ||
        (await this.input.click(found.option).then(
          () => true,
          (error) => {
            if (error.code !== "stale") throw error;
            return false;
          },
        ));
      if (!isClicked) return "";
      [this.hasChosen, this.mayRetype, settler.reactionMs] = [true, false, 0];
      this.last = { verdict: "close", value: null };
      await this.look();
      return null;
    }
  }

  /** A field that has gone keeps what it last held. */
  private async look(): Promise<Check["verdict"]> {
    try {
      this.last = await this.input.frame.call("checkFill", this.handle);
    } catch (error) {
      if ((error as TabwrightError).code !== "stale") throw error;
      this.mayRetype = false;
      this.last.note ??= phrase("field_left_page");
    }
    return this.last.verdict;
  }

  private mismatch(): TabwrightError {
    const { value } = this.last;
    const held =
      value === null ? "" : phrase("field_now_holds", { value: JSON.stringify(value.slice(0, MAX_QUOTED_CHARS)) });
    const field = this.field.name;
    return new TabwrightError(
      "mismatch",
      this.field.editor ? phrase("editor_lost_value", { field, held }) : phrase("field_lost_value", { field, held }),
    );
  }

  private noSuchOption(offered: string): TabwrightError {
    const choices = offered ? phrase("menu_offers", { options: offered }) : phrase("menu_offers_none");
    return new TabwrightError("not_found", phrase("menu_lacks_option", { field: this.field.name, offered: choices }));
  }
}
