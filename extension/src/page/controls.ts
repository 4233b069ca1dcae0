/** The role, name, value and state of what a person can use. */
import { computeAccessibleName } from "dom-accessibility-api";
import { shorten, squash } from "./dom";
import { isSecret } from "./secrets";

const MAX_NAME = 150;
const MAX_HINTS = 4;
const INPUT_ROLES: Record<string, string> = {
  button: "button",
  submit: "button",
  reset: "button",
  image: "button",
  range: "slider",
  text: "textbox",
  email: "textbox",
  tel: "textbox",
  url: "textbox",
  search: "searchbox",
  "datetime-local": "datetime",
};
const ARIA_CONTROLS = new Set(
  `button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem slider spinbutton
  combobox textbox searchbox`.split(/\s+/),
);
const FLAGS = ["selected", "pressed", "required", "readonly", "invalid", "current", "busy"];

export type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

export const isField = (element: Element): element is Field => /^(input|textarea|select)$/.test(element.localName);

export const isEditable = (element: Element) => (element as HTMLElement).isContentEditable === true;

export const isDisabled = (element: Element) => element.matches(':disabled, [aria-disabled="true"]');

export const explicitRole = (element: Element) => element.getAttribute("role")?.trim().split(" ")[0]?.toLowerCase();

/** Undefined for what is no control by its markup. */
export function roleOf(element: Element): string | undefined {
  const explicit = explicitRole(element);
  if (element.localName === "select") return "select";
  if (explicit && ARIA_CONTROLS.has(explicit)) return explicit;
  switch (element.localName) {
    case "a":
    case "area":
      return element.hasAttribute("href") ? "link" : undefined;
    case "button":
    case "summary":
      return "button";
    case "textarea":
      return "textbox";
    case "input": {
      const { type } = element as HTMLInputElement;
      return INPUT_ROLES[type] ?? type;
    }
    case "video":
    case "audio":
      return element.hasAttribute("controls") ? element.localName : undefined;
  }
  return element.hasAttribute("contenteditable") && isEditable(element) ? "textbox" : undefined;
}

export function nameOf(element: Element): string {
  const hints = ["placeholder", "aria-placeholder", "data-placeholder", "title", "name"];
  const name =
    squash(computeAccessibleName(element, { hidden: !element.checkVisibility() })) ||
    hints.map((hint) => element.getAttribute(hint)).find(Boolean);
  return shorten(squash(withoutSecrets(name ?? "", element)), MAX_NAME);
}

/** A name takes in the value of each field that its label wraps or points to. */
function withoutSecrets(name: string, element: Element): string {
  const root = element.getRootNode() as Document | ShadowRoot;
  const pointedTo = (element.getAttribute("aria-labelledby") ?? "")
    .split(/\s+/)
    .flatMap((id) => root.getElementById?.(id) ?? []);
  const holders = [element, ...((isField(element) && element.labels) || []), ...pointedTo];
  const fields = holders.flatMap((holder) => [holder, ...holder.querySelectorAll("input")]);
  const values = fields
    .filter((field) => field !== element || pointedTo.length)
    .filter(isSecret)
    .map(({ value }) => squash(value));
  return values.reduce((rest, value) => (value ? rest.replaceAll(value, "…") : rest), squash(name));
}

/** For a control that shows only an icon. It is quicker than `nameOf`, and takes any hint. */
export function iconName(element: Element): string {
  if (element.hasAttribute("aria-labelledby")) return nameOf(element);
  const inner = element.querySelector("[alt]:not([alt='']), [aria-label], [title]");
  const named = [element, inner].flatMap((one) =>
    ["aria-label", "alt", "title"].map((name) => one?.getAttribute(name)),
  );
  const text = named.find(Boolean) || squash(element.textContent);
  const address = element.getAttribute("href")?.replace(/^(https?:)?\/\/(www\.)?|[?#].*/g, "");
  const last = address?.split("/").findLast(Boolean);
  if (text || last) return shorten(squash(text || last), text ? MAX_NAME : 30);
  const hints = [
    element.getAttribute("id"),
    element.getAttribute("class"),
    element.firstElementChild?.getAttribute("class"),
  ];
  return [...new Set(hints.join(" ").match(/\b(?:[a-z]{3,}|up)\b/gi))].slice(0, MAX_HINTS).join(" ");
}

/** Undefined where the control has none to show. */
export function currentValue(element: Element): string | undefined {
  if (isSecret(element)) return undefined;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(", ");
  if (element instanceof HTMLInputElement) {
    if (element.type === "file") return [...(element.files ?? [])].map(({ name }) => name).join(", ");
    return /^(checkbox|radio|button|submit|reset|image)$/.test(element.type) ? undefined : element.value;
  }
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (isEditable(element)) return (element as HTMLElement).innerText.trim();
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? undefined;
}

export function statesOf(element: Element): string[] {
  const states: string[] = [];
  const input = element instanceof HTMLInputElement ? element : undefined;
  const checked = input?.indeterminate ? "mixed" : input?.checked || element.getAttribute("aria-checked");
  if (checked && checked !== "false") states.push(checked === "mixed" ? "mixed" : "checked");
  const isOpen = element.localName === "summary" ? element.parentElement?.hasAttribute("open") : undefined;
  const expanded = element.getAttribute("aria-expanded") ?? isOpen?.toString();
  if (expanded) states.push(expanded === "true" ? "expanded" : "collapsed");
  for (const flag of FLAGS) {
    const aria = element.getAttribute(`aria-${flag}`);
    if ((aria && aria !== "false") || (isField(element) && element.hasAttribute(flag))) states.push(flag);
  }
  if (isDisabled(element)) states.push("disabled");
  if (isSecret(element) && element.value) states.push("filled");
  if (element.hasAttribute("multiple")) states.push("multiple");
  const [min, max] = ["min", "max"].map((end) => element.getAttribute(`aria-value${end}`) ?? element.getAttribute(end));
  if (min || max) states.push(`${min ?? ""}..${max ?? ""}`);
  return states;
}
