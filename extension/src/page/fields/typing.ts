/** Focusing a field for keys, and looking at what they did. */

import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import { watch } from "../activity";
import { currentValue, isBox, isChecked, isEditable } from "../controls";
import { focused, isWithin } from "../dom";
import { moveFocus } from "../focus";
import { elementOf } from "../held";
import { describe } from "../locate";
import { highlight } from "../reach";
import { isSecret, rememberSecret } from "../secrets";
import { codeEditorAround, focusedField, isCodeEditor, isKeySink, keyTarget } from "./code";
import { modelOf } from "./code-text";
import { hasAllOf, hasLettersOf } from "./compare";
import { fieldOf } from "./field";
import { type Check, PASSED_ON, readOnly, shownValue } from "./job";
import { takesText } from "./native";
import { richText } from "./rich-markdown";
import { watchBeside } from "./surroundings";

const MAX_HELD_CHARS = 1_000_000;

let typing: { field: Element; before: string | undefined; wasPassedOn(text: string): boolean } | undefined;

/** Undefined where it can't be read without moving its caret. */
export function textOf(field: Element): string | undefined {
  if (isCodeEditor(field)) return modelOf(field)?.text;
  if (isEditable(field)) return richText(field).text;
  return takesText(field) && !isKeySink(field) ? field.value : undefined;
}

/** In the form that `fill` takes. Null for a secret, and where it can't be known. */
export function heldValue(target: Element): string | null {
  const field = fieldOf(target);
  if (isSecret(field as Element)) return null;
  const value = isBox(field) ? String(isChecked(field)) : (textOf(field) ?? currentValue(field));
  return value !== undefined && value.length <= MAX_HELD_CHARS ? value : null;
}

export const typingApi = {
  /** A field that gets the focus only now is typed into at its end. */
  focus(handle: number, isForText: boolean) {
    const named = elementOf(handle);
    const isPage = named === document.body || named === document.documentElement;
    const field = isForText && !isPage ? fieldOf(named) : (codeEditorAround(named) ?? named);
    const target = keyTarget(field);
    watch(target);
    if ((isPage && !isEditable(named)) || (target === focused() && (window === top || document.hasFocus()))) return;
    const hadCaret = target.contains(getSelection()?.anchorNode ?? null) && Boolean(getSelection()?.anchorOffset);
    moveFocus(target);
    if (
      !isWithin(focused(), target) &&
      !target.contains(focused()) &&
      !(isEditable(target) && isWithin(target, focused()))
    ) {
      throw new TabwrightError("invalid_arguments", phrase("element_unfocusable", { element: describe(named) }));
    }
    highlight(field);
    if (!isForText || field !== target || isKeySink(field)) return;
    if (takesText(field) && !field.selectionEnd) moveCaretToEnd(field);
    else if (isEditable(field) && !hadCaret) {
      getSelection()?.modify("move", "forward", "documentboundary");
      document.dispatchEvent(new Event("selectionchange"));
    }
  },

  /** False if the focus is in nothing that takes text. */
  beginTyping(text: string): boolean {
    const field = focusedField();
    if (takesText(field) && field.readOnly) throw readOnly(field);
    if (isSecret(field)) rememberSecret(text.trim());
    typing = { field, before: textOf(field), wasPassedOn: watchBeside(field) };
    return takesText(field) || isEditable(field) || isCodeEditor(field);
  },

  checkTyping(text: string): Check {
    const held = typing?.field.isConnected ? textOf(typing.field) : undefined;
    if (!typing || held === undefined) return { verdict: "close", value: null };
    const { field, before } = typing;
    const value = isSecret(field) ? null : shownValue(held);
    // The focus may have gone on to the next box. A date's keys are not its value.
    const isTextual = !field.matches(
      "[type^=date], [type=time], [type=month], [type=week], [type=color], [type=range]",
    );
    if (!text || !isTextual || text.includes("\t") || field !== focusedField()) return { verdict: "close", value };
    // An editor may turn signs into formatting. Of a secret, only what was just typed is looked at.
    const hasText = takesText(field) ? hasAllOf(held, text) : hasLettersOf(held, text);
    const isKept = (isSecret(field) ? held.length >= text.length : hasText) && (held !== before || held === text);
    if (isKept) return { verdict: "exact", value };
    return typing.wasPassedOn(text) ? { verdict: "close", value, note: PASSED_ON } : { verdict: "wrong", value };
  },
};

function moveCaretToEnd(field: HTMLInputElement | HTMLTextAreaElement): void {
  if (field.selectionEnd !== null) field.setSelectionRange(field.value.length, field.value.length);
  else {
    // An e-mail or number field has no such method, but a new value puts the caret at its end.
    const { value } = field;
    field.value = "";
    field.value = value;
  }
}
