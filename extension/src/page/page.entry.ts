/** Injected into a frame's isolated world when a tool first needs it. It listens to no message. */

import { asKnown } from "../bridge/errors";
import type { ErrorCode } from "../protocol";
import { api, documentId, type PageApi } from "./api";
import { forgetRows } from "./fingerprint";
import { stale } from "./locate";
import { countFrom, nextNumber } from "./stamps";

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
  failure?: { code: ErrorCode; message: string };
  nextStamp: number;
  document: string;
  url: string;
  origin: string;
}

function answer(call: PageCall): PageReply {
  const about = () => ({ nextStamp: nextNumber(), document: documentId, url: location.href, origin });
  try {
    const isElsewhere = call.origin !== undefined && call.origin !== location.origin;
    if (isElsewhere || (call.document ?? documentId) !== documentId) throw stale("The page that was meant");
    countFrom(call.nextStamp);
    forgetRows();
    return { value: (api[call.method] as (...inputs: unknown[]) => unknown)(...call.inputs), ...about() };
  } catch (error) {
    const { code, message } = asKnown(error);
    return { failure: { code, message }, ...about() };
  }
}

// As text, since a browser drops nulls and is slow to copy many small values between worlds.
Object.assign(globalThis, { tabwrightPage: (call: string) => JSON.stringify(answer(JSON.parse(call))) });
