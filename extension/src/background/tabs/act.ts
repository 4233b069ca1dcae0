/** One action, from the state before it to the report of what changed. */
import { TabwrightError } from "../../bridge/errors";
import type { Acted, BrowserCalls, Tab } from "../../protocol";
import { changesBetween } from "./changes";
import { Frame } from "./frame";
import { Input } from "./input";
import type { Page } from "./page";
import { PageSettler } from "./settler";
import { addressOf, asTab, sleep, tabById, tabJustSeen } from "./tabs";

const NEW_TAB_MS = 3000;

type Call = BrowserCalls["page.act"]["call"];

export async function act(page: Page, call: Call): Promise<Acted> {
  const { tab } = page;
  const { action, target } = call;
  const frame = target ? page.frameOf(target) : page.top;
  const settler = new PageSettler(page);
  try {
    const [isTrusted, front] = await Promise.all([tab.answerDialogs(call.accept_dialogs, frame.id), frontTab(tab.id)]);
    await takeBaseline(page, call);
    // A busy page answers late, so this also keeps input from waiting in its queue, where Stop can't recall it.
    if (target) await frame.call("confirm", target.handle);
    page.signal.throwIfAborted();
    await perform(new Input(page, frame, settler, isTrusted), page, frame, call);
    page.follow();
    await settler.settle(new Frame(tab, frame.id));
    const newTabs = await arrivals(settler.seen.newTabs, front);
    const report = await whatChanged(page);
    if (action.action === "hover" && !isTrusted && !report.text) {
      throw new TabwrightError(
        "unavailable",
        "No script answered the hover, and this browser can't set off one made of CSS alone.",
      );
    }
    return { ...report, notes: tab.notes.splice(0), new_tabs: newTabs };
  } finally {
    settler.close();
  }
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

async function perform(input: Input, page: Page, frame: Frame, { action, target }: Call): Promise<void> {
  const handle = target?.handle ?? 0;
  switch (action.action) {
    case "click":
      return input.click(handle, action);
    case "follow":
      return input.follow(handle, action);
    case "fill":
      return input.fill(handle, action);
    case "press":
      return input.press(handle, action.key);
    case "hover":
      return input.hover(handle);
    case "drag":
      return input.drag(handle, action);
    case "scroll":
      return page.tab.note(await frame.call("scroll", target?.handle ?? null, action.direction));
    case "attach":
      return input.attach(handle, action);
    case "travel":
      return input.travel(action);
    case "wait":
      return input.wait(action);
  }
}

async function whatChanged(page: Page): Promise<Pick<Acted, "tab" | "text" | "navigated">> {
  const { tab } = page;
  const before = page.baseline;
  const after = await page.read().catch(() => undefined);
  const now = await tabById(tab.id).catch(() => {
    throw new TabwrightError("not_found", `That was done, and tab ${tab.id} has closed.`);
  });
  if (!after) return { tab: asTab(now), text: "The page can't be read now.", navigated: false };
  page.baseline = after;
  const navigated = before?.document !== after.document;
  const lines = before && !navigated ? changesBetween(before.lines, after.lines) : after.lines;
  // The address of the document that was read, which is what the host must check.
  return { tab: { ...asTab(now), url: page.top.url }, text: lines.join("\n"), navigated };
}

async function frontTab(tabId: number): Promise<number | undefined> {
  const { windowId, active } = await tabJustSeen(tabId);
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
