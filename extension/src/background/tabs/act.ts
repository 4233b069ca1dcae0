/** One action, from the state before it to the report of what changed. */

import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import type { Acted, BrowserCalls, Fill, Tab, Target, TypeText } from "../../protocol";
import { allNew, type Changes, changesBetween, isChange, withoutRedrawn } from "./changes";
import { answerDialogs, answerInPage } from "./dialogs";
import type { Frame } from "./frame";
import { HELD_DIALOGS, Holder } from "./holding";
import { Input } from "./input";
import { noteStart } from "./outcome";
import type { Page } from "./page";
import { PageSettler } from "./settler";
import { addressOf, asTab, sleep, tabById, tabJustSeen } from "./tabs";
import { fill, fillForm, typeText } from "./typing";
import { upload } from "./uploading";

const NEW_TAB_MS = 3000;
const CLOSING_MS = 30;
const MAX_SECOND_LOOK_MS = 700;
// These let the page settle by themselves.
const TYPING = new Set(["fill", "fillform", "typetext"]);
const NEVER_REPEATED = new Set(["typetext", "follow", "travel"]);

type Call = BrowserCalls["page.act"]["call"];
type Report = Changes & Pick<Acted, "tab" | "navigated" | "is_shortened">;

export async function act(page: Page, call: Call): Promise<Omit<Acted, "notes">> {
  const { tab } = page;
  const { target } = call;
  const frame = target ? page.frameOf(target) : page.top;
  const settler = new PageSettler(page, frame.id);
  const before = await tabJustSeen(tab.id);
  let input: Input | undefined;
  let kept: Frame[] = [];
  try {
    // Looking answers no question, so the last action's answer stands.
    const onlyLooks = call.action.action === "wait" || call.action.action === "scroll";
    const policy = onlyLooks ? null : { accept: call.accept_dialogs, only: call.only_dialogs, answer: call.answer };
    const holdId = policy && call.hold_id;
    if (holdId) Object.assign(policy, HELD_DIALOGS);
    const [isTrusted, front] = await Promise.all([answerDialogs(tab, policy, frame.id), frontTab(before)]);
    await takeBaseline(page, call);
    const words = call.is_recorded ? await page.words(false).catch(() => []) : [];
    // A busy page answers late, so this also keeps input from waiting in its queue, where Stop can't recall it.
    const { frames, earlier_values } = await confirmTargets(page, call);
    page.signal.throwIfAborted();
    input = new Input(page, frame, settler, isTrusted);
    kept = call.keeps_forms ? frames : [];
    await Promise.all(kept.map((one) => one.call("keepForms", true)));
    noteStart(input, words, call.is_recorded ? frames : []);
    const [value, report] = await performAndReport(input, call, holdId);
    const newTabs = await arrivals(settler.seen.newTabs, front);
    if (settler.isStillLoading) tab.notes.remark(phrase("still_loading"));
    if (tab.devtools.policy.answer !== null) tab.notes.remark(phrase("answer_unused"));
    tab.devtools.policy.answer = null;
    if (policy && tab.devtools.refusal) tab.notes.remark(phrase("input_simulated", { cause: tab.devtools.refusal }));
    // Our own real input has told the page that a person took over.
    if (policy && (isTrusted || call.answer !== null))
      void answerInPage(tab, { ...tab.devtools.policy, isHeld: false }, frame.id);
    // Only the page can tell a late question of this action from one that the user brings up.
    if (holdId) tab.devtools.policy.approved ??= [];
    return { ...report, value, earlier_values, new_tabs: newTabs };
  } catch (error) {
    if (!input?.hasBegun || !(await hasClosed(tab.id))) throw error;
    tab.notes.remark(phrase("tab_closed_itself", { tab: tab.id }));
    if (before.openerTabId !== undefined) tab.notes.remark(phrase("tab_was_opened_by", { tab: before.openerTabId }));
    const closed = { ...asTab(before), url: page.checked.url };
    return { tab: closed, ...allNew([]), navigated: false, new_tabs: [], has_closed: true };
  } finally {
    settler.close();
    await Promise.allSettled(kept.map((one) => one.call("keepForms", false)));
  }
}

