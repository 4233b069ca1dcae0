/** Scripts that call tools. The host fetches each call, so that it works from the command line too. */

import { TabwrightError } from "../bridge/errors";
import { phrase } from "../bridge/phrases";
import type { BrowserCalls, ScriptCall, ScriptEnd } from "../protocol";
import { outcomeOf } from "./describe";
import { toolsPrelude } from "./tools-prelude";
import { inWorker } from "./worker";

const MAX_WAITING_CALLS = 20_000;

interface Waiting {
  call: ScriptCall;
  answer(reply: object): void;
}

class Mailbox {
  readonly waiting: Waiting[] = [];
  current: Waiting | undefined;
  hasEnded = false;
  wake = () => {};
}

const mailboxes = new Map<string, Mailbox>();

/** Either of a script's two requests may come first. */
function mailboxOf(id: string): Mailbox {
  const mailbox = mailboxes.get(id) ?? new Mailbox();
  mailboxes.set(id, mailbox);
  return mailbox;
}

export async function runWithTools(
  { id, code, tool_names }: BrowserCalls["script.tools"]["call"],
  signal: AbortSignal,
): Promise<ScriptEnd> {
  const mailbox = mailboxOf(id);
  const flooded = new AbortController();
  const prelude = `(ask) => (${toolsPrelude})(ask, ${JSON.stringify(tool_names)}, ${code.split("\n").length})`;
  // The code comes first, so that its lines keep their numbers.
  const expression = `[async () => {${code}\n}].map((body) => (${outcomeOf})(() => runScript(body)))[0]
    .then((outcome) => (scriptFailure() ? JSON.stringify(scriptFailure()) : outcome))`;
  const serve = (call: ScriptCall) =>
    new Promise<object>((answer) => {
      if (mailbox.waiting.push({ call, answer }) > MAX_WAITING_CALLS) {
        flooded.abort(
          new TabwrightError("too_large", phrase("script_makes_too_many_calls", { limit: MAX_WAITING_CALLS })),
        );
      }
      mailbox.wake();
    });
  try {
    return (await inWorker({ expression, prelude }, serve, AbortSignal.any([signal, flooded.signal]))) as ScriptEnd;
  } finally {
    mailbox.hasEnded = true;
    mailbox.wake();
    mailboxes.delete(id);
  }
}

export async function nextCall(
  { id, result, is_error }: BrowserCalls["script.next"]["call"],
  signal: AbortSignal,
): Promise<ScriptCall | null> {
  const mailbox = mailboxOf(id);
  mailbox.current?.answer({ result, is_error });
  signal.addEventListener("abort", () => {
    mailboxes.delete(id);
    mailbox.wake();
  });
  if (!mailbox.waiting.length) await new Promise<void>((resolve) => (mailbox.wake = resolve));
  mailbox.current = mailbox.hasEnded ? undefined : mailbox.waiting.shift();
  return mailbox.current?.call ?? null;
}
