/** The steps of `fill`, as the background asks for them. */
import { phrase } from "../../bridge/phrases";
import { watch } from "../activity";
import { isBox, isEditable } from "../controls";
import { ancestry, focused } from "../dom";
import { dropFocus, moveFocus } from "../focus";
import { acceptEdit, elementOf, hold, holdInstead, peek } from "../held";
import { describe, stale } from "../locate";
import { highlight, reach } from "../reach";
import { isSecret, rememberSecret } from "../secrets";
import { pageTimers } from "../timers";
import { isCodeEditor, isKeySink, isTerminal } from "./code";
import { codeJob } from "./code-job";
import { isCode, lettersOf } from "./compare";
import { fieldOf, standsForSelect } from "./field";
import { announce } from "./insert";
import { type Check, invalid, type Job, type Request, readOnly, shownValue, type Way } from "./job";
import { boxJob, listOf, selectJob, setText, takesText, textJob } from "./native";
import { isCombobox, isSearch, isTaken, Options, optionName, shownText } from "./options";
import { richJob } from "./rich-job";
import { richPartJob } from "./rich-part-job";
import { watchForPopup, watchForSuccessor } from "./surroundings";
import { textOf } from "./typing";

const NO_TEXT = "img, iframe, video, audio, object, embed, svg, canvas, hr, table";
const SUGGESTING = "[role=combobox], [aria-autocomplete], [autocomplete=off], [type=search]";
const EDITED_IN_PLACE = "td, li, [role=gridcell], [role=treeitem]";
const MAX_JOBS = 100;

const jobs = new Map<number, Job & { options?: Options; popup(): Element | null | undefined }>();

function jobOf(handle: number) {
  const job = jobs.get(handle);
  const successor = peek(handle)?.isConnected ? undefined : job?.successor?.();
  if (successor) holdInstead(handle, successor);
  if (!job || !elementOf(handle)) throw stale(phrase("the_field"));
  return job;
}

/** An empty `find` is how some callers leave it out, and must not cost a field its text. */
function withoutEmptyFind(request: Request, field: Element): Request {
  if (request.find !== "") return request;
  if (textOf(field) || isCodeEditor(field) || isSecret(field)) throw invalid(phrase("find_empty"));
  return { ...request, find: null };
}

const editingRoot = (element: Element) =>
  [...ancestry(element)].findLast((one) => isEditable(one) && one.contains(element));

/** The browser's own fields are filled at once. */
function begin(field: Element, part: Element, request: Request): Job {
  if (isCodeEditor(field)) return codeJob(field, request);
  if (isKeySink(field) && !isTerminal(field)) return codeJob(field, request);
  if (isEditable(field)) {
    if (field.ariaReadOnly === "true") throw readOnly(field);
    const contents = (one: Element) => `${one.textContent} ${one.querySelectorAll(NO_TEXT).length}`;
    const isWhole = request.find === null && contents(part) === contents(field);
    return isWhole ? richJob(field, request) : richPartJob(field, part, request);
  }
  const isMenu = isCombobox(field) && (!takesText(field) || field.matches("[readonly], [aria-readonly=true]"));
  if (takesText(field) && !isKeySink(field) && !isMenu) return textJob(field, request);
  if (request.find !== null) throw invalid(phrase("no_text_to_find_in", { element: describe(field) }));
  if (field instanceof HTMLSelectElement) return selectJob(field, request.value);
  if (isMenu || field.matches("[role=listbox]")) {
    const needsClick = field.ariaExpanded !== "true" && !field.querySelector("[role=option]")?.checkVisibility();
    return { kind: "menu", needsClick, check: () => ({ verdict: "wrong", value: null }) };
  }
  if (isKeySink(field)) {
    if (/[\r\n]/.test(request.value)) throw invalid(phrase("terminal_line_break"));
    const note = phrase("terminal_line_kept");
    return { kind: "terminal", check: () => ({ verdict: "close", value: null, note }) };
  }
  const other = field.matches("[type=file]") ? "upload_file" : "click or press_key";
  throw invalid(phrase("element_takes_no_text", { element: describe(field), tool: other }));
}

