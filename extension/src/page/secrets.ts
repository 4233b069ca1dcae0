/** Password and card fields, whose values never leave the page. */

const SECRET_PURPOSE = /password|cc-(number|csc|exp)|one-time-code/;
const SECRET_NAME = /passw(or)?d|card.?(num|no\b)|\bcc.?num|\bc[vs][vc]2?\b|security.?code/i;

// "Show password" turns the field into a text field.
const known = new WeakSet<Element>();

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

function isCardNumber(value: string): boolean {
  const digits = value.replace(/[ -]/g, "");
  if (!/^[2-6]\d{13,18}$/.test(digits)) return false;
  const weighted = [...digits].reverse().map((digit, place) => Number(digit) * (1 + (place % 2)));
  return weighted.reduce((sum, one) => sum + (one > 9 ? one - 9 : one), 0) % 10 === 0;
}
