/** What the permission check must know of a control's form. */
import { roleOf } from "./controls";
import { isFilledSecret } from "./secrets";

const formOf = (element: Element) => (element as HTMLInputElement).form ?? element.closest("form");

/** Whether submitting from this element would send a password or a card. */
export function isNearSecret(element: Element, allInputs: () => Element[]): boolean {
  const form = formOf(element);
  const fields = form ? [...form.elements] : allInputs().filter((input) => !(input as HTMLInputElement).form);
  return fields.some(isFilledSecret);
}

/** Whether using it may submit a form, as far as markup tells. */
export function maySubmit(control: Element): boolean {
  if (["onclick", "onchange", "oninput"].some((name) => /submit/i.test(control.getAttribute(name) ?? ""))) return true;
  const isLink = control.matches("a[href]:not([href^='#'], [href^='javascript:'])");
  return !isLink && /^(button|link|menuitem|)$/.test(roleOf(control) ?? "");
}

export function destinationsOf(control: Element): string[] {
  const form = formOf(control);
  if (!form) return [];
  const buttons = [...form.querySelectorAll("[formaction]")].map((one) => one.getAttribute("formaction"));
  const urls = [form.getAttribute("action"), ...buttons].map((url) => url && URL.parse(url, document.baseURI)?.href);
  return [...new Set(urls)].filter((url): url is string => /^https?:/.test(url ?? ""));
}
