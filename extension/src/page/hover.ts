/** Controls that a row shows only under the pointer. The page's style sheets tell which those are. */
import type { Box } from "./boxes";
import { iconName } from "./controls";
import { ancestry, squash } from "./dom";
import { ownTimer } from "./timers";

const CONTROL = "a[href], button, [role=button], [onclick]";
const SHOWING =
  /^(display|visibility|opacity|position|left|right|top|inset.*|clip.*|(max-)?(width|height)|pointer-events)$/;
const MAX_NAMED = 8;
const MAX_LEVELS = 6;
const SHOWN_MS = 3000;

interface Rule {
  /** What it would match if everything were under the pointer. */
  selector: string;
  style: CSSStyleDeclaration;
}

const known = new WeakMap<CSSStyleSheet, { count: number; rules: Rule[] }>();
let looked = new Set<string>();
let rules: Rule[] | undefined;

export function forgetHoverHints(): void {
  [looked, rules] = [new Set(), undefined];
}

/** For a hidden element: a line that names its controls, if it is the first of its kind and a hover shows it. */
export function hoverHint(hidden: Element): Box | undefined {
  if (!hidden.firstChild && !hidden.matches(CONTROL)) return undefined;
  const kind = `${hidden.localName} ${hidden.getAttribute("class")}`;
  if (looked.has(kind) || !hidden.parentElement) return undefined;
  const controls = hidden.matches(CONTROL) ? [hidden] : [...hidden.querySelectorAll(CONTROL)];
  if (!controls.length) return undefined;
  looked.add(kind);
  if (hidden.closest("nav, header, [role=navigation], [role=menubar]") || !rulesFor(hidden).length) return undefined;
  const beside = [...hidden.parentElement.children].filter((other) => other.matches(CONTROL) && rulesFor(other).length);
  const names = new Set(
    (beside.length ? beside : controls).map((control) => control.textContent.trim() || iconName(control)),
  );
  const hint = ` (On hover, here and in like rows: ${[...names].slice(0, MAX_NAMED).join(", ")}) `;
  return { kind: "inline", element: hidden, children: [hint], isBlock: false, isHint: true };
}

/** Gives a control, for a moment, the styles that a hover would. Firefox lets no extension move the pointer. */
export function showAsOnHover(control: Element): void {
  rules = undefined;
  for (const element of ancestry(control).take(MAX_LEVELS)) {
    const own = rulesFor(element);
    if (!own.length || !(element instanceof HTMLElement) || element.closest(":hover") === element) continue;
    for (const { style } of own) {
      for (const name of [...style].filter((property) => SHOWING.test(property))) {
        const [value, priority] = [element.style.getPropertyValue(name), element.style.getPropertyPriority(name)];
        if (priority) continue; // set by an earlier call, whose timer takes it back
        element.style.setProperty(name, style.getPropertyValue(name), "important");
        ownTimer(() => element.style.setProperty(name, value), SHOWN_MS);
      }
    }
  }
}

export function isShownOnHover(control: Element): boolean {
  rules = undefined;
  return ancestry(control)
    .take(MAX_LEVELS)
    .some((element) => rulesFor(element).length > 0);
}

/** The controls of this name that a hover may show. */
export function namedOnHover(name: string): Element[] {
  const isNamed = (control: Element) =>
    (squash(control.textContent) || iconName(control)).toLowerCase() === name.toLowerCase();
  return [...document.querySelectorAll(CONTROL)].filter((control) => isNamed(control) && isShownOnHover(control));
}

function rulesFor(element: Element): Rule[] {
  rules ??= [...document.styleSheets].flatMap(rulesOf);
  return rules.filter(({ selector }) => element.matches(selector));
}

function rulesOf(sheet: CSSStyleSheet): Rule[] {
  try {
    const { cssRules, ownerNode } = sheet;
    if (known.get(sheet)?.count !== cssRules.length) {
      const source = ownerNode?.textContent;
      known.set(sheet, {
        count: cssRules.length,
        rules: !source || source.includes(":hover") ? rulesIn(cssRules) : [],
      });
    }
    return known.get(sheet)?.rules ?? [];
  } catch {
    return []; // another site's sheet
  }
}

/** Those by which a hover shows something inside the element that is under the pointer. */
function rulesIn(list: CSSRuleList): Rule[] {
  return [...list].flatMap((rule): Rule[] => {
    if (rule instanceof CSSMediaRule) return matchMedia(rule.conditionText).matches ? rulesIn(rule.cssRules) : [];
    if (rule instanceof CSSLayerBlockRule) return rulesIn(rule.cssRules);
    if (!(rule instanceof CSSStyleRule) || !rule.selectorText.includes(":hover") || !shows(rule.style)) return [];
    const inner = rule.selectorText.split(/,(?![^(]*\))/).filter((part) => /(?<!\\):hover\S*\s+\S/.test(part));
    // `:is` passes over a selector that this browser doesn't know.
    const selector = `:is(${inner.join().replace(/(?<!\\):hover/g, ":is(*)")})`;
    return inner.length ? [{ selector, style: rule.style }] : [];
  });
}

const shows = ({ display, visibility, opacity, position, left }: CSSStyleDeclaration) =>
  (display !== "" && display !== "none") ||
  visibility === "visible" ||
  Number(opacity) > 0 ||
  position !== "" ||
  left !== "";
