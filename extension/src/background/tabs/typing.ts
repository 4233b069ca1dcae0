/** `fill`, `fill_form` and `type_text`. Each lets the page settle, since it must look at the outcome. */

import { TabwrightError } from "../../bridge/errors";
import { joined, phrase } from "../../bridge/phrases";
import type { Check } from "../../page/fields/job";
import { parseKey } from "../../page/keys";
import type { Fill, FillForm, Target, Trigger } from "../../protocol";
import { Filling } from "./filling";
import { Input } from "./input";
import { noteEdits } from "./outcome";
import { SUGGESTION_MS } from "./settler";

export async function fill(
  input: Input,
  handle: number,
  { value, find, format, submit }: Fill,
): Promise<string | null> {
  const { settler } = input;
  const filling = await Filling.begin(input, handle, { value, find, format });
  await filling.require();
  await filling.chooseSuggestion(false, !submit);
  if (filling.suggests && !submit) settler.reactionMs = SUGGESTION_MS;
  await settler.settle();
  await filling.verify();
  await filling.verifyAfterLeaving(submit);
  if (submit) {
    await noteUnsent(input);
    const enter = parseKey("Enter");
    let aimed: Trigger | null;
    try {
      aimed = await input.aimKey(filling.handle, enter);
    } catch (error) {
      if ((error as TabwrightError).code !== "stale") throw error;
      // A grid's cell does so once it has saved the value.
      input.page.tab.notes.remark(phrase("field_removed_before_enter"));
      return reported(input, filling.outcome);
    }
    await input.pressAtFocus(enter, aimed);
    await settler.settle();
  }
  return reported(input, filling.outcome);
}

export async function fillForm(input: Input, { fields, submit }: FillForm): Promise<void> {
  const { page, settler } = input;
  const targets = [...fields.map(({ target }) => target), ...(submit ? [submit] : [])];
  const inputFor = (target: Target) => new Input(page, page.frameOf(target), settler, input.isTrusted);
  const fillings: Filling[] = [];
  const inField = (index: number, work: () => Promise<void>) =>
    work().catch((error) => {
      if (!(error instanceof TabwrightError)) throw error;
      const filled = Math.max(fillings.length, index + 1) - 1;
      const name = JSON.stringify(targets[index]?.descriptor.name);
      throw new TabwrightError(
        error.code,
        phrase("form_stopped_at_field", { number: index + 1, name, cause: error.phrase, filled, total: fields.length }),
      );
    });

  for (const [index, { target, value }] of fields.entries()) {
    const later = targets.slice(index + 1).filter(({ document }) => document === target.document);
    await inField(index, async () => {
      const request = { value, find: null, format: null };
      await inputFor(target).clearChoice(target, value);
      const filling = await Filling.begin(
        inputFor(target),
        target.handle,
        request,
        later.map(({ handle }) => handle),
      );
      fillings.push(filling);
      await filling.require();
      await filling.chooseSuggestion(true, true);
    });
  }
  await fillings.at(-1)?.leave();
  await settler.settle();
  // One field may reset another, also when it is typed a second time.
  for (let isSteady = false; !isSteady; ) {
    isSteady = true;
    for (const [index, filling] of fillings.entries()) {
      await inField(index, async () => {
        if (!(await filling.verify())) return;
        isSteady = false;
        await filling.leave();
      });
    }
  }
  for (const [index, filling] of fillings.entries()) {
    const { note, value } = filling.outcome;
    if (!note) continue;
    const held = value === null ? undefined : phrase("field_holds", { value: JSON.stringify(value.slice(0, 100)) });
    page.tab.notes.remark(phrase("form_field_note", { number: index + 1, note: joined(note, held) }));
  }
  if (!submit) return;
  await noteUnsent(input);
  input.hasBegun = true;
  await inputFor(submit)
    .click(submit.handle)
    .catch((error) => {
      input.hasBegun = false;
      if (!(error instanceof TabwrightError)) throw error;
      throw new TabwrightError(error.code, phrase("form_filled_not_sent", { cause: error.phrase }));
    });
  await settler.settle();
}

/** What was typed is a change too, and must not pass for the page's answer. */
async function noteUnsent(input: Input): Promise<void> {
  await noteEdits(input.page);
  input.unsent = (await input.page.read().catch(() => undefined))?.lines;
}

export async function typeText(input: Input, handle: number, text: string): Promise<string | null> {
  const { frame, page, settler } = input;
  await frame.call("focus", handle, true);
  const lines = text.split("\n");
  let check: Check = { verdict: "close", value: null };
  for (const [index, line] of lines.entries()) {
    const isLast = index === lines.length - 1;
    try {
      const takesText = (line || !isLast) && (await frame.call("beginTyping", line));
      if (!takesText && !index) page.tab.notes.remark(phrase("keys_without_field"));
      await input.type(line, index > 0);
      if (isLast && line) settler.reactionMs = SUGGESTION_MS;
      check = await checkLine(input, line, isLast);
      if (!isLast) await noteEdits(page);
      if (!isLast) await input.type("\n", index > 0 || line !== "");
      if (!isLast) await settler.settle();
    } catch (error) {
      if (!index || !(error instanceof TabwrightError)) throw error;
      throw new TabwrightError(error.code, phrase("lines_partly_entered", { count: index, cause: error.phrase }));
    }
  }
  return reported(input, check);
}

/** Before Enter, which would send what is there. */
async function checkLine({ frame, settler }: Input, line: string, isLast: boolean): Promise<Check> {
  const look = () => frame.call("checkTyping", line).catch((): Check => ({ verdict: "close", value: null }));
  if (line && (isLast || (await look()).verdict === "wrong")) await settler.settle();
  const check = await look();
  if (check.verdict !== "wrong") return check;
  const held = check.value === null ? undefined : phrase("field_now_holds", { value: JSON.stringify(check.value) });
  throw new TabwrightError(
    "mismatch",
    joined(isLast ? phrase("typing_lost") : phrase("typing_lost_before_enter"), held),
  );
}

function reported({ page }: Input, { note, value }: Check): string | null {
  if (note) page.tab.notes.remark(note);
  return value;
}
