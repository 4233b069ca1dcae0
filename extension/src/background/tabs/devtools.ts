/** Trusted input and dialogs through `debugger`, which only the Chrome family has. */
import type { Held, Key } from "../../page/keys";
import { typesText } from "../../page/keys";
import type { Point } from "../../page/reach";
import { type Dialog, type DialogPolicy, isAccepted, isUnseen } from "../../page/world/dialogs";
import type { Holding } from "./hold-line";

const MAX_INPUTS = 500;
const CLOCK_MS = 5; // by which two processes may differ

interface PausedRequest {
  requestId: string;
  request: { method: string; url: string; headers: Record<string, string> };
}

const attached = new Map<number, Devtools>();

export class Devtools {
  policy: DialogPolicy = { accept: false, answer: null };
  /** Chrome's words, if the last try to attach failed. */
  refusal: string | undefined;
  holder: Holding | undefined;
  /** A `confirm` that stays open while the user is asked. It gives the answer with which it closed. */
  heldQuestion: PromiseWithResolvers<boolean> | undefined;
  /** From the end of one call to the start of the next. The page answers what an action has left it to ask. */
  private isBetweenCalls = false;
  /** A question that came up between calls, and so is open for the user. */
  private usersQuestion: { dialog: Dialog; url: string } | undefined;
  private intercepting: Promise<unknown> | undefined;
  private inputs: { from: number; to: number }[] = [];
  private attaching: Promise<boolean> | undefined;

  constructor(
    private readonly tabId: number,
    readonly onDialog: (dialog: Dialog, url: string) => void,
  ) {}

  /** False in Firefox, and where a policy or another extension's frame forbids it. */
  attach(): Promise<boolean> {
    if (BROWSER === "firefox") return Promise.resolve(false);
    this.attaching ??= this.open();
    return this.attaching;
  }

  async detach(): Promise<void> {
    if (await this.forget()) await chrome.debugger.detach({ tabId: this.tabId }).catch(() => undefined);
  }

  forget(): Promise<boolean> | undefined {
    const was = this.attaching;
    this.attaching = this.intercepting = undefined;
    this.questionClosed(false);
    this.policy = { accept: false, answer: null };
    attached.delete(this.tabId);
    return was;
  }

  send<T = unknown>(method: string, parameters: Record<string, unknown> = {}): Promise<T> {
    const sent = chrome.debugger.sendCommand({ tabId: this.tabId }, method, parameters) as Promise<T>;
    if (!method.startsWith("Input.")) return sent;
    const span = { from: Date.now(), to: Number.POSITIVE_INFINITY };
    this.inputs = [...this.inputs.slice(-MAX_INPUTS), span];
    return sent.finally(() => {
      span.to = Date.now();
    });
  }

  /** From now until the debugger leaves, each request of a script waits for `passRequest`. */
  async interceptRequests(): Promise<void> {
    const patterns = ["XHR", "Fetch"].map((resourceType) => ({ resourceType }));
    this.intercepting ??= this.send("Fetch.enable", { patterns });
    await this.intercepting;
  }

  async passRequest({ requestId, request: { method, url, headers } }: PausedRequest): Promise<void> {
    if ((await this.holder?.mayLeave(method, url, headers)) === false) {
      await this.send("Fetch.failRequest", { requestId, errorReason: "BlockedByClient" });
    } else await this.send("Fetch.continueRequest", { requestId });
  }

  async answerDialog({ type = "", message = "", defaultPrompt, url = "" }: Record<string, string>): Promise<void> {
    if (this.isBetweenCalls && type !== "alert") {
      this.usersQuestion = { dialog: { kind: type, text: message, outcome: "dismissed" }, url };
      return;
    }
    let accept: boolean | undefined = isAccepted(this.policy, type, message);
    if (isUnseen(this.policy, type, message)) {
      this.heldQuestion = Promise.withResolvers();
      const dialog = { kind: type, text: message, outcome: "dismissed" } as const;
      accept = this.holder ? await this.holder.answer(dialog, url, this.heldQuestion.promise) : false;
      if (accept === undefined) return;
    }
    const given = accept && type === "prompt" ? this.policy.answer : null;
    const outcome = given !== null ? "answered" : accept ? "accepted" : "dismissed";
    this.onDialog({ kind: type, text: message, outcome }, url);
    await this.send("Page.handleJavaScriptDialog", { accept, promptText: given ?? defaultPrompt });
  }

