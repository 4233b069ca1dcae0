/** A field is one step with its last value, however that got there. */
import { phrase } from "../../bridge/phrases";
import { currentValue, isBox, isChecked, isEditable, roleOf } from "../controls";
import { roots } from "../dom";
import { isCodeEditor } from "../fields/code";
import { beyondMarkdown, richText } from "../fields/rich-markdown";
import { parseKey } from "../keys";
import { hasCardNumber, isSecret } from "../secrets";
import { triggerApi } from "../trigger";
import { askRecordedWorld } from "../world/recording-channel";
import { later, newId, onInput, report, targetOf, warn } from "./channel";
import { look } from "./looks";
import { type Described, described, fieldAround } from "./targets";

const PAUSE_MS = 250;
// A page can't make a trusted event of these fields, as it can of a text field by `execCommand`.
const PICKED = "select, input:is([type^=date], [type=time], [type=month], [type=week], [type=color], [type=range])";

interface Open extends Described {
  /** Both are null if it changed before the recorder had seen it. */
  earlier: string | null;
  reported: string | null;
  /** Of the user's last input. */
  time: number;
  hasInput: boolean;
  /** The click that gave it the focus. */
  replaces: string[];
}

/** The fields that have had input since the last press. */
const open = new Map<Element, Open>();
const ids = new WeakMap<Element, string>();
let timer: number | undefined;
let afterReport: Surroundings["afterReport"] = () => undefined;

export const isEditor = (field: Element) => isCodeEditor(field) || isEditable(field);

export const isTypedInto = (field: Element) => !isBox(field) && !field.matches("select");

export function heldBy(field: Element): string {
  if (isBox(field)) return String(isChecked(field));
  if (isCodeEditor(field)) return askRecordedWorld("textOf", field) ?? "";
  if (isEditable(field)) return richText(field).text;
  return (field instanceof HTMLSelectElement ? currentValue(field) : (field as HTMLInputElement).value) ?? "";
}

function groupOf(radio: Element): Element[] {
  const { name, form } = radio as HTMLInputElement;
  if (!name) return [...(radio.closest("[role=radiogroup]")?.querySelectorAll("[role=radio]") ?? [radio])];
  const named = (radio.getRootNode() as Document).querySelectorAll<HTMLInputElement>(
    `[type=radio][name="${CSS.escape(name)}"]`,
  );
  return [...named].filter((other) => other.form === form);
}

/** Radio buttons that exclude each other are one field. */
function idOf(field: Element): string {
  const key = (roleOf(field) === "radio" && groupOf(field)[0]) || field;
  if (!ids.has(key)) ids.set(key, newId());
  return ids.get(key) ?? "";
}

/** Call it before the input takes effect, since the field is described as it was. */
export function touch(field: Element): Open {
  let known = open.get(field);
  if (!known) {
    // The step before ends here. Between two fields there is none that a look would tell anything about.
    if (!open.size) look();
    const value = heldBy(field);
    known = { ...described(field), earlier: value, reported: value, time: 0, hasInput: true, replaces: [] };
    open.set(field, known);
    if (isCodeEditor(field) && askRecordedWorld("textOf", field) === undefined) warn(phrase("editor_not_recorded"));
  }
  Object.assign(known, { time: Date.now(), hasInput: true });
  reportSoon();
  return known;
}

export function reportSoon(): void {
  clearTimeout(timer);
  if (open.size) timer = later(reportFields, PAUSE_MS);
}

export function reportFields(): void {
  for (const [field, known] of open) {
    const value = heldBy(field);
    // A page empties a field once it has taken the value, and a radio button goes off with its neighbour's click.
    const isTaken = (value === "" && !known.hasInput) || (roleOf(field) === "radio" && value === "false");
    if (value !== known.reported && !isTaken) reportValue(field, known, value);
  }
}

interface Extras {
  submit?: true;
  replaces?: string[];
}

