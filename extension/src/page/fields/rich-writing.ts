/** Putting text or HTML in the place of a rich editor's selection. */

import { escapeHtml } from "../escapes";
import { sendKey } from "../keyboard";
import { lastKeyOf, UNKNOWN_KEY } from "../keys";
import { askWorld } from "../world/channel";
import { insert } from "./insert";
import type { Way } from "./job";
import { shownAddress } from "./rich-markdown";

// ProseMirror takes such a paste for its own: it keeps the spaces, and reads no Markdown into the text.
const OWN_PASTE = 'data-pm-slice="1 1 []"';

export function selectRange(startNode: Node, start: number, endNode: Node, end: number): void {
  getSelection()?.setBaseAndExtent(startNode, start, endNode, end);
  // An editor learns of it from this event, which a browser sends later, and to a hidden tab much later.
  document.dispatchEvent(new Event("selectionchange"));
}

export function writeText(editor: Element, text: string, way: Way): void {
  const data: Record<string, string> = { "text/plain": text };
  if (way.endsWith("html"))
    data["text/html"] = asRich(paragraphsOf(text, way === "spaced html", editor.matches(".ProseMirror")));
  if (way !== "typed" && askWorld("sendClipboardEvent", editor, "paste", data)?.isHandled) return;
  betweenKeys(editor, text, () => insert(editor, text));
}

/** By key events an editor knows that it has unsaved work, and a type-ahead that it should open. */
export function betweenKeys(editor: Element, text: string, change: () => void): void {
  sendKey(editor, "keydown", UNKNOWN_KEY);
  change();
  sendKey(editor, "keyup", lastKeyOf(text));
}

export function writeHtml(editor: Element, html: string, text: string): void {
  if (askWorld("sendClipboardEvent", editor, "paste", { "text/html": asRich(html), "text/plain": text })?.isHandled)
    return;
  document.execCommand("insertHTML", false, html);
}

/** Only an image that the document had stays one. Any other would send its address's text to another site. */
export function parsed(html: string, knownImages: string[]): HTMLElement {
  const { body } = new DOMParser().parseFromString(html, "text/html");
  for (const image of body.querySelectorAll("img")) {
    const given = image.getAttribute("src") ?? "";
    const known = knownImages.find((src) => [src, shownAddress(src)].includes(given));
    if (known) image.setAttribute("src", known);
    else image.replaceWith(`![${image.alt}](${given})`);
  }
  return body;
}

/** HTML drops the spaces at a line's ends and in a run, unless they are no-break ones. */
function paragraphsOf(text: string, keepsSpaces: boolean, isProseMirror: boolean): string {
  const escaped = escapeHtml(text);
  const spaced = keepsSpaces ? escaped.replace(/^ | $| (?= )/gm, "&nbsp;") : escaped;
  const lines = spaced
    .split("\n")
    .map((line, index) => `<p${index || !isProseMirror ? "" : ` ${OWN_PASTE}`}>${line}</p>`);
  return lines.join("");
}

/** TinyMCE takes HTML of bare paragraphs for plain text, and joins them. */
const asRich = (html: string) => html.replace("<p>", "<p  >");
