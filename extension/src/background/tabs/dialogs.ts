/** Dialogs are answered in the page and, in Chromium, by the debugger, which also reaches frames and `beforeunload`. */
import type { DialogPolicy } from "../../page/world/dialogs";
import { Frame } from "./frame";
import type { TabSession } from "./session";
import { sleep } from "./tabs";

const STARTING_MS = 3500;
const POLL_MS = 30;
export const ACCEPT: DialogPolicy = { accept: true, answer: null };

/** Gives whether input can be trusted. */
export async function answerDialogs(tab: TabSession, policy: DialogPolicy | null, frameId = 0): Promise<boolean> {
  if (policy) tab.devtools.policy = { ...policy };
  const [isTrusted] = await Promise.all([tab.devtools.attach(), answerInPage(tab, policy, frameId)]);
  return isTrusted;
}

export async function answerInPage(tab: TabSession, policy: DialogPolicy | null, frameId = 0): Promise<void> {
  const frames = [...new Set([0, frameId])].map((id) => new Frame(tab, id));
  const isReady = (frame: Frame) => frame.call("answerDialogs", policy).catch(() => true);
  const deadline = Date.now() + STARTING_MS;
  while ((await Promise.all(frames.map(isReady))).includes(false) && Date.now() < deadline) await sleep(POLL_MS);
}
