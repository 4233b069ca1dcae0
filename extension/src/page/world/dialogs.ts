/** Answers dialogs in the page itself, so that none opens while no debugger is there to close it. */
import { pageWords } from "../notation";
import { wrap } from "./wrapping";

const POLICY_MS = 10_000;
// A model may think for this long between two calls.
const ANSWERING_MS = 120_000;
const MAX_DIALOGS = 10;
export const MAX_QUESTION_CHARS = 2000;

export interface DialogPolicy {
  accept: boolean;
  /** If given, a `confirm` or a `prompt` is accepted only if it asks one of these. */
  only?: string[] | null;
  /** For the next prompt. */
  answer: string | null;
  /** If given, a `confirm` is accepted only with these words, which the user has seen. */
  approved?: string[];
  /** Any other `confirm` is left to the debugger, which can hold it open. */
  isHeld?: boolean;
}

export interface Dialog {
  kind: string;
  text: string;
  outcome: "accepted" | "answered" | "dismissed";
}

let policy: DialogPolicy = { accept: false, answer: null };
let since: number | undefined;
let lastCall: number | undefined;
let lastAction: number | undefined;
const withoutPrinting = new WeakSet<object>();
let isWrapped = false;
let dialogs: Dialog[] = [];

/**
 * The policy holds for the action at hand, and a dialog that comes much later is dismissed. Null is for a read, which
 * may answer nothing for the user: it only keeps alerts from blocking the page.
 */
export function answerDialogs(given: DialogPolicy | null): void {
  lastCall = performance.now();
  if (given) [policy, since, lastAction] = [given, lastCall, lastCall];
  if (given) for (let index = 0; index < window.length; index++) keepFromPrinting(window[index]);
  if (isWrapped) return;
  isWrapped = true;
  // A function that the page has put there opens nothing that blocks.
  for (const kind of ["alert", "confirm", "prompt"] as const) {
    if (!String(window[kind]).includes("[native code]")) continue;
    wrap(window, kind, (proceed, inputs) => {
      const isOurs = age(kind === "alert" ? lastCall : since) < ANSWERING_MS;
      const isForDebugger = kind === "confirm" && policy.isHeld && age(since) < POLICY_MS;
      return isOurs && !isForDebugger ? answer(kind, inputs) : proceed();
    });
  }
  wrap(window, "open", (proceed, [url]) => {
    const opened = proceed();
    keepFromPrinting(opened);
    // Without a real click, Firefox blocks it.
    if (BROWSER === "firefox" && !opened && age(since) < POLICY_MS) keep("open", url, "dismissed");
    return opened;
  });
  keepFromPrinting(window);
  // Pages print a part of themselves through a frame that they make for it.
  const contentWindow = Object.getOwnPropertyDescriptor(HTMLIFrameElement.prototype, "contentWindow") ?? {};
  wrap(contentWindow, "get", (proceed) => {
    const inner = proceed();
    if (age(lastAction) < POLICY_MS) keepFromPrinting(inner);
    return inner;
  });
  Object.defineProperty(HTMLIFrameElement.prototype, "contentWindow", contentWindow);
  // From the moment that the user takes over, dialogs are theirs, and so are the alerts that no call has reported.
  const giveWay = ({ isTrusted }: Event) => {
    if (!isTrusted) return;
    stopAnswering();
    const alerts = dialogs.filter(({ kind }) => kind === "alert");
    dialogs = dialogs.filter(({ kind }) => kind !== "alert");
    for (const { text } of alerts) alert(text);
  };
  for (const type of ["pointerdown", "keydown", "wheel"]) {
    addEventListener(type, giveWay, { capture: true, passive: true });
  }
}

/**
 * The print dialog blocks its tab, and not even the debugger can close it. Our own click looks like the user's to a
 * page in Chromium, so only the time since the last action tells whose it is.
 */
function keepFromPrinting(target: Window | null | undefined): void {
  try {
    if (!target || withoutPrinting.has(target.print)) return;
    wrap(target, "print", (proceed) => {
      const isOurs = age(lastAction) < POLICY_MS || age(since) < ANSWERING_MS;
      return isOurs ? keep("print", "", "dismissed") : proceed();
    });
    withoutPrinting.add(target.print);
  } catch {
    // It is another site's window.
  }
}

/** Whether the policy would accept it, if only the user had seen it. */
export const isUnseen = ({ accept, approved, only }: DialogPolicy, kind: string, text: string) =>
  accept &&
  !only &&
  kind === "confirm" &&
  approved !== undefined &&
  !approved.includes(text.slice(0, MAX_QUESTION_CHARS));

export function isAccepted({ accept, only }: DialogPolicy, kind: string, text: string): boolean {
  const isQuestion = kind === "confirm" || kind === "prompt";
  return accept && (!only || !isQuestion || only.includes(pageWords(text)));
}

export function stopAnswering(): void {
  since = lastCall = undefined;
}

export function takeDialogs(): Dialog[] {
  const taken = dialogs;
  dialogs = [];
  return taken;
}

const age = (time: number | undefined) => (time === undefined ? Number.POSITIVE_INFINITY : performance.now() - time);

function answer(kind: string, [text, preset]: unknown[]): unknown {
  const accepts =
    isAccepted(policy, kind, String(text ?? "")) &&
    !isUnseen(policy, kind, String(text ?? "")) &&
    age(since) < POLICY_MS;
  const given = accepts && kind === "prompt" ? policy.answer : null;
  if (given !== null) {
    policy.answer = null;
    keep(kind, text, "answered");
    return given;
  }
  keep(kind, text, accepts ? "accepted" : "dismissed");
  if (kind === "prompt") return accepts ? String(preset ?? "") : null;
  return kind === "confirm" ? accepts : undefined;
}

function keep(kind: string, text: unknown, outcome: Dialog["outcome"]): void {
  if (dialogs.length < MAX_DIALOGS) dialogs.push({ kind, text: String(text ?? ""), outcome });
}