function reportValue(field: Element, known: Open, value: string, { submit, replaces = [] }: Extras = {}): void {
  const { selector, descriptor } = known;
  descriptor.secret ||= isSecret(field as Element) || hasCardNumber(value);
  const isRich = isEditable(field) && !isCodeEditor(field);
  const lost = isRich && beyondMarkdown(field);
  if (lost) warn(phrase("formatting_not_recorded", { name: descriptor.name }));
  const id = report({
    time: known.time,
    tool: "fill",
    arguments: { selector, value, submit, format: isRich && richText(field).isMarkdown ? "markdown" : undefined },
    targets: [descriptor],
    trigger: submit && triggerApi.triggerOfKey(parseKey("Enter")),
    replaces: [...known.replaces.splice(0), ...replaces],
    edit: {
      field: idOf(field),
      earlier: descriptor.secret ? null : known.earlier,
      isTyping: isTypedInto(field) && !submit,
      isEcho: !known.hasInput,
    },
  });
  Object.assign(known, { reported: value, hasInput: false });
  afterReport(field, id);
}

/** For a value that was chosen by clicks. `as` describes a widget as it was before it opened. */
export function reportChoice(field: Element, value: string, replaces: string[], as?: Described): void {
  const known = Object.assign(touch(field), as, { earlier: null });
  reportValue(field, known, value, { replaces });
  open.delete(field);
}

/** False if the field has had no input, so that Enter is a step of its own. */
export function reportSubmit(field: Element, time: number): boolean {
  const known = open.get(field);
  if (!known || known.reported === null || known.reported === known.earlier) return false;
  reportValue(field, Object.assign(known, { time, hasInput: true }), known.reported, { submit: true });
  return true;
}

/** What the user had entered before the recording began. A run starts from the page as it loads, and needs that too. */
export function reportEarlierFields(): void {
  const fields = [...roots()].flatMap((root) => [
    ...root.querySelectorAll(":user-valid, :user-invalid, input:focus, textarea:focus"),
  ]);
  for (const field of fields.filter((found) => fieldAround(found) === found)) {
    const { value, defaultValue } = field as HTMLInputElement;
    const isUntouched = !field.matches(":user-valid, :user-invalid") && value === defaultValue;
    if (!isUntouched && (value || defaultValue)) Object.assign(touch(field), { earlier: null, reported: null });
  }
  reportFields();
}

/** After a press, what the page puts into a field is no longer the user's. An editor's toolbar is the exception. */
export function closeFields(keepsEditors = false): void {
  reportFields();
  for (const field of open.keys()) if (!keepsEditors || !isEditor(field)) open.delete(field);
}

interface Surroundings {
  /** The id of the click that gave this field the focus, if nothing has happened since. */
  focusClick(field: Element): string[];
  hasJustPressedKey(): boolean;
  afterReport(field: Element, id: string): void;
}

export function recordFields(surroundings: Surroundings): void {
  afterReport = surroundings.afterReport;

  for (const type of ["beforeinput", "paste", "cut", "drop", "compositionstart"] as const) {
    onInput(type, (event) => {
      const field = fieldAround(targetOf(event));
      if (field && !(event as ClipboardEvent).clipboardData?.files.length) touchByUser(field, surroundings);
    });
  }

  const hearChange = (event: Event) => {
    const field = fieldAround(targetOf(event));
    if (!field) return;
    const isUsers = isBox(field) ? surroundings.hasJustPressedKey() : field.matches(`${PICKED}, :autofill`);
    if (!open.has(field) && !isUsers) return;
    // Some choices load another page at once.
    if (!isTypedInto(field) && event.type === "input") look();
    const known = open.get(field) ?? Object.assign(touch(field), { earlier: null, reported: null });
    if (isUsers) Object.assign(known, { time: Date.now(), hasInput: true });
    known.replaces.push(...surroundings.focusClick(field));
    // A long document is read only in a pause, and at its first letter, which ends the step before.
    if (!isEditor(field) || known.reported === known.earlier) reportFields();
    reportSoon();
  };
  onInput("input", hearChange);
  onInput("change", hearChange);
  onInput("focusout", reportFields);
  onInput("blur", (event) => event.target === window && closeFields(true));
}

export function touchByUser(field: Element, { focusClick }: Pick<Surroundings, "focusClick">): void {
  touch(field).replaces.push(...focusClick(field));
}
