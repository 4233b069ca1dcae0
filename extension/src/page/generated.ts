/** Text that a style sheet puts before or after an element. Asking every element for it would double a read's time. */

const PSEUDO = /::?(before|after)\b/g;
// An icon font's glyphs and a separator's dot say nothing.
const SAYS_SOMETHING = /[\p{L}\p{N}\p{Sc}%*✓✔✗✘]/u;
const MAY_GENERATE = /@import|(?<![\w-])content\s*:\s*(?:attr|var|["'](?!["']\s*[;}!]|\\[ef]\w{3}["']))/i;
const STRING_OR_ATTRIBUTE = /"((?:[^"\\]|\\.)*)"|attr\(([\w-]+)[^)]*\)|(url|image-set|[\w-]*gradient)\([^)]*\)|\/.*/g;

const known = new WeakMap<CSSStyleSheet, { rules: number; selectors: string[] }>();
let candidates = new Set<Element>();
let hasClosedSheets = false;
let silentLooks = new Set<string>();

export function findGenerated(): void {
  [hasClosedSheets, silentLooks] = [false, new Set()];
  const sheets = [...document.styleSheets, ...(BROWSER === "chrome" ? document.adoptedStyleSheets : [])];
  const selectors = sheets.flatMap(selectorsOf);
  // `:is` passes over a selector that this browser doesn't know.
  candidates = new Set(selectors.length ? document.querySelectorAll(`:is(${selectors.join()})`) : []);
}

export function generatedText(element: Element, isInShadow: boolean): { before: string; after: string } | undefined {
  // Another site's sheet can't be read. There, one element of each look is asked, of those that have no children.
  const isKnown = candidates.has(element);
  if (!isKnown && (!(hasClosedSheets || isInShadow) || element.firstElementChild)) return undefined;
  const look = isKnown
    ? ""
    : `${element.localName} ${element.getAttribute("class")} ${element.parentElement?.getAttribute("class")}`;
  if (silentLooks.has(look)) return undefined;
  const [before, after] = [textAt(element, "::before"), textAt(element, "::after")];
  if (look && !before && !after) silentLooks.add(look);
  return before || after ? { before, after } : undefined;
}

function textAt(element: Element, pseudo: string): string {
  const style = getComputedStyle(element, pseudo);
  let text = "";
  for (const [, string, attribute] of style.content.matchAll(STRING_OR_ATTRIBUTE)) {
    text += attribute
      ? (element.getAttribute(attribute) ?? "")
      : (string ?? "").replace(/\\a ?/g, " ").replace(/\\(.)/g, "$1");
  }
  // An icon font may draw a letter as a picture.
  if (!SAYS_SOMETHING.test(text) || (text.length === 1 && /icon|awesome|glyph|symbol/i.test(style.fontFamily)))
    return "";
  const isUnseen = style.display === "none" || style.visibility !== "visible" || style.opacity === "0";
  const isTiny =
    Number.parseFloat(style.fontSize) < 2 ||
    Number.parseFloat(style.height) <= 1 ||
    style.transform.startsWith("matrix(0,");
  // A field may keep a copy of its value in an attribute, to size a box by.
  if (isUnseen || isTiny || (style.content.includes("attr(") && element.querySelector("input"))) return "";
  const standsApart = style.display !== "inline" || style.marginLeft !== "0px" || style.marginRight !== "0px";
  return standsApart ? ` ${text} ` : text;
}

function selectorsOf(sheet: CSSStyleSheet): string[] {
  let rules: CSSRuleList;
  try {
    rules = sheet.cssRules;
  } catch {
    hasClosedSheets = true;
    return [];
  }
  let entry = known.get(sheet);
  if (entry?.rules !== rules.length) {
    // Searching a sheet's text is far quicker than walking its rules.
    const source = sheet.ownerNode?.textContent;
    entry = { rules: rules.length, selectors: !source || MAY_GENERATE.test(source) ? selectorsIn(rules, "") : [] };
    known.set(sheet, entry);
  }
  return entry.selectors;
}

function selectorsIn(rules: CSSRuleList, outer: string): string[] {
  const found: string[] = [];
  for (const rule of rules) {
    if (rule instanceof CSSImportRule && rule.styleSheet) found.push(...selectorsOf(rule.styleSheet));
    const { selectorText, style, cssRules } = rule as Partial<CSSStyleRule>;
    const selector = selectorText?.replaceAll("&", `:is(${outer || ":root"})`) ?? outer;
    const content = selector.includes("before") || selector.includes("after") ? (style?.content ?? "") : "";
    if (!/^(none|normal)$/.test(content) && SAYS_SOMETHING.test(content))
      found.push(selector.replace(/(^|[\s,>+~])(?=::?(before|after))/g, "$1*").replace(PSEUDO, ""));
    if (cssRules?.length) found.push(...selectorsIn(cssRules, selector));
  }
  return found;
}
