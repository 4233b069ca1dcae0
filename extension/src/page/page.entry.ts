/** Injected into a frame's isolated world when a tool first needs it. It listens to no message. */

import { asKnown } from "../bridge/errors";
import { phrase } from "../bridge/phrases";
import type { Fault } from "../protocol";
import { catchUp } from "./activity";
import { api, documentId, type PageApi } from "./api";
import { announceLongWork } from "./at-work";
import { stale } from "./locate";
import { forgetRows } from "./rows";
import { secretSpellings, withSecretsMasked } from "./secrets";
import { countFrom, nextNumber } from "./stamps";
import { askWorld } from "./world/channel";
import type { Message } from "./world/console";
import type { Dialog } from "./world/dialogs";

const BEFORE_INPUT = new Set(["confirm", "beginFill", "beginTyping"]);
const MAX_HEARD = 500;
const MAX_HEARD_CHARS = 2000;

export interface PageCall {
  method: keyof PageApi;
  inputs: unknown[];
  nextStamp: number;
  /** Where the permission check took place. */
  origin?: string;
  document?: string;
}

export interface PageReply {
  value?: unknown;
  failure?: Fault;
  nextStamp: number;
  document: string;
  url: string;
  origin: string;
  /** What the page has said since the last reply. */
  dialogs: Dialog[];
  messages: Message[];
  downloadAttempts: number;
  /** Before input only. The background masks them in the requests that follow, and passes them to no one. */
  secrets: string[];
}

/** The page can forge these, so they are cut to shape. */
function heard(): Pick<PageReply, "dialogs" | "messages" | "downloadAttempts"> {
  const told = askWorld("takeHeard", window);
  const listed = <T>(items: T[] | undefined) => (Array.isArray(items) ? items.filter(Boolean).slice(-MAX_HEARD) : []);
  const [dialogs, messages] = [listed(told?.dialogs), listed(told?.messages)];
  const texts = withSecretsMasked([...dialogs, ...messages].map(({ text }) => String(text).slice(0, MAX_HEARD_CHARS)));
  const word = (given: unknown) => String(given).replace(/\W/g, "").slice(0, 20);
  return {
    dialogs: dialogs.map(({ kind, outcome }) => ({
      kind: word(kind),
      outcome: word(outcome) as Dialog["outcome"],
      text: texts.shift() ?? "",
    })),
    downloadAttempts: Number(told?.attempts) || 0,
    messages: messages.map(({ level }) => ({ level: word(level), text: texts.shift() ?? "" })),
  };
}

function answer(call: PageCall): PageReply {
  const secrets = () => (BEFORE_INPUT.has(call.method) ? secretSpellings(document.querySelectorAll("input")) : []);
  const about = () => ({
    nextStamp: nextNumber(),
    document: documentId,
    url: location.href,
    origin,
    ...heard(),
    secrets: secrets(),
  });
  try {
    const isElsewhere = call.origin !== undefined && call.origin !== location.origin;
    if (isElsewhere || (call.document ?? documentId) !== documentId) throw stale(phrase("the_page_meant"));
    countFrom(call.nextStamp);
    announceLongWork();
    catchUp();
    forgetRows();
    return { value: (api[call.method] as (...inputs: unknown[]) => unknown)(...call.inputs), ...about() };
  } catch (error) {
    const { code, phrase } = asKnown(error);
    return { failure: { code, phrase }, ...about() };
  }
}

// As text, since a browser drops nulls and is slow to copy many small values between worlds.
Object.assign(globalThis, { tabwrightPage: (call: string) => JSON.stringify(answer(JSON.parse(call))) });
