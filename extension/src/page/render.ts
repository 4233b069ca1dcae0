/** The third pass of a read: the tree as lines of annotated Markdown. */

import type { Control } from "../protocol";
import { type Box, type Item, textOf } from "./boxes";
import { currentValue, iconName, isEditable, isField, nameOf, statesOf } from "./controls";
import { shorten, squash } from "./dom";
import { isCodeEditor } from "./fields/code";
import { documentOf } from "./fields/document";
import { inGroups } from "./fields/namesakes";
import { listed } from "./listing";
import { GATHERED } from "./normalise";
import {
  annotation,
  clean,
  endsWithAnnotation,
  FRAME_LINE,
  fenced,
  finish,
  hasAnnotation,
  joinLinks,
  linkText,
  quoted,
} from "./notation";
import { isSecret } from "./secrets";
import { annotationOf, controlSelector } from "./stamps";

const MAX_OPTIONS = 12;
const MAX_ALT = 80;
const NEAR = 3;
const SMALLEST_FRAME_PX = 10;
const SMALLEST_CANVAS_PX = 250;
const MAX_UNMARKED_LINES = 2;
const STANDS_ALONE = new RegExp(`^(#+ |${FRAME_LINE})`);
const HEADING = "h1, h2, h3, h4, h5, h6, [role=heading]";
const NAMED = "[alt]:not([alt='']), [aria-label], [aria-labelledby], [title]";

export interface Rendered {
  lines: string[];
  links: string[];
  frames: HTMLIFrameElement[];
  controls: Element[];
  listing: Control[];
  /** An editor's document was got by copying it, which a read of changes doesn't do. */
  hasCopied: boolean;
}

export interface Extras {
  links?: boolean;
  listing?: boolean;
  /** An editor that has no model in reach may be asked to copy its document. */
  mayCopy?: boolean;
}

class Lines {
  readonly done: string[] = [];
  private open = "";

  write(text: string): void {
    this.open += text;
  }

  add(lines: string[]): void {
    this.end();
    for (const line of lines) this.done.push(line);
  }

  end(): string[] {
    const line = this.open.replace(/ {2,}/g, " ").trim();
    if (line) this.done.push(line);
    this.open = "";
    return this.done;
  }
}

