/** Filling the browser's own fields, so that the page's scripts see the change. */

import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import type { Phrase } from "../../protocol";
import { currentValue, isChecked, roleOf } from "../controls";
import { focused, squash } from "../dom";
import { moveFocus } from "../focus";
import { sendKey } from "../keyboard";
import { lastKeyOf, UNKNOWN_KEY } from "../keys";
import { describe } from "../locate";
import { clean } from "../notation";
import { isSecret } from "../secrets";
import { withPlainBreaks } from "./code-text";
import { holds, isCode, lettersOf } from "./compare";
import { announce, insert } from "./insert";
import { type Check, invalid, type Job, PASSED_ON, type Request, readOnly, shownValue, wantedText } from "./job";
import { distinctLabel, groupOf, inGroups, isNamedWithGroup, onlyOption, withGroup } from "./namesakes";
import { watchBeside } from "./surroundings";

const MAX_LISTED = 40;
const MAX_KEYS = 300;
const FORMATS: Record<string, string> = {
  date: "2026-12-31",
  time: "23:59",
  "datetime-local": "2026-12-31T23:59",
  month: "2026-12",
  week: "2026-W52",
  color: "#1a2b3c",
  number: "12.5",
  range: "12",
};

type TextField = HTMLInputElement | HTMLTextAreaElement;

export const takesText = (element: Element): element is TextField =>
  element instanceof HTMLTextAreaElement ||
  (element instanceof HTMLInputElement &&
    !/^(file|button|submit|reset|image|hidden|checkbox|radio)$/.test(element.type));

export function boxJob(box: Element, value: string): Job {
  const wanted = /^(true|on|yes|1|checked)$/i.test(value.trim());
  if (!wanted && !/^(false|off|no|0|unchecked|)$/i.test(value.trim())) {
    throw invalid(phrase("box_takes_boolean", { element: describe(box) }));
  }
  if (isChecked(box) && !wanted && roleOf(box)?.includes("radio")) {
    throw invalid(phrase("radio_not_clearable"));
  }
  const check = (now: Element): Check => ({
    verdict: isChecked(now) === wanted ? "exact" : "wrong",
    value: String(isChecked(now)),
  });
  return { kind: "box", needsClick: wanted !== isChecked(box), check };
}

export function selectJob(select: HTMLSelectElement, value: string): Job {
  const values = (options: Iterable<HTMLOptionElement>) => String([...options].map((one) => one.value).sort());
  const wanted = values(selectOnly(select, optionsNamed(select, value)));
  const check = (now: Element): Check => ({
    verdict: values((now as HTMLSelectElement).selectedOptions) === wanted ? "exact" : "wrong",
    value: shownValue(currentValue(now) ?? ""),
  });
  return { kind: "set", check };
}

export function textJob(field: TextField, request: Request): Job {
  if (field.readOnly) throw readOnly(field);
  // Whether a text is found would tell of the secret.
  if (request.find !== null && isSecret(field)) throw invalid(phrase("find_in_secret"));
  const before = field.value;
  const isFormatted = field.type in FORMATS;
  const given = withPlainBreaks(wantedText(before, request, field));
  const wasPassedOn = watchBeside(field);
  const wanted = isFormatted ? setFormatted(field as HTMLInputElement, given.trim()) : asHeld(field, given);
  const isTaken = isFormatted || setText(field, wanted);
  const check = (now: Element): Check => {
    const { value } = now as TextField;
    const shown = isSecret(now) ? null : shownValue(value);
    if (value === wanted || (field.type === "email" && value === inPunycode(wanted)))
      return { verdict: "exact", value: shown };
    if (holds(value, wanted, before) && !(shown === null && value === before)) {
      return { verdict: "close", value: shown, note: shown === null ? undefined : remarkOn(value, wanted) };
    }
    const isPart = wanted.includes(value);
    if (isPart && wasPassedOn(wanted)) return { verdict: "close", value: shown, note: PASSED_ON };
    // A mask that takes its digits from key events shows what it really holds once the focus has left.
    const isGarbled = !isTaken || (now === focused() ? !isPart : now === field && isCode(wanted));
    return { verdict: "wrong", value: shown, isGarbled };
  };
  const mayRetype = !isFormatted && canBeTyped(wanted);
  return { kind: "input", check, keys: mayRetype ? wanted : undefined };
}

function remarkOn(held: string, wanted: string): Phrase | undefined {
  if (wanted && held.includes("_") && !wanted.includes("_")) return phrase("mask_not_full");
  return lettersOf(held).length > lettersOf(wanted).length ? phrase("page_added_to_value") : undefined;
}

const canBeTyped = (text: string) => text.length <= MAX_KEYS && !/[\n\t]/.test(text);