async function performAndReport(input: Input, call: Call, holdId?: string | null): Promise<[string | null, Report]> {
  const performWhole = async () => {
    const value = await perform(input, call);
    input.hasBegun = true;
    return value;
  };
  const report = () => reportOn(input, call);
  if (!holdId) return [await performWhole(), await report()];
  const { action } = call;
  // Typing adds to what is there, so only its last Enter can be done again.
  const endsLine = action.action === "typetext" && /^.*\n$/.test(action.text);
  const pressEnter = () => perform(input, { ...call, action: { action: "typetext", text: "\n" } });
  const repeat = endsLine ? pressEnter : NEVER_REPEATED.has(action.action) ? undefined : performWhole;
  return new Holder(holdId, input).oversee(performWhole, repeat, report);
}

/** Gives their frames, and what each field that is to be filled holds now. */
async function confirmTargets(page: Page, { target, action, is_recorded }: Call) {
  const inForm = action.action === "fillform" ? [...action.fields.map((field) => field.target), action.submit] : [];
  const targets = (inForm.length ? inForm : [target]).filter((found) => found !== null);
  const fills = action.action === "fill" || action.action === "fillform";
  const frames: Frame[] = [];
  const values = new Map<Target, string | null>();
  for (const group of Map.groupBy(targets, ({ document }) => document).values()) {
    const [frame, handles] = [page.frameOf(group[0] as Target), group.map(({ handle }) => handle)];
    const held = await frame.call("confirm", handles, is_recorded, fills);
    for (const [at, member] of group.entries()) values.set(member, held[at] ?? null);
    frames.push(frame);
  }
  return { frames, earlier_values: targets.map((member) => values.get(member) ?? null) };
}

/** "Nothing changed" is a claim too, so it is made only after a second look. */
async function reportOn(
  { page, frame, settler, isTrusted, unsent }: Input,
  { action, target, is_for_model }: Call,
): Promise<Report> {
  page.follow();
  if (!TYPING.has(action.action)) await settler.settle();
  let report = await whatChanged(page, is_for_model);
  const { seen } = settler;
  const hasChanged = () => isChange(unsent ? changesBetween(unsent, page.baseline?.lines ?? []) : report);
  const isSilent = () =>
    !hasChanged() && !report.navigated && page.tab.notes.isEmpty && !seen.newTabs.size && !seen.hasDownload;
  const isClick = action.action === "click" && !/^(textbox|searchbox|password)$/.test(target?.descriptor.role ?? "");
  const isEnter =
    (action.action === "press" && /enter|return/i.test(action.key)) || ("submit" in action && action.submit);
  const deadline = Date.now() + MAX_SECOND_LOOK_MS;
  while (isSilent() && (isClick || isEnter) && report.tab.url === page.checked.url && Date.now() < deadline) {
    if (!(await settler.answersLate())) break;
    await settler.settle();
    report = await whatChanged(page, is_for_model);
  }
  if (isSilent() && seen.isNavigating && !settler.isStillLoading) {
    // It began to leave during that read.
    await settler.settle();
    report = await whatChanged(page, is_for_model);
  }
  if (action.action === "hover" && !isTrusted && !isChange(report)) {
    throw new TabwrightError("unavailable", phrase("hover_unanswered"));
  }
  const mayHaveDrawn = target && (action.action === "drag" || (isSilent() && /^(click|press)$/.test(action.action)));
  const drawn = mayHaveDrawn && (await frame.call("changeOfDrawings").catch(() => null));
  if (drawn) page.tab.notes.remark(drawn);
  const look = isSilent() && isClick && (await frame.call("changeOfLook").catch(() => null));
  if (look) page.tab.notes.remark(look);
  if (isSilent() && (isClick || isEnter) && seen.hasPosted) page.tab.notes.remark(phrase("sent_without_answer"));
  return report;
}

