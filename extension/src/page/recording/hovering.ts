/** A control that shows only while the pointer is over another needs a step that puts the pointer there. */
import { roleOf } from "../controls";
import { ancestry } from "../dom";
import { hidesContent, isShown } from "../sight";
import { onInput, report, targetOf } from "./channel";
import { described, popupAround } from "./targets";

const REVEALING = ["display", "visibility", "opacity", "position", "left", "top", "right", "max-height", "clip"];
const MAX_CHILDREN = 12;
const OPENING_MS = 1000;

/** What was hidden, or absent, when the pointer came over each value. It is emptied by every action. */
let hiddenBeside = new WeakMap<Node, Element>();
let seen = new WeakSet<Element>();
let hovered: { element: Element; time: number } | undefined;
let rules: { sheets: number; selectors: string[] } | undefined;

export function recordHovering(): void {
  onInput("pointerover", (event) => {
    const element = targetOf(event);
    hovered = { element, time: Date.now() };
    for (const host of ancestry(element).take(4)) {
      if (seen.has(host) || host.matches("html, body") || host.childElementCount > MAX_CHILDREN) continue;
      seen.add(host);
      for (const child of host.children) if (isHidden(child)) hiddenBeside.set(child, element);
    }
  });
}

/** A menu may be put at the end of the page. Its opener then says that it has one. */
export function noteAdded(records: MutationRecord[]): void {
  if (!hovered || Date.now() > hovered.time + OPENING_MS) return;
  const { element } = hovered;
  const isOpener = element.closest("[aria-haspopup], [aria-expanded]") !== null;
  for (const { addedNodes, target } of records) {
    const isBeside = target !== document.body && [...ancestry(element).take(3)].includes(target as Element);
    for (const node of isOpener || isBeside ? addedNodes : [])
      if (!node.contains(element)) hiddenBeside.set(node, element);
  }
}

/** What appears after a press or a key is that action's doing. */
export function forgetHovering(): void {
  seen = new WeakSet(ancestry(hovered?.element ?? null));
  hiddenBeside = new WeakMap();
  if (hovered) hovered.time = 0;
}

/** Reports the hovering that brought this element up, from the outermost menu inwards. */
export function reportHovering(target: Element, time: number): string[] {
  const openers = new Set<Element>();
  for (const part of [...ancestry(target)].reverse()) {
    const byScript = hiddenBeside.get(part);
    const host = byScript ?? hoveredByStyle(part);
    if (!host?.isConnected || part.contains(host)) continue;
    if (byScript && !popupAround(part) && !part.parentElement?.contains(host)) continue;
    openers.add(handleOf(host, part));
  }
  return [...openers].map((opener) => {
    const { selector, descriptor } = described(opener);
    return report({ time, tool: "hover", arguments: { selector }, targets: [descriptor] });
  });
}

function isHidden(element: Element): boolean {
  if (/^(script|style|template|input|option)$/.test(element.localName)) return false;
  const style = getComputedStyle(element);
  return style.visibility === "hidden" || hidesContent(element, style);
}

/** A control of the host that shows without the pointer, since that has a name to find it by. */
function handleOf(host: Element, revealed: Element): Element {
  if (roleOf(host)) return host;
  const controls = [...host.querySelectorAll("a[href], button, [role=button], [role=menuitem]")];
  return controls.find((control) => !revealed.contains(control) && isShown(control)) ?? host;
}

/** The element whose `:hover` gives this one a style that may be what shows it. */
function hoveredByStyle(element: Element): Element | undefined {
  for (const selector of revealingSelectors()) {
    try {
      if (!element.matches(selector)) continue;
      // It would show anyway, if another rule without the pointer says the same, but hovering then does no harm.
      const host = selector.slice(0, selector.lastIndexOf(":hover") + ":hover".length);
      const around = ancestry(element)
        .drop(1)
        .find((outer) => outer.matches(host));
      return around ?? [...(element.parentElement?.children ?? [])].find((beside) => beside.matches(host));
    } catch {
      // The list was split inside a pair of brackets.
    }
  }
  return undefined;
}

function revealingSelectors(): string[] {
  const sheets = [...document.styleSheets];
  if (rules?.sheets !== sheets.length) rules = { sheets: sheets.length, selectors: sheets.flatMap(selectorsIn) };
  return rules.selectors;
}

function selectorsIn(group: CSSStyleSheet | CSSGroupingRule): string[] {
  try {
    return [...group.cssRules].flatMap((rule) => {
      if (rule instanceof CSSImportRule) return rule.styleSheet ? selectorsIn(rule.styleSheet) : [];
      if (rule instanceof CSSMediaRule && !matchMedia(rule.conditionText).matches) return [];
      if (!(rule instanceof CSSStyleRule)) return rule instanceof CSSGroupingRule ? selectorsIn(rule) : [];
      if (!rule.selectorText.includes(":hover") || !REVEALING.some((name) => rule.style.getPropertyValue(name)))
        return [];
      return rule.selectorText.split(",").filter((selector) => /:hover\S*\s+\S/.test(selector.trim()));
    });
  } catch {
    return []; // another site's sheet can't be read
  }
}
