/** The user points at a text or a table. The page hears nothing of that click. */
import { phrase } from "../../bridge/phrases";
import { squash } from "../dom";
import { regionOf } from "../identity";
import { clean } from "../notation";
import { forgetRows } from "../rows";
import { isSecret, withSecretsMasked } from "../secrets";
import { TABLE } from "../table/grid-rows";
import { valueIdentityOf, wholeValueAround } from "../values";
import { onInput, report, send, targetOf, warn } from "./channel";
import { closeFields } from "./fields";
import { Marker } from "./marker";
import type { Purpose } from "./messages";
import { beginAction } from "./presses";

const MAX_TEXT_CHARS = 500;
const SWALLOWED = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick"] as const;

let purpose: Purpose | null = null;
let isSwallowing = false;
let tables = 0;
let menuTarget: Element | undefined;
const marker = new Marker("3px solid #6158ee");

/** Its listeners must come before the others'. */
export function recordPointing(): void {
  onInput("pointermove", (event) => purpose && marker.surround(meant(targetOf(event), purpose)));
  for (const type of SWALLOWED) {
    onInput(type, (event) => {
      if (type === "pointerdown") isSwallowing = purpose !== null;
      if (!isSwallowing || (type === "click" && !event.detail)) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      if (type === "pointerdown" && purpose) reportPointed(targetOf(event), purpose);
    });
  }
  onInput("keydown", (event) => {
    if (!purpose || event.key !== "Escape") return;
    event.stopImmediatePropagation();
    send({ kind: "gaveUpPointing" });
  });
  onInput("contextmenu", (event) => {
    menuTarget = targetOf(event);
  });
}

export function point(given: Purpose | null): void {
  purpose = given;
  if (!given) marker.remove();
}

/** At what the browser's menu was opened on. If that was before the recording began, the user points again. */
export function pointAtMenu(given: Purpose): void {
  const selection = getSelection();
  const node = selection?.isCollapsed === false ? selection.getRangeAt(0).commonAncestorContainer : undefined;
  const element = menuTarget ?? (node instanceof Element ? node : node?.parentElement);
  if (element) reportPointed(element, given);
}

function meant(hit: Element, given: Purpose): Element {
  return given === "table" ? (hit.closest(TABLE) ?? hit.closest("ul, ol, [role=list]") ?? hit) : wholeValueAround(hit);
}

/** The stamp stands for the descriptor that comes with it. */
function callFor(given: Purpose, text: string) {
  if (given === "check") return { tool: "wait_for", arguments: { text } };
  if (given !== "table") return { tool: "get_tab_content", arguments: { selector: "[w1]" } };
  const name =
    document.title
      .replace(/[^\p{L}\p{N}]+/gu, "-")
      .replace(/^-|-$/g, "")
      .slice(0, 40) || "table";
  return {
    tool: "read_table",
    arguments: { selector: "[w1]", save_to: `tables/${name}${++tables > 1 ? `-${tables}` : ""}.csv` },
  };
}

function reportPointed(hit: Element, given: Purpose): void {
  const element = meant(hit, given);
  const [text = ""] = withSecretsMasked([clean(squash((element as HTMLElement).innerText ?? element.textContent))]);
  if (!text || isSecret(element) || (given !== "table" && text.length > MAX_TEXT_CHARS)) {
    warn(phrase("point_at_short_text"));
    return;
  }
  const time = beginAction();
  closeFields();
  forgetRows();
  const target = given === "table" ? regionOf(element) : valueIdentityOf(element, given === "watch");
  const pointed = { purpose: given, text: text.slice(0, MAX_TEXT_CHARS) };
  report({ time, ...callFor(given, pointed.text), targets: [target], pointed });
  point(null);
  element.animate([{ outline: "3px solid #6158ee" }, { outline: "3px solid #6158ee00" }], {
    delay: 1500,
    duration: 300,
    fill: "backwards",
  });
}