const inPunycode = (address: string) =>
  address.replace(/(?<=@).*/, (host) => URL.parse(`http://${host}`)?.host ?? host);

const asHeld = (field: TextField, text: string) =>
  field instanceof HTMLInputElement ? text.replace(/\n+$/, "").replaceAll("\n", " ") : text;

export function optionsNamed(select: HTMLSelectElement, value: string): HTMLOptionElement[] {
  const options = [...select.options];
  const find = (wanted: string) => {
    const text = squash(wanted).toLowerCase();
    const partly = options.filter(({ label }) => text && label.toLowerCase().includes(text));
    const named = options.filter(({ label, disabled }) => !disabled && text.includes(squash(label).toLowerCase()));
    const matches = [
      named.filter((option) => squash(distinctLabel(option)) === squash(wanted)).slice(0, 1),
      options.filter(({ label }) => squash(label) === squash(wanted)),
      options.filter((option) => option.value === wanted).slice(0, 1),
      options.filter(({ label }) => squash(label).toLowerCase() === text),
      options.filter((option) => isNamedWithGroup(option, option.label, wanted)),
      partly.length === 1 ? partly : [],
    ].find((found) => found.length);
    const enabled = matches?.filter(({ disabled }) => !disabled) ?? [];
    // Where the groups don't tell them apart, their values do.
    const hasGroups = new Set(enabled.map(groupOf)).size === enabled.length;
    const describeOption = (option: HTMLOptionElement) =>
      JSON.stringify(hasGroups && groupOf(option) ? withGroup(option, option.label) : option.value);
    return onlyOption(enabled, describeOption) ?? matches?.[0];
  };
  const several = select.multiple && !find(value);
  const chosen = (
    several
      ? value
          .replace(/^\[|\]$|"/g, "")
          .split(",")
          .filter(Boolean)
      : [value]
  ).map(find);
  if (chosen.includes(undefined)) {
    const labels = inGroups(options.slice(0, MAX_LISTED)) + (options.length > MAX_LISTED ? ", …" : "");
    const said = phrase("select_lacks_option", { element: describe(select), options: labels });
    throw new TabwrightError(
      "not_found",
      options.length > MAX_LISTED ? phrase("select_has_more_options", { said }) : said,
    );
  }
  return chosen as HTMLOptionElement[];
}

export function selectOnly(select: HTMLSelectElement, chosen: HTMLOptionElement[]): HTMLOptionElement[] {
  if (chosen.some((option) => option.disabled)) throw new TabwrightError("disabled", phrase("option_disabled"));
  moveFocus(select);
  for (const option of select.options) option.selected = chosen.includes(option);
  announce(select, "input", "change");
  return chosen;
}

export function listOf(labels: string[]): string {
  const listed = labels.slice(0, MAX_LISTED).map((label) => clean(squash(label)));
  return listed.join(", ") + (labels.length > MAX_LISTED ? ", …" : "");
}

/** Gives the value as the browser writes it. */
function setFormatted(input: HTMLInputElement, value: string): string {
  const trial = Object.assign(document.createElement("input"), { type: input.type });
  trial.value = value;
  const [min, max] = [Number(input.min || 0), Number(input.max || 100)];
  if (input.type === "range" && !(Number(value) >= min && Number(value) <= max)) {
    throw invalid(phrase("field_takes_range", { element: describe(input), least: min, most: max }));
  }
  if (input.type === "color" ? trial.value !== value.toLowerCase() : value && !trial.value) {
    throw invalid(phrase("field_takes_format", { element: describe(input), example: String(FORMATS[input.type]) }));
  }
  moveFocus(input);
  input.value = value;
  announce(input, "input", "change");
  return input.type === "range" ? value : trial.value;
}

/** All at once, as a paste is. False if the page refused that. */
export function setText(field: TextField, value: string): boolean {
  if (field.maxLength >= 0 && value.length > field.maxLength) {
    if (field.maxLength === 1) throw invalid(phrase("field_takes_one_character", { element: describe(field) }));
    throw invalid(phrase("field_too_short", { element: describe(field), limit: field.maxLength }));
  }
  moveFocus(field);
  field.select();
  // The key that goes down names no character, or a mask would type that itself. One that refuses it gets real keys.
  const isRefused = !sendKey(field, "keydown", UNKNOWN_KEY);
  if (isRefused && canBeTyped(value)) return false;
  if ((value || field.value) && !insert(field, value)) {
    // This world's setter passes by React's own, so React sees a change too.
    field.value = value;
    field.dispatchEvent(
      new InputEvent("input", { bubbles: true, composed: true, inputType: "insertText", data: value }),
    );
  }
  // A type-ahead may look at which key came up.
  sendKey(field, "keyup", lastKeyOf(value));
  announce(field, "change");
  return true;
}
