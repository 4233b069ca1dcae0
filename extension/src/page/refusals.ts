/** The browser shows why it refused a form in a bubble, which is no part of the page. */
import type { InvalidField } from "../protocol";
import { nameOf } from "./controls";
import { focused } from "./dom";
import { isSecret } from "./secrets";

const MAX_REFUSALS = 10;

let invalid: { field: HTMLInputElement; event: Event }[] = [];
let lastClick: Event | undefined;
let clickedForm: HTMLFormElement | null | undefined;
const sent = new Set<EventTarget | null>();

addEventListener("invalid", (event) => invalid.push({ field: event.target as HTMLInputElement, event }), true);
addEventListener("submit", ({ target }) => sent.add(target), true);
addEventListener(
  "click",
  (event) => {
    const button = (event.target as Element).closest?.<HTMLButtonElement>("button, input");
    const isChecked =
      /^(submit|image)$/.test(button?.type ?? "") && !button?.formNoValidate && !button?.form?.noValidate;
    [lastClick, clickedForm] = [event, isChecked ? button?.form : undefined];
  },
  true,
);

/**
 * A script's `checkValidity` sends the same event as a refusal does. A refusal leaves the form unsent, and puts the
 * focus in a field, unless all that are wrong are hidden.
 */
export function takeRefusals(): InvalidField[] {
  const shown = invalid.filter(
    ({ field, event }) => !event.defaultPrevented && field.isConnected && !field.validity.valid,
  );
  const fields = [...new Set(shown.map(({ field }) => field))].filter(({ form }) => !form || !sent.has(form));
  const wasTried = fields.some(({ form }) => form && form === clickedForm) && !lastClick?.defaultPrevented;
  const isRefusal = wasTried || fields.some((field) => field === focused());
  [invalid, lastClick, clickedForm] = [[], undefined, undefined];
  sent.clear();
  return isRefusal ? fields.slice(0, MAX_REFUSALS).map(causeOf) : [];
}

function causeOf(field: HTMLInputElement): InvalidField {
  const { valueMissing, customError } = field.validity;
  // The browser's message may give the value's length, or quote it.
  const hidesValue = !valueMissing && !customError && isSecret(field as Element);
  return { name: nameOf(field), cause: hidesValue ? "" : field.validationMessage };
}