export function render(root: Box, extras: Extras): Rendered {
  const result: Rendered = { lines: [], links: [], frames: [], controls: [], listing: [], hasCopied: false };
  const secrets: string[] = [];
  const pictures = picturesBesideTitles(root);

  function linesOf(items: Item[]): string[] {
    const out = new Lines();
    for (const item of items) put(item, out);
    return out.end();
  }

  function put(item: Item, out: Lines): void {
    if (typeof item === "string") {
      for (const [index, line] of clean(item).split("\n").entries()) {
        if (index) out.end();
        out.write(line.replace(/\s/g, " "));
      }
      return;
    }
    const lines = shaped(item);
    if (item.isBlock) out.end();
    else if (item.spaced) out.write(" ");
    if (!lines) for (const child of item.children) put(child, out);
    else if (lines.length === 1 && !item.isBlock && !STANDS_ALONE.test(lines.join(""))) out.write(lines.join(""));
    else if (lines.length) out.add(lines);
    if (item.isBlock) out.end();
    else if (item.spaced) out.write(" ");
  }

  /** Undefined for a box that adds nothing to its children. */
  function shaped(box: Box): string[] | undefined {
    if (box.kind === "control") return control(box, box.role ?? "");
    if (box.kind === "region") return region(box);
    const lines = structure(box);
    return box.role ? control(box, box.role, lines) : lines;
  }

  function structure(box: Box): string[] | undefined {
    const { element } = box;
    switch (box.kind) {
      case "heading": {
        const level = Number(element.localName[1]) || Number(element.getAttribute("aria-level")) || 2;
        const text = linesOf(box.children).join(" ");
        return text ? [`${"#".repeat(Math.min(level, 6))} ${text}`] : [];
      }
      case "list":
        return box.note ? [partLine(box), ...linesOf(box.children)] : undefined;
      case "item":
        return item(box);
      case "pre":
        return preformatted(box);
      case "table":
        return table(box);
      case "row": {
        const cells = box.children
          .filter((child) => typeof child !== "string")
          .map((cell) => linesOf([cell]).join(" "));
        return cells.some(Boolean) ? [`|${cells.map((cell) => cell.replaceAll("|", "\\|")).join("|")}|`] : [];
      }
      case "image": {
        const alt = squash(clean(element.getAttribute("alt") ?? ""));
        return alt && !box.role ? [` ![${shorten(alt, MAX_ALT)}] `] : [];
      }
      case "frame":
        if (element.clientWidth < SMALLEST_FRAME_PX || element.clientHeight < SMALLEST_FRAME_PX) return [];
        return [FRAME_LINE + (result.frames.push(element as HTMLIFrameElement) - 1)];
    }
    return undefined;
  }

  function item({ element, children, isBlock }: Box): string[] {
    const lines = linesOf(children);
    const [first] = lines;
    if (!first || !isBlock || /^([#`|]|!\[)/.test(first) || first[0] === FRAME_LINE) return lines;
    const list = element.parentElement;
    // A menu's entries are plain enough without a marker, but a rank says something.
    if (endsWithAnnotation(first) && !showsRank(element)) return lines;
    lines[0] = `${list instanceof HTMLOListElement ? `${ordinal(element, list)}.` : "-"} ${first}`;
    return lines;
  }

  function preformatted(box: Box): string[] {
    const lines = linesOf(box.children);
    if (lines.some((line) => hasAnnotation(line) || line[0] === FRAME_LINE)) return lines;
    return lines.length ? fenced(clean(textOf(box)).replaceAll("\xa0", " ").trimEnd()) : [];
  }

  function table(box: Box): string[] {
    const lines = linesOf(box.children);
    const header = lines.findIndex((line) => line[0] === "|");
    if (header >= 0 && lines.length > 1 && box.element.querySelector("th, [role=columnheader]")) {
      lines.splice(header + 1, 0, `${"|-".repeat((lines[header]?.match(/(?<!\\)\|/g)?.length ?? 2) - 1)}|`);
    }
    return box.note ? [partLine(box), ...lines] : lines;
  }

  function region(box: Box): string[] {
    const { element, role, children } = box;
    const lines = linesOf(children);
    if (role === GATHERED) return [`${role} with ${box.note} ${annotation(annotationOf(element))}`, ...lines];
    if (box.note) return [`${role} ${partLine(box)}`, ...lines];
    if (!lines.length && !(role === "canvas" && element.clientWidth >= SMALLEST_CANVAS_PX)) return [];
    const isInner = role === "nav" && element.parentElement?.closest("header, footer, nav");
    const isSmall = /^(form|search|aside)$/.test(role ?? "") && lines.length <= MAX_UNMARKED_LINES;
    if (isInner || isSmall) return lines; // no main region
    const label = squash(element.getAttribute("aria-label"));
    const named = label && /dialog|canvas|listbox/.test(role ?? "") ? ` ${quoted(shorten(label, MAX_ALT))}` : "";
    return [`${role}${named} ${annotation(annotationOf(element))}`, ...lines];
  }

  function control(box: Box, role: string, content?: string[]): string[] {
    const { element, target = element } = box;
    const selector = controlSelector(target);
    const states = statesOf(element).map((state) => ` ${clean(state)}`);
    result.controls.push(target);
    const annotated = (words: string, text = "") => {
      const written = words + states.join("");
      if (extras.listing) result.listing.push(listed(element, selector, role, text));
      return `${written} ${annotation(selector)}`;
    };
    if (isCodeEditor(element) || (role === "textbox" && isEditable(element))) return editor(element, annotated);
    if (isField(element) || isEditable(element) || /^(slider|spinbutton|video|audio)$/.test(role)) {
      return [` ${annotated(role + field(element))} `];
    }
    const inner = content ?? linesOf(withoutImages(box.children));
    const isNamedByText = inner[0] && !hasAnnotation(inner[0]) && inner[0][0] !== FRAME_LINE;
    const [first = "", ...rest] = isNamedByText || box.kind === "row" ? inner : ["", ...inner];
    const [, heading = "", shown = ""] = first.trim().match(/^(#+ |- )?(.*)$/s) ?? [];
    // A glyph such as × says little, where the page has a label for it.
    const isGlyph = !/[\p{L}\p{N}]/u.test(shown) && element.hasAttribute("aria-label");
    const otherName = () => (pictures.has(box) ? "image" : iconName(element));
    const text = shown && !isGlyph ? shown : clean(inner.length > 1 ? (element.ariaLabel ?? "") : otherName());
    if (role === "link") return [heading + annotated(linkText(text) + address(element), text), ...rest];
    if (box.kind === "row") return [annotated(`${text} ${role}`, text), ...rest];
    if (role === "clickable" && shown) return [heading + annotated(linkText(text), text), ...rest];
    const label = role === "combobox" && element.matches("[aria-label], [aria-labelledby]") ? nameOf(element) : "";
    const name = label && label !== text ? `${quoted(label)} = "${text}"` : `"${text}"`;
    return [`${heading} ${annotated(`${role} ${name}`, label || text)} `, ...rest];
  }

  /** A document of several lines stands under its editor, so that a change shows only its own lines. */
  function editor(element: Element, annotated: (words: string) => string): string[] {
    const { text, remarks, isCopied } = documentOf(element, extras.mayCopy ?? false);
    result.hasCopied ||= isCopied;
    const name = nameOf(element);
    const start = name ? `textbox ${quoted(name)}` : "textbox";
    const end = remarks.map((remark) => ` ${remark}`).join("");
    if (!text.includes("\n")) return [` ${annotated(`${start}${text ? ` = ${quoted(text)}` : ""}${end}`)} `];
    return [annotated(start + end), ...fenced(clean(text))];
  }

  function field(element: Element): string {
    if (isSecret(element) && element.value.length > 2) secrets.push(element.value);
    const [name, value] = [nameOf(element), currentValue(element)];
    const said = `${name ? ` ${quoted(name)}` : ""}${value ? ` = ${quoted(value)}` : ""}`;
    if (!(element instanceof HTMLSelectElement)) return said;
    const options = [...element.options].filter((option) => !option.hidden);
    const listed = element === root.element ? options : options.slice(0, Math.max(MAX_OPTIONS, element.size));
    const more = options.length > listed.length ? `, … ${options.length - listed.length} more` : "";
    return `${said} (${inGroups(listed)}${more})`;
  }

  function address(element: Element): string {
    const { href } = element as HTMLAnchorElement;
    if (!extras.links || typeof href !== "string" || !/^(https?|mailto|tel):/.test(href)) return "";
    result.links.push(href);
    return `(${clean(href)})`;
  }

  ordinals = new WeakMap();
  result.lines = joinLinks(linesOf([root]).filter(saysSomethingNew)).map((line) =>
    finish(line.startsWith(" ") && hasAnnotation(line) ? line.trim() : line),
  );
  // A plain field may repeat a secret, as one for "show password" does.
  for (const secret of secrets) {
    const masked = (line: string) => line.replace(/"(?:[^"\\]|\\.)*"/g, (text) => text.replaceAll(secret, "…"));
    result.lines = result.lines.map((line) => (line.includes(secret) ? masked(line) : line));
    for (const one of result.listing) {
      for (const part of ["value", "before", "after", "context"] as const)
        one[part] = one[part].replaceAll(secret, "…");
    }
  }
  return result;
}

const partLine = ({ element, note }: Box) =>
  `(Shows ${note}. Scroll for the rest) ${annotation(annotationOf(element))}`;

/** A card's picture is often described by the card's own title. */
function saysSomethingNew(line: string, index: number, lines: string[]): boolean {
  const alt = line.match(/^!\[([^\]]*?)…?\]$/)?.[1];
  return !alt || !near(lines, index).some((other) => other.includes(alt) && !other.includes(`![${alt}`));
}

/** Links that are only a picture, next to a title that leads to the same place. "Read more" or a price is no title. */
function picturesBesideTitles(root: Box): Set<Box> {
  const links: Box[] = [];
  const collect = (item: Item) => {
    if (typeof item === "string") return;
    if (item.role === "link") links.push(item);
    else item.children.forEach(collect);
  };
  collect(root);
  const leadsTo = ({ element }: Box) => element.getAttribute("href")?.replace(/^(#|javascript:).*/s, "");
  const isTitleOf = (link: Box, other: Box) => {
    const title = leadsTo(link) && leadsTo(link) === leadsTo(other) && squash(textOf(other)).toLowerCase();
    if (!title) return false;
    if (!link.element.matches(NAMED) && !link.element.querySelector(NAMED)) return true;
    const name = iconName(link.element).toLowerCase().replace(/…$/, "");
    const isHeading = other.element.closest(HEADING) || other.element.querySelector(HEADING);
    return isHeading || name.includes(title) || title.includes(name);
  };
  return new Set(
    links.filter(
      (link, at) =>
        !textOf(link).trim() &&
        link.element.querySelector("img") &&
        near(links, at).some((other) => isTitleOf(link, other)),
    ),
  );
}

const near = <T>(all: T[], index: number) => all.slice(Math.max(index - NEAR, 0), index + NEAR + 1);

function showsRank(item: Element): boolean {
  if (!(item.parentElement instanceof HTMLOListElement) || item.closest("nav")) return false;
  const { display, listStyleType } = getComputedStyle(item);
  return display.includes("list-item") && listStyleType !== "none";
}

let ordinals = new WeakMap<Element, number>();

function ordinal(item: Element, list: HTMLOListElement): number {
  if (!ordinals.has(item)) {
    const items = [...list.children].filter((one) => one instanceof HTMLLIElement && one.checkVisibility());
    const step = list.reversed ? -1 : 1;
    let next = list.reversed && !list.hasAttribute("start") ? items.length : list.start;
    for (const one of items as HTMLLIElement[]) {
      const number = one.hasAttribute("value") ? one.value : next;
      ordinals.set(one, number);
      next = number + step;
    }
  }
  return ordinals.get(item) ?? 1;
}

/** Inside a control, an image's description counts only where there is no text. */
function withoutImages(items: Item[]): Item[] {
  return items.flatMap((item): Item[] => {
    if (typeof item === "string" || item.role) return [item];
    return item.kind === "image" ? [] : [{ ...item, children: withoutImages(item.children) }];
  });
}
