/** One action, from the state before it to the report of what changed. */
import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import type { Acted, BrowserCalls, Tab, Target } from "../../protocol";
import { changesBetween } from "./changes";
import { answerDialogs, answerInPage } from "./dialogs";
import { HELD_DIALOGS, Holder } from "./holding";
import { Input } from "./input";
import type { Page } from "./page";
import { PageSettler } from "./settler";
import { noteStart } from "./signs";
import { addressOf, asTab, sleep, tabById, tabJustSeen } from "./tabs";
import { fill, fillForm, typeText } from "./typing";
import { upload } from "./uploading";

const NEW_TAB_MS = 3000;
const CLOSING_MS = 30;
const MAX_SECOND_LOOK_MS = 700;
const SIMULATED = "The browser refused its debugger, so the input was simulated, which some pages ignore.";
const SETTLE_THEMSELVES = new Set(["fill", "fillform", "typetext"]);
const NEVER_REPEATED = new Set(["typetext", "follow", "travel"]);

type Call = BrowserCalls["page.act"]["call"];
type Report = Pick<Acted, "tab" | "text" | "navigated">;

export async function act(page: Page, call: Call): Promise<Acted> {
  const { tab } = page;
  const { target } = call;
  const frame = target ? page.frameOf(target) : page.top;
  const settler = new PageSettler(page, frame.id);
  const before = await tabJustSeen(tab.id);
  let input: Input | undefined;
  try {
    // Looking answers no question, so the last action's answer stands.
    const onlyLooks = call.action.action === "wait" || call.action.action === "scroll";
    const policy = onlyLooks ? null : { accept: call.accept_dialogs, answer: call.answer };
    const holdId = policy && call.hold_id;
    if (holdId) Object.assign(policy, HELD_DIALOGS);
    const [isTrusted, front] = await Promise.all([answerDialogs(tab, policy, frame.id), frontTab(before)]);
    await takeBaseline(page, call);
    noteStart(page);
    // A busy page answers late, so this also keeps input from waiting in its queue, where Stop can't recall it.
    await confirmTargets(page, call);
    page.signal.throwIfAborted();
    input = new Input(page, frame, settler, isTrusted);
    const [value, report] = await performAndReport(input, call, holdId);
    const newTabs = await arrivals(settler.seen.newTabs, front);
    if (settler.isStillLoading) tab.note("The page is still loading.");
    if (tab.devtools.policy.answer !== null) tab.note("No prompt opened, so the answer was not used.");
    tab.devtools.policy.answer = null;
    if (policy && tab.devtools.refusal) tab.note(`${SIMULATED} It said: ${tab.devtools.refusal}`);
    // Our own real input has told the page that a person took over.
    if (policy && (isTrusted || call.answer !== null)) void answerInPage(tab, tab.devtools.policy, frame.id);
    return { ...report, value, notes: page.takeNotes(), new_tabs: newTabs };
  } catch (error) {
    if (!input?.hasBegun || !(await hasClosed(tab.id))) throw error;
    const opener = before.openerTabId === undefined ? "" : ` It was opened by tab ${before.openerTabId}.`;
    const notes = [...page.takeNotes(), `Tab ${tab.id} closed after this.${opener}`];
    return {
      tab: { ...asTab(before), url: page.checked.url },
      text: "",
      navigated: false,
      notes,
      new_tabs: [],
      has_closed: true,
    };
  } finally {
    settler.close();
  }
}

async function performAndReport(input: Input, call: Call, holdId?: string | null): Promise<[string | null, Report]> {
  const performWhole = () => perform(input, call);
  const report = () => outcomeOf(input, call);
  if (!holdId) return [await performWhole(), await report()];
  const { action } = call;
  // Typing adds to what is there, so only its last Enter can be done again.
  const endsLine = action.action === "typetext" && /^.*\n$/.test(action.text);
  const pressEnter = () => perform(input, { ...call, action: { action: "typetext", text: "\n" } });
  const repeat = endsLine ? pressEnter : NEVER_REPEATED.has(action.action) ? undefined : performWhole;
  return new Holder(holdId, input).oversee(performWhole, repeat, report);
}

async function confirmTargets(page: Page, { target, action }: Call): Promise<void> {
  const others = action.action === "fillform" ? [...action.fields.map((field) => field.target), action.submit] : [];
  const targets = [target, ...others].filter((one) => one !== null);
  for (const group of Map.groupBy(targets, ({ document }) => document).values()) {
    await page.frameOf(group[0] as Target).call(
      "confirm",
      group.map(({ handle }) => handle),
    );
  }
}

/** "Nothing changed" is a claim too, so it is made only after a second look. */
async function outcomeOf(
  { page, frame, settler, isTrusted, unsent }: Input,
  { action, target }: Call,
): Promise<Report> {
  page.follow();
  if (!SETTLE_THEMSELVES.has(action.action)) await settler.settle();
  let report = await whatChanged(page);
  const { seen } = settler;
  const hasChanged = () => (unsent ? changesBetween(unsent, page.baseline?.lines ?? []).length : report.text);
  const isSilent = () =>
    !hasChanged() && !report.navigated && !page.tab.notes.length && !seen.newTabs.size && !seen.hasDownload;
  const isClick = action.action === "click" && !/^(textbox|searchbox|password)$/.test(target?.descriptor.role ?? "");
  const isEnter =
    (action.action === "press" && /enter|return/i.test(action.key)) || ("submit" in action && action.submit);
  const deadline = Date.now() + MAX_SECOND_LOOK_MS;
  while (isSilent() && (isClick || isEnter) && report.tab.url === page.checked.url && Date.now() < deadline) {
    if (!(await settler.answersLate())) break;
    await settler.settle();
    report = await whatChanged(page);
  }
  if (action.action === "hover" && !isTrusted && !report.text) {
    throw new TabwrightError("unavailable", phrase("hover_unanswered"));
  }
  if (isSilent() && isClick) report.text = await frame.call("changeOfLook").catch(() => "");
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
  if (action.action === "fill") return fill(input, handle, action);
  if (action.action === "typetext") return typeText(input, handle, action.text);
  await performOther(input, action, target);
  return null;
}

async function performOther(input: Input, action: Call["action"], target: Target | null): Promise<void> {
  const { page, frame } = input;
  const handle = target?.handle ?? 0;
  switch (action.action) {
    case "click":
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
    case "scroll":
      return page.tab.note(await frame.call("scroll", target?.handle ?? null, action.direction));
    case "attach":
      return upload(input, handle, action.path);
    case "travel":
      return input.travel(action);
    case "wait":
      return input.wait(action);
  }
}

async function whatChanged(page: Page): Promise<Report> {
  const { tab } = page;
  const before = page.baseline;
  const after = await page.read().catch(() => undefined);
  const now = await tabById(tab.id);
  if (!after) return { tab: asTab(now), text: "The page can't be read now.", navigated: false };
  page.baseline = after;
  const navigated = before?.document !== after.document;
  const lines = before && !navigated ? changesBetween(before.lines, after.lines) : after.lines;
  // The address of the document that was read, which is what the host must check.
  return { tab: { ...asTab(now), url: page.top.url }, text: lines.join("\n"), navigated };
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