  endCalls(): void {
    this.isBetweenCalls = true;
  }

  /** A question that is still open would block the page. */
  async beginCall(): Promise<void> {
    this.isBetweenCalls = false;
    if (!this.usersQuestion) return;
    this.onDialog(this.usersQuestion.dialog, this.usersQuestion.url);
    await this.send("Page.handleJavaScriptDialog", { accept: false }).catch(() => undefined);
  }

  questionClosed(isAccepted: boolean): void {
    this.usersQuestion = undefined;
    this.heldQuestion?.resolve(isAccepted);
    this.heldQuestion = undefined;
  }

  /** A page can't tell our input from the user's, but for its time. */
  gaveInputAt(time: number): boolean {
    return this.inputs.some(({ from, to }) => time >= from - CLOCK_MS && time <= to + CLOCK_MS);
  }

  move(point: Point, buttons = 0): Promise<unknown> {
    return this.mouse("mouseMoved", point, { button: buttons ? "left" : "none", buttons });
  }

  async click(point: Point, button: string, count: number, held: Held): Promise<void> {
    const modifiers = modifiersOf(held);
    // Sent together, since a move alone waits for the next frame.
    const sent = [this.move(point)];
    for (let clickCount = 1; clickCount <= count; clickCount++) {
      sent.push(
        ...["mousePressed", "mouseReleased"].map((type) => this.mouse(type, point, { button, clickCount, modifiers })),
      );
    }
    await Promise.all(sent);
  }

  async hold(point: Point): Promise<void> {
    await Promise.all([this.move(point), this.mouse("mousePressed", point, { button: "left", clickCount: 1 })]);
  }

  release(point: Point): Promise<unknown> {
    return this.mouse("mouseReleased", point, { button: "left", clickCount: 1 });
  }

  async press(key: Key): Promise<void> {
    const modifiers = modifiersOf(key);
    const text = key.key === "Enter" ? "\r" : typesText(key) ? key.key : undefined;
    const common = { key: key.key, code: key.code, windowsVirtualKeyCode: key.keyCode, modifiers };
    const commands = (key.ctrlKey || key.metaKey) && key.key === "a" ? ["selectAll"] : [];
    await this.send("Input.dispatchKeyEvent", { ...common, type: text ? "keyDown" : "rawKeyDown", text, commands });
    await this.send("Input.dispatchKeyEvent", { ...common, type: "keyUp" });
  }

  private mouse(type: string, point: Point, extra: Record<string, unknown>): Promise<unknown> {
    return this.send("Input.dispatchMouseEvent", { type, ...point, ...extra });
  }

  private async open(): Promise<boolean> {
    try {
      await chrome.debugger.attach({ tabId: this.tabId }, "1.3");
      this.refusal = undefined;
    } catch (error) {
      this.refusal = (error as Error).message;
      this.attaching = undefined;
      return false;
    }
    attached.set(this.tabId, this);
    // Not awaited, since an open dialog holds the answers back. The second lets a background tab paint and take input.
    this.send("Page.enable").catch(() => undefined);
    this.send("Emulation.setFocusEmulationEnabled", { enabled: true }).catch(() => undefined);
    // Unless something takes its frames, a background tab draws one a second. These are tiny, and never fetched.
    this.send("Page.startScreencast", { maxWidth: 16, maxHeight: 16, everyNthFrame: 1000 }).catch(() => undefined);
    return true;
  }
}

if (BROWSER === "chrome") {
  chrome.debugger.onDetach.addListener(({ tabId = -1 }) => void attached.get(tabId)?.forget());
  chrome.debugger.onEvent.addListener(({ tabId = -1 }, method, details) => {
    const devtools = attached.get(tabId);
    const ignore = () => undefined; // the page or the dialog has gone meanwhile
    if (method === "Page.javascriptDialogOpening")
      devtools?.answerDialog(details as Record<string, string>).catch(ignore);
    if (method === "Page.javascriptDialogClosed") devtools?.questionClosed((details as { result: boolean }).result);
    if (method === "Fetch.requestPaused") devtools?.passRequest(details as unknown as PausedRequest).catch(ignore);
  });
}

function modifiersOf({ altKey, ctrlKey, metaKey, shiftKey }: Held): number {
  return [altKey, ctrlKey, metaKey, shiftKey].reduce((sum, held, bit) => sum + (Number(held) << bit), 0);
}
