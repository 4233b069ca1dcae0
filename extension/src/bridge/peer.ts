import type { Frame } from "../protocol";
import { Joiner, split, wellFormedJson } from "./chunks";
import { asKnown, TabwrightError } from "./errors";
import { phrase } from "./phrases";

export interface Tagged {
  method: string;
}

export interface PeerHandlers {
  answer?(call: Tagged, signal: AbortSignal): Promise<unknown>;
  notice?(notification: Tagged): void;
}

/** Requests, replies, notifications and cancellations over one port: to the host, or to one of our pages. */
export class Peer {
  private lastId = 0;
  private closedBy: TabwrightError | undefined;
  private readonly joiner = new Joiner();
  private readonly waiting = new Map<number, PromiseWithResolvers<unknown>>();
  private readonly answering = new Map<number, AbortController>();

  constructor(
    private readonly port: Pick<chrome.runtime.Port, "postMessage" | "onMessage">,
    private readonly handlers: PeerHandlers,
  ) {
    port.onMessage.addListener((frame: Frame) => this.receive(frame));
  }

  async request(call: Tagged, signal?: AbortSignal): Promise<unknown> {
    if (this.closedBy) throw this.closedBy;
    signal?.throwIfAborted();
    const id = ++this.lastId;
    const outcome = Promise.withResolvers<unknown>();
    const cancel = () => {
      this.post({ kind: "cancel", id });
      outcome.reject(signal?.reason);
    };
    this.waiting.set(id, outcome);
    signal?.addEventListener("abort", cancel);
    this.send({ kind: "request", id, call }, signal).catch(outcome.reject);
    try {
      return await outcome.promise;
    } finally {
      signal?.removeEventListener("abort", cancel);
      this.waiting.delete(id);
    }
  }

  /** Notifications keep their order, so a large one is posted whole. */
  notify(notification: Tagged): void {
    for (const chunk of split(wellFormedJson({ kind: "notice", notification }), ++this.lastId)) this.post(chunk);
  }

  close(reason: TabwrightError): void {
    this.closedBy = reason;
    for (const outcome of this.waiting.values()) outcome.reject(reason);
    for (const answer of this.answering.values()) answer.abort(reason);
  }

  private receive(frame: Frame): void {
    switch (frame.kind) {
      case "chunk": {
        const whole = this.joiner.add(frame);
        if (whole !== undefined) this.receive(JSON.parse(whole));
        break;
      }
      case "request":
        void this.reply(frame.id, frame.call as Tagged);
        break;
      case "reply":
        this.waiting.get(frame.id)?.resolve(frame.result);
        break;
      case "failure":
        this.waiting.get(frame.id)?.reject(new TabwrightError(frame.code, frame.phrase));
        break;
      case "cancel":
        this.answering.get(frame.id)?.abort(new TabwrightError("aborted", phrase("request_stopped")));
        break;
      case "notice":
        this.handlers.notice?.(frame.notification as Tagged);
    }
  }

  private async reply(id: number, call: Tagged): Promise<void> {
    const stop = new AbortController();
    this.answering.set(id, stop);
    try {
      const result = (await this.handlers.answer?.(call, stop.signal)) ?? null;
      await this.send({ kind: "reply", id, result }, stop.signal);
    } catch (error) {
      const { code, phrase } = asKnown(error);
      await this.send({ kind: "failure", id, code, phrase });
    } finally {
      this.answering.delete(id);
    }
  }

  /** Yields between chunks, so that other messages pass a large one. */
  private async send(frame: Frame, signal?: AbortSignal): Promise<void> {
    for (const chunk of split(wellFormedJson(frame), ++this.lastId)) {
      if (signal?.aborted) return this.post({ ...chunk, text: "", state: "dropped" });
      this.post(chunk);
      if (chunk.state === "more") await nextTask();
    }
  }

  private post(frame: Frame): void {
    try {
      if (!this.closedBy) this.port.postMessage(frame);
    } catch {
      // The port has just closed, and its owner is about to call `close`.
    }
  }
}

/** Unlike a timer, this is not slowed down in a hidden page. */
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}
