/** Which fields an action has changed, however it did so, and what they held before. Secrets are left out. */
import type { FieldEdit } from "../../protocol";
import { currentValue, isBox, isChecked, isEditable } from "../controls";
import { roots } from "../dom";
import { identityOf } from "../identity";
import { onlyMatch } from "../locate";
import { isSecret } from "../secrets";
import { codeEditorAround, isCodeEditor, isKeySink } from "./code";
import { wholeText } from "./code-text";
import { FIELDS, fieldOf, standsForSelect } from "./field";
import { takesText } from "./native";
import { isCombobox, isSearch, shownText } from "./options";
import { beyondMarkdown, richText } from "./rich-markdown";
import { textOf } from "./typing";

const MAX_FIELDS = 400;
const MAX_EDITS = 100;
const MAX_HELD_CHARS = 1_000_000;
const FORM = "form, dialog, [role=dialog], tr, main, body";

interface Held {
  /** In the form that `fill` takes. Null where it can't be known. */
  value: string | null;
  format?: FieldEdit["format"];
  /** `fill` can't write all of it. */
  isLossy?: boolean;
}

let before = new Map<Element, Held>();
let targets = new Set<Element>();
/** A fill may ask a code editor to copy its document. That moves the caret, so typing may not. */
let isFill = false;

export function noteFields(aimedAt: Element[], fills: boolean): void {
  [targets, isFill] = [new Set(aimedAt.map(fieldOf)), fills];
  const all = [...roots()].flatMap((root) => [...root.querySelectorAll(FIELDS)]);
  const fields = [...all.slice(0, MAX_FIELDS), ...[...targets].filter(isAnyField)];
  const followed = new Set(fields.map((field) => codeEditorAround(field) ?? field).filter(isFollowed));
  before = new Map([...followed].map((field) => [field, heldBy(field, isFill && targets.has(field))]));
}

export const editApi = {
  /** Before a script, which has no target. */
  noteFields: () => noteFields([], false),

  edits(): FieldEdit[] {
    const edits: FieldEdit[] = [];
    for (const [field, { value: earlier, format, isLossy }] of before) {
      if (!field.isConnected || isSecret(field as Element) || edits.length >= MAX_EDITS) continue;
      const isTarget = targets.has(field) || targets.has(fieldOf(field));
      const { value } = heldBy(field, isFill && isTarget);
      if (value === earlier && !(value === null && isTarget && isFill)) continue;
      const name = fieldOf(field) === field ? null : field.getAttribute("name");
      edits.push({
        field: identityOf(field),
        selector: name ? `select[name="${CSS.escape(name)}"]` : "",
        before: earlier,
        after: value,
        format,
        is_lossy: isLossy,
        is_target: isTarget,
        is_choice: !isFreeText(field),
        shows_record: showsRecord(field),
      });
    }
    return edits;
  },

  /** Null if nothing here matches. */
  held(selector: string) {
    const element = onlyMatch(selector);
    if (!element) return null;
    const field = element instanceof HTMLSelectElement ? element : fieldOf(element);
    return { value: isSecret(field as Element) ? null : heldBy(field, true).value };
  },
};

const isAnyField = (element: Element) => element.matches(FIELDS) || isEditable(element) || isCodeEditor(element);

const isFreeText = (field: Element) =>
  (takesText(field) || isEditable(field) || isCodeEditor(field)) && !isCombobox(field);

/** A box or a select is often hidden behind a widget, and still holds the value. */
function isFollowed(field: Element): boolean {
  if (isSecret(field as Element) || isSearch(field) || isKeySink(field) || standsForSelect(field)) return false;
  if (field.parentElement?.isContentEditable) return false;
  return field.checkVisibility() || Boolean(field.parentElement?.checkVisibility() && !takesText(field));
}

function heldBy(field: Element, mayCopy: boolean): Held {
  const fitting = (value?: string) => (value !== undefined && value.length <= MAX_HELD_CHARS ? value : null);
  if (isBox(field)) return { value: String(isChecked(field)) };
  if (isCodeEditor(field)) return { value: fitting(mayCopy ? wholeText(field) : textOf(field)) };
  if (isEditable(field)) {
    const { text, isMarkdown } = richText(field);
    return { value: fitting(text), format: isMarkdown ? "markdown" : "text", isLossy: beyondMarkdown(field) !== "" };
  }
  if (field.matches("[type=file]")) return { value: fitting(currentValue(field)), isLossy: true };
  const isWidget = isCombobox(field) && !(field instanceof HTMLSelectElement);
  return { value: fitting(isWidget ? shownText(field) : (textOf(field) ?? currentValue(field))) };
}

/** The form of an existing record arrives filled in. One that makes or sends something arrives with gaps. */
function showsRecord(field: Element): boolean {
  const form = field.closest(FORM);
  const texts = [...before].filter(([other]) => isFreeText(other) && (other === field || form?.contains(other)));
  const hasGap = texts.some(([other, { value }], at) => value === "" && (!at || other.matches(":required")));
  return texts.length > 0 && !hasGap;
}
