/** The role, name, value and state of what a person can use. */
import { computeAccessibleName } from "dom-accessibility-api";
import { shorten, squash } from "./dom";
import { isCodeEditor, keyTarget } from "./fields/code";
import { distinctLabel } from "./fields/namesakes";
import { linesOf, plainText } from "./fields/rich-lines";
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
const NAMING = ["aria-label", "alt", "title"];
const TOOLTIP =
  /^(data-)?(([\w-]+-)?(tool)?tip(py)?(-content|-text|-title)?|(bs-)?(original-)?title|hint|balloon|label)$/;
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
  if (isCodeEditor(element)) return "textbox";
  // Some give a menu's role to the button that opens it.
  if (explicit === "menu" && element.matches("[aria-haspopup][tabindex='0']")) return "button";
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

export const isBox = (element: Element) => /checkbox|radio|switch/.test(roleOf(element) ?? "");

export function nameOf(field: Element): string {
  const element = keyTarget(field);
  const hints = ["placeholder", "aria-placeholder", "data-placeholder", "title", "name"];
  const name =
    squash(computeAccessibleName(element, { hidden: !element.checkVisibility() || element.ariaHidden === "true" })) ||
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
  const text = givenName(element) || squash(element.textContent);
  const address = element.getAttribute("href")?.replace(/^(https?:)?\/\/(www\.)?|[?#].*/g, "");
  const last = address?.split("/").findLast(Boolean);
  if (text || last) return shorten(squash(text || last), text ? MAX_NAME : 30);
  const symbol = element.querySelector("use, [data-icon], :is(sl-icon, ion-icon, iron-icon)");
  const symbolName = ["href", "xlink:href", "data-icon", "name", "icon"]
    .map((name) => symbol?.getAttribute(name))
    .find(Boolean);
  const hints = symbolName
    ? [symbolName.replace(/.*[#:]/, "")]
    : [element.getAttribute("id"), element.getAttribute("class"), element.firstElementChild?.getAttribute("class")];
  const words = new Set(hints.join(" ").match(symbolName ? /[a-z]+/gi : /\b(?:[a-z]{3,}|up)\b/gi));
  return [...words]
    .filter((word) => !/^(svg|octicon)$/.test(word))
    .slice(0, MAX_HINTS)
    .join(" ");
}

/** What the page calls it or its icon: by a label, an image's text, or a tooltip. */
export function givenName(element: Element): string {
  const inner = element.querySelector("[alt]:not([alt='']), [aria-label], [title]");
  const own = [element, inner].flatMap((one) => NAMING.map((name) => one?.getAttribute(name)));
  const tooltip = () => [...element.attributes].find(({ name }) => TOOLTIP.test(name))?.value;
  return squash(own.find(Boolean) ?? tooltip());
}

/** Undefined where the control has none to show. */
export function currentValue(element: Element): string | undefined {
  if (isSecret(element)) return undefined;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(distinctLabel).join(", ");
  if (element instanceof HTMLInputElement) {
    if (element.type === "file") return [...(element.files ?? [])].map(({ name }) => name).join(", ");
    return /^(checkbox|radio|button|submit|reset|image)$/.test(element.type) ? undefined : element.value;
  }
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (isEditable(element)) return plainText(linesOf(element)).trim();
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? undefined;
}

/** A page may show a tick by a class alone. */
export function isChecked(element: Element): boolean {
  if (element instanceof HTMLInputElement) return element.checked;
  const aria = element.getAttribute("aria-checked");
  return aria ? aria === "true" : element.classList.contains("checked") || element.classList.contains("is-checked");
}

export function statesOf(element: Element): string[] {
  const states: string[] = [];
  const isMixed = (element as HTMLInputElement).indeterminate || element.getAttribute("aria-checked") === "mixed";
  if (isMixed || isChecked(element)) states.push(isMixed ? "mixed" : "checked");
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
