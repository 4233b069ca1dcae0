/** Keys that are commands. Those that write or move the caret only change a field's value. */
import { phrase } from "../../bridge/phrases";
import { isBox, roleOf } from "../controls";
import { focusedField, isCodeEditor, isKeySink } from "../fields/code";
import { parseKey } from "../keys";
import { triggerApi } from "../trigger";
import { later, onInput, report, targetOf, warn } from "./channel";
import { activeOption, chooseOption, focusClick, noteCombobox, reportPicked } from "./choices";
import { closeFields, heldBy, isEditor, reportFields, reportSubmit, touchByUser } from "./fields";
import { forgetHovering } from "./hovering";
import { beginAction, clickByKey, noteKey } from "./presses";
import { described, fieldAround } from "./targets";

const REACTION_MS = 60;
const TICK_MS = 300;
const COMMAND = /^(.|Enter|Escape|Backspace|Delete|Home|End|Page(Up|Down)|Arrow\w+|F\d\d?)$/u;
const EDITING = /^([abciuvxyz]|Backspace|Delete|Home|End|Arrow\w+)$/i;
const CLICKED_BY_KEY = "a[href], button, summary, input:is([type=submit], [type=button], [type=image], [type=reset])";

let lastKey = 0;

/** Arrow keys tick a radio button's neighbour, which hears no key itself. */
export const hasJustPressedKey = () => Date.now() < lastKey + TICK_MS && isBox(focusedField());

export function recordKeys(): void {
  onInput("keydown", (event) => {
    lastKey = Date.now();
    noteKey();
    if (!COMMAND.test(event.key) || event.isComposing) return;
    const element = targetOf(event);
    const field = fieldAround(element);
    // AltGr comes as Control and Alt, and writes a letter.
    const isShortcut = (event.ctrlKey && !event.altKey) || event.metaKey;
    reportPicked();
    forgetHovering();
    if (field && isKeySink(field) && !isCodeEditor(field)) {
      warn(phrase("terminal_not_recorded"));
      return;
    }
    noteCombobox(element);
    if (event.key === "Enter" && !isShortcut && takeOption()) return;
    if (!field) hearOutsideFields(event, element, isShortcut);
    else if (event.key === "Enter") hearEnter(event, field, isShortcut);
    else if (event.key === "Escape" || (isShortcut && !EDITING.test(event.key))) pressIfAnswered(event, field);
    else touchByUser(field, { focusClick });
  });
}

function takeOption(): boolean {
  const option = activeOption();
  if (!option) return false;
  beginAction();
  if (!chooseOption(option)) clickByKey(option);
  return true;
}

function hearOutsideFields(event: KeyboardEvent, element: Element, isShortcut: boolean): void {
  const isActivation = event.key === "Enter" || (event.key === " " && roleOf(element) !== "link");
  if (isActivation && !isShortcut && (element.matches(CLICKED_BY_KEY) || roleOf(element) === "option"))
    clickByKey(element);
  else if (isShortcut && /^[cvx]$/i.test(event.key)) {
    if (event.key.toLowerCase() !== "c") warn(phrase("clipboard_not_recorded"));
  } else pressIfAnswered(event, element);
}

function hearEnter(event: KeyboardEvent, field: Element, isShortcut: boolean): void {
  if (isShortcut || (!isEditor(field) && !field.matches("textarea"))) {
    const time = beginAction();
    const isPlain = !isShortcut && !event.shiftKey && !isBox(field) && !field.matches("select");
    if (!isPlain || !reportSubmit(field, time)) keyAction(event, field, time)(field.matches("select"));
    closeFields();
    return;
  }
  // It breaks the line, unless the page takes it to send the text or to go on to another field.
  touchByUser(field, { focusClick });
  reportFields();
  const [press, text] = [keyAction(event, field, Date.now()), heldBy(field)];
  later(() => {
    const isSent = !field.isConnected || (text !== "" && heldBy(field) === "");
    if (!event.defaultPrevented || !(isSent || fieldAround(focusedField()) !== field)) return;
    press(false);
    closeFields();
  }, REACTION_MS);
}

/** Most keys outside a field only scroll, or are the browser's own. */
function pressIfAnswered(event: KeyboardEvent, element: Element): void {
  const mayScroll = /^( |Home|End|Page\w+|Arrow\w+)$/.test(event.key);
  const press = keyAction(event, element, mayScroll ? Date.now() : beginAction());
  later(() => (event.defaultPrevented || !mayScroll) && press(!event.defaultPrevented));
}

/** Describes the element now, and gives the function that reports the key. */
function keyAction(event: KeyboardEvent, element: Element, time: number): (isTentative: boolean) => void {
  const held = { Control: event.ctrlKey, Meta: event.metaKey, Alt: event.altKey, Shift: event.shiftKey };
  const names = Object.entries(held).flatMap(([name, isHeld]) => (isHeld ? [name] : []));
  const key = [...names, event.key === " " ? "Space" : event.key].join("+");
  const target = element.matches("html, body") ? undefined : described(element);
  const trigger = /Enter|Delete/.test(event.key) ? triggerApi.triggerOfKey(parseKey(key)) : null;
  return (isTentative) => {
    const targets = target ? [target.descriptor] : [];
    report({ time, tool: "press_key", arguments: { key, selector: target?.selector }, targets, isTentative, trigger });
  };
}