export const fieldApi = {
  /** `later` are the handles of the same call's other targets. */
  beginFill(wrapper: number, request: Request, later: number[]) {
    const part = fieldOf(elementOf(wrapper));
    const field = (!isCodeEditor(part) && editingRoot(part)) || part;
    if (!isBox(field)) reach(field);
    watch(field);
    highlight(field);
    if (isSecret(field)) rememberSecret(request.value);
    const hasOptions = field.matches("[role=listbox]") || (isCombobox(field) && !(takesText(field) && isSearch(field)));
    const options = hasOptions && !isBox(field) ? new Options(field, request.value) : undefined;
    const timers = pageTimers();
    const successor = watchForSuccessor(field);
    const popup = watchForPopup(field);
    // Such a field is drawn for one edit, and closes when the focus leaves.
    const editsInPlace = field === focused() && field.closest(EDITED_IN_PLACE) !== null;
    const job = isBox(field) ? boxJob(field, request.value) : begin(field, part, withoutEmptyFind(request, field));
    const handle = hold(field);
    jobs.set(handle, { ...job, options, popup, successor: job.editor ? job.successor : successor });
    if (jobs.size > MAX_JOBS) jobs.delete(jobs.keys().next().value as number);
    acceptEdit(field, later);
    const { kind, needsClick, keys, editor } = job;
    return {
      handle,
      name: describe(field),
      ...{ kind, needsClick, keys, hasOptions },
      isCode: isCode(request.value),
      mayBeLeft:
        kind === "input" && field.localName === "input" && !isCombobox(field) && !isSearch(field) && !editsInPlace,
      takesOnlyOptions: hasOptions && standsForSelect(field),
      // A type-ahead waits for a pause in the typing.
      suggests: field.matches(SUGGESTING) || (kind === "input" && pageTimers() > timers),
      editor: editor && { ways: editor.ways, markdown: editor.markdown },
      check: editor ? undefined : job.check(field),
    };
  },

  checkFill: (handle: number): Check => jobOf(handle).check(elementOf(handle)),

  acceptEdit: (handle: number, later: number[]) => acceptEdit(elementOf(handle), later),

  /** False past the last step, or where this way can't go on. */
  selectInEditor: (handle: number, way: Way, step: number) =>
    jobOf(handle).editor?.steps(way, "")[step]?.select() ?? false,

  editInEditor: (handle: number, way: Way, step: number, html: string) =>
    jobOf(handle).editor?.steps(way, html)[step]?.edit(),

  /** Gives how many letters and digits it holds, or null if there is nothing to delete. */
  selectInInput(handle: number): number | null {
    const field = elementOf(handle) as HTMLInputElement;
    moveFocus(field);
    field.select();
    return field.value ? lettersOf(field.value).length : null;
  },

  isExpanded: (handle: number) => elementOf(handle).ariaExpanded === "true",

  hasPopup: (handle: number) => Boolean(jobOf(handle).popup()),

  /** Whether a list that lacks the markup of options shows something with these words. */
  suggestsWithoutMarkup(handle: number, words: string): boolean {
    const popup = jobOf(handle).popup();
    return Boolean(!popup?.closest("[role=listbox]") && popup?.textContent.toLowerCase().includes(words));
  },

  returnTo: (handle: number) => moveFocus(elementOf(handle)),

  announceChange: (handle: number) => announce(elementOf(handle), "change"),

  /** A combobox that takes only its options drops any other text then. */
  leave(handle: number) {
    if (elementOf(handle) === focused()) dropFocus();
  },

  /** What a combobox shows as chosen. */
  shownChoice: (handle: number) => shownValue(shownText(elementOf(handle))),

  /** The option to click, or else those that there are. */
  findOption(handle: number, mayBePart: boolean) {
    const job = jobOf(handle);
    const option = job.options?.find(mayBePart);
    if (!option || !job.options) return { offered: listOf(job.options?.shown().map(optionName) ?? []) };
    job.check = job.options.checkFor(option);
    return { option: hold(option), isTaken: isTaken(option) };
  },

  /** False if the open menu has no search box of its own. */
  filterOptions(handle: number, value: string): boolean {
    const lists = jobOf(handle).options?.shown()[0]?.closest("[role=listbox]");
    const near = lists?.parentElement?.parentElement?.querySelector("input[type=search]");
    const box = [focused(), near].find((one) => one && one !== elementOf(handle) && takesText(one) && !one.readOnly);
    if (box) setText(box as HTMLInputElement, value);
    return Boolean(box);
  },
};
