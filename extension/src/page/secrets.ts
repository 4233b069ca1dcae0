/** Password and card fields, whose values never leave the page. */
import { roots } from "./dom";

const SHORTEST_MASKED = 3;
const SECRET_PURPOSE = /password|cc-(number|csc|exp)|one-time-code/;
const SECRET_NAME = /passw(or)?d|card.?(num|no\b)|\bcc.?num|\bc[vs][vc]2?\b|security.?code/i;
const CARD_NAME = /cc-(number|csc|exp)|card.?(num|no\b)|\bcc.?num|\bc[vs][vc]2?\b/i;

// "Show password" turns the field into a text field.
const known = new WeakSet<Element>();
// A page may empty its field before what it logged is looked at.
const typed = new Set<string>();
let hasTypedSecret = false;

export function isSecret(element: Element): element is HTMLInputElement {
  if (!(element instanceof HTMLInputElement) || !/^(text|password|tel|number|month|search)$/.test(element.type)) {
    return false;
  }
  const label = element.getAttribute("aria-label") ?? element.labels?.[0]?.textContent?.slice(0, 40);
  const names = `${element.name} ${element.id} ${element.placeholder} ${label}`.replaceAll("_", " ");
  const purpose = element.getAttribute("autocomplete") ?? "";
  if (element.type === "password" || SECRET_PURPOSE.test(purpose) || SECRET_NAME.test(names)) known.add(element);
  return known.has(element) || isCardNumber(element.value);
}

// A password that the browser filled in reads as empty until the user touches the page.
export const isFilledSecret = (field: Element) => isSecret(field) && (field.value !== "" || field.matches(":autofill"));

export function rememberSecret(value: string): void {
  typed.add(value);
  hasTypedSecret = true;
}

export function isCard(field: Element): boolean {
  const { autocomplete, name, id, value } = field as HTMLInputElement;
  return CARD_NAME.test(`${autocomplete} ${name} ${id}`.replaceAll("_", " ")) || isCardNumber(value);
}

/** A new password that the page has filled in, and neither the browser nor a tool. */
export function isGenerated(field: Element): boolean {
  if (hasTypedSecret || isCard(field) || field.matches(":autofill, [autocomplete~=current-password]")) return false;
  const { value } = field as HTMLInputElement;
  return field.matches("[autocomplete~=new-password]") || [...field.attributes].some((given) => given.value === value);
}

export const allInputs = () => [...roots()].flatMap((root) => [...root.querySelectorAll("input")]);

/** How the secrets that this page has held may stand in an address or a message. */
export function secretSpellings(inputs: Iterable<Element>): string[] {
  for (const input of inputs) if (isSecret(input)) typed.add(input.value);
  const inForm = (value: string) => new URLSearchParams({ "": value }).toString().slice(1);
  return [...typed]
    .filter((value) => value.length >= SHORTEST_MASKED)
    .flatMap((value) => [
      value,
      JSON.stringify(value).slice(1, -1),
      encodeURIComponent(value.toWellFormed()),
      inForm(value),
    ]);
}

/** For text of the page's that is no part of a read, such as what it logs. */
export function withSecretsMasked(texts: string[]): string[] {
  const spellings = texts.length ? secretSpellings(allInputs()) : [];
  return texts.map((text) => spellings.reduce((rest, spelling) => rest.replaceAll(spelling, "…"), text));
}

export const hasCardNumber = (text: string) => (text.match(/\d(?:[ -]?\d){13,18}/g) ?? []).some(isCardNumber);

function isCardNumber(value: string): boolean {
  const digits = value.replace(/[ -]/g, "");
  if (!/^[2-6]\d{13,18}$/.test(digits)) return false;
  const weighted = [...digits].reverse().map((digit, place) => Number(digit) * (1 + (place % 2)));
  return weighted.reduce((sum, one) => sum + (one > 9 ? one - 9 : one), 0) % 10 === 0;
}