async function hasClosed(tabId: number): Promise<boolean> {
  await sleep(CLOSING_MS);
  return chrome.tabs.get(tabId).then(
    () => false,
    () => true,
  );
}

async function takeBaseline(page: Page, { target, action }: Call): Promise<void> {
  try {
    const current =
      target && !target.frame_id ? target.document : await page.top.call("about").then(() => page.top.document);
    if (page.baseline?.document !== current) page.baseline = await page.read();
  } catch (error) {
    // One can go back from a page that can't be read.
    if (action.action !== "travel" || (error as TabwrightError).code !== "unavailable") throw error;
  }
}

/** Gives what a field holds after typing. */
async function perform(input: Input, { action, target }: Call): Promise<string | null> {
  const handle = target?.handle ?? 0;
  if (action.action === "fill") {
    if (target) await input.clearChoice(target, action.value);
    return fill(input, handle, action);
  }
  if (action.action === "typetext") return typeText(input, handle, action.text);
  await performOther(input, action, target);
  return null;
}

async function performOther(
  input: Input,
  action: Exclude<Call["action"], Fill | TypeText>,
  target: Target | null,
): Promise<void> {
  const { page, frame } = input;
  const handle = target?.handle ?? 0;
  switch (action.action) {
    case "click":
      if (target) await input.clearChoice(target, null);
      return input.click(handle, action);
    case "follow":
      return input.follow(handle, action);
    case "fillform":
      return fillForm(input, action);
    case "press":
      return input.press(handle, action.key);
    case "hover":
      return input.hover(handle, action.at);
    case "drag":
      return input.drag(handle, action);
    case "attach":
      return upload(input, handle, action.path);
    case "travel":
      return input.travel(action);
    case "wait":
      return input.wait(action);
    default: {
      const remark = await frame.call("perform", target?.handle ?? null, action);
      if (remark) page.tab.notes.remark(remark);
    }
  }
}

export async function whatChanged(page: Page, isForModel = false): Promise<Report> {
  const { tab } = page;
  const before = page.baseline;
  const after = await page.read().catch(() => undefined);
  const now = await tabById(tab.id);
  if (!after) {
    tab.notes.remark(phrase("page_unreadable_now"));
    return { tab: asTab(now), ...allNew([]), navigated: false };
  }
  page.baseline = after;
  const navigated = before?.document !== after.document;
  const changes = before && !navigated ? changesBetween(before.lines, after.lines) : allNew(after.lines);
  const text = before && isForModel ? withoutRedrawn(changes.text, before.lines, after.lines) : changes.text;
  // The address of the document that was read, which is what the host must check.
  return {
    tab: { ...asTab(now), url: page.top.url },
    ...changes,
    text,
    is_shortened: text !== changes.text,
    navigated,
  };
}

async function frontTab({ windowId, active }: chrome.tabs.Tab): Promise<number | undefined> {
  return active ? undefined : (await chrome.tabs.query({ windowId, active: true }))[0]?.id;
}

/** The tabs that an action opened. From a tab in the background, they don't stay in front. */
async function arrivals(ids: Set<number>, front: number | undefined): Promise<Tab[]> {
  if (ids.size && front !== undefined) await chrome.tabs.update(front, { active: true }).catch(() => undefined);
  const deadline = Date.now() + NEW_TAB_MS;
  for (;;) {
    const tabs = (await Promise.all([...ids].map((id) => chrome.tabs.get(id).catch(() => [])))).flat();
    const isLoading = tabs.some((tab) => tab.status === "loading" || addressOf(tab) === "about:blank");
    if (!isLoading || Date.now() > deadline) return tabs.map(asTab);
    await sleep(30);
  }
}
