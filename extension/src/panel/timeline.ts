/** A stream of events, as the things that the chat shows. Each holds signals, so an event redraws only its own. */
import { computed, type Signal, signal } from "@preact/signals";
import type {
  Approval,
  Citation,
  Done,
  Failed,
  Notice,
  Notifications,
  Paused,
  Question,
  Receipt,
  ReceiptItem,
  Status,
  Task,
  ToolCalled,
  ToolFinished,
  UserSaid,
} from "../protocol";
import { TOOL_CARDS } from "../protocol";
import { Call } from "./call";
import { continued } from "./continuing";
import { Steps } from "./folding";

export type Event = Notifications["chat.event"]["event"];

/** These can come in the middle of the model's turn. */
const WITHIN_A_TURN = ["text", "thinking", "retracted", "status", "steering", "paused"];
const BEFORE_A_TURN = ["usage", "notice"];
const CHANGE_TASKS = ["create_task", "update_task"];

export interface AskingItem {
  kind: "asking";
  event: Question | Approval;
  closed: Signal<{ answer: string | null } | undefined>;
}

export interface ReceiptView {
  id: string;
  isOfUndo: boolean;
  items: Signal<ReceiptItem[]>;
  /** The ids of its items that have been put back. */
  undone: Signal<Set<string>>;
}

type Content =
  | { kind: "receipt"; receipt: ReceiptView }
  | { kind: "user"; event: UserSaid }
  | { kind: "text" | "thinking"; text: Signal<string>; steps?: Steps }
  | { kind: "notice"; event: Notice }
  | { kind: "citation"; event: Citation }
  | { kind: "ending"; event: Done | Failed; sources: Source[]; answer: string }
  | { kind: "tool"; call: Call<Timeline>; steps: Steps }
  | { kind: "steps"; steps: Steps }
  | AskingItem;

/** Keys rise, and are never used again. */
export type Item = Content & { key: number };

export interface Source {
  url: string;
  title: string;
}

export class Timeline {
  /** Changed in place, after which `revision` changes. */
  readonly items: Item[] = [];
  readonly revision = signal(0);
  readonly drawn = computed(() => (this.revision.value ? this.items.filter(isDrawn) : []));
  /** Sent during the run, and not yet given to the model. */
  readonly steering = signal<UserSaid[]>([]);
  readonly openAskings = signal<AskingItem[]>([]);
  readonly status = signal<Status | undefined>(undefined);
  readonly tasks = signal<Task[]>([]);
  readonly tokens = signal(0);
  readonly pause = signal<Paused["state"]>("continued");
  /** Addresses that the user or the web gave, as opposed to those that the model wrote. */
  readonly givenUrls: Set<string>;
  ending?: Done | Failed;
  /** Those of the run under way, inner ones included. */
  private readonly calls = new Map<string, Call<Timeline>>();
  private readonly receipts = new Map<string, ReceiptView>();
  private steps?: Steps;
  private streaming: Extract<Item, { text: unknown }>[] = [];
  /** An answer that was cut at the length limit, while the model's next turn adds to it. */
  private cut?: { text: Signal<string>; start: string; rest: string };
  private sources = new Map<string, Source>();

  constructor(private readonly parent?: Timeline) {
    this.givenUrls = parent?.givenUrls ?? new Set();
  }

  add(event: Event): void {
    if (event.type !== "steering") this.status.value = event.type === "status" ? event : undefined;
    if (!WITHIN_A_TURN.includes(event.type)) {
      this.streaming = [];
      if (this.cut?.rest || !BEFORE_A_TURN.includes(event.type)) this.cut = undefined;
    }
    this.apply(event);
  }

  /** Whether this ending is that of an undo, which has no answer to copy or to try again. */
  isUndo(ending: Item): boolean {
    const before = this.items[this.items.lastIndexOf(ending) - 1];
    return before?.kind === "receipt" && before.receipt.isOfUndo;
  }

  /** Nothing runs or waits once its run has ended, even if a crash took the events that would say so. */
  endWhatIsOpen(): void {
    for (const call of this.calls.values()) if (call.state.value === "running") call.end("stopped");
    for (const { event } of this.openAskings.value) this.close(event.id, null);
  }

  private apply(event: Event): void {
    switch (event.type) {
      case "steering":
        this.steering.value = [...this.steering.value, event.message];
        break;
      case "user_message":
        for (const url of [...(event.text.match(/https?:\/\/\S+/g) ?? []), ...event.tabs.map(({ url }) => url)])
          this.givenUrls.add(url);
        if (this.steering.value.length) this.steering.value = this.steering.value.filter(({ id }) => id !== event.id);
        this.steps = undefined;
        this.push({ kind: "user", event });
        break;
      case "text":
      case "thinking":
        this.stream(event.type, event.delta);
        break;
      case "resumed":
        this.reopenCutAnswer();
        break;
      case "retracted":
        this.continueWith("");
        for (const item of this.streaming.splice(0)) this.items.splice(this.items.lastIndexOf(item), 1);
        this.revision.value++;
        break;
      case "tool_call":
        this.begin(event);
        break;
      case "tool_output":
        this.calls.get(event.id)?.addOutput(event.delta);
        break;
      case "tool_result":
        this.calls.get(event.id)?.finish(event);
        this.noteTask(event);
        (this.parent ?? this).noteSources(event);
        break;
      case "sub_agent_event":
        this.calls.get(event.agent_id)?.agent?.add(event.event);
        break;
      case "usage":
        (this.parent ?? this).tokens.value += event.input_tokens + event.output_tokens;
        break;
      case "notice":
        this.push({ kind: "notice", event });
        break;
      case "citation":
        this.push({ kind: "citation", event });
        if (event.url) {
          this.givenUrls.add(event.url);
          this.sources.delete(event.url); // the quote names it already
        }
        break;
      case "question":
      case "approval": {
        const item = this.push<AskingItem>({ kind: "asking", event, closed: signal(undefined) });
        this.openAskings.value = [...this.openAskings.value, item];
        break;
      }
      case "answered":
        this.close(event.id, event.answer);
        break;
      case "tasks":
        this.tasks.value = event.tasks;
        break;
      case "paused":
        this.pause.value = event.state;
        break;
      case "receipt":
        this.addReceipt(event);
        break;
      case "done":
      case "error":
        this.pause.value = "continued";
        this.ending = event;
        this.endWhatIsOpen();
        this.calls.clear();
        this.steps = undefined;
        this.push({ kind: "ending", event, sources: [...this.sources.values()], answer: this.answer() });
        this.sources = new Map();
    }
  }

  private push<C extends Content>(content: C): C & { key: number } {
    const item = { ...content, key: this.revision.value++ };
    this.items.push(item);
    return item;
  }

  /** A receipt that comes again, as a table's does after each row, adds to the one on show. */
  private addReceipt({ id, items, undoes, withdrawn }: Receipt): void {
    const receipt = this.receipts.get(id) ?? {
      id,
      isOfUndo: undoes !== null,
      items: signal<ReceiptItem[]>([]),
      undone: signal(new Set<string>()),
    };
    if (!this.receipts.has(id)) this.push({ kind: "receipt", receipt });
    this.receipts.set(id, receipt);
    const byId = new Map([...receipt.items.value, ...items].map((item) => [item.id, item]));
    receipt.items.value = [...byId.values()].filter((item) => !withdrawn.includes(item.id));
    const original = this.receipts.get(undoes ?? "");
    const putBack = items.filter(({ outcome }) => outcome === "succeeded").map((item) => item.id);
    if (original) original.undone.value = new Set([...original.undone.value, ...putBack]);
  }

  private begin(event: ToolCalled): void {
    const parent = event.parent ? this.calls.get(event.parent) : undefined;
    const agent = TOOL_CARDS.get(event.name)?.has_steps ? new Timeline(this.parent ?? this) : undefined;
    const call = new Call(event, parent, agent);
    this.calls.set(call.id, call);
    if (parent) return;
    this.steps ??= this.push({ kind: "steps", steps: new Steps() }).steps;
    this.steps.add(call);
    this.push({ kind: "tool", call, steps: this.steps });
  }

  private close(id: string, answer: string | null): void {
    const item = this.openAskings.value.find(({ event }) => event.id === id);
    if (item) item.closed.value = { answer };
    this.openAskings.value = this.openAskings.value.filter((one) => one !== item);
  }

  private stream(kind: "text" | "thinking", delta: string): void {
    const open = this.streaming.find((item) => item.kind === kind);
    if (kind === "text" && this.cut) this.continueWith(this.cut.rest + delta);
    else if (open) open.text.value += delta;
    else this.streaming.push(this.push({ kind, text: signal(delta), steps: this.steps }));
  }

  private reopenCutAnswer(): void {
    const ending = this.items.at(-1);
    if (ending?.kind !== "ending" || ending.event.type !== "done" || ending.event.reason !== "length") return;
    const last = this.items.findLast(({ kind }) => kind === "text" || kind === "tool" || kind === "user");
    if (last?.kind !== "text") return;
    this.cut = { text: last.text, start: last.text.value, rest: "" };
    this.sources = new Map(ending.sources.map((source) => [source.url, source]));
    this.items.pop();
    this.revision.value++;
  }

  private continueWith(rest: string): void {
    if (!this.cut) return;
    this.cut.rest = rest;
    this.cut.text.value = rest ? continued(this.cut.start, rest) : this.cut.start;
  }

  /** All that the model has said since the message that began the run, also between its calls. */
  private answer(): string {
    const start = this.items.findLastIndex((item, at) => item.kind === "user" && this.items[at - 1]?.kind === "ending");
    const texts = this.items.slice(start + 1).flatMap((item) => (item.kind === "text" ? item.text.value.trim() : []));
    return texts.join("\n\n");
  }

  /** The results tell the list even where no `tasks` event was stored: for a sub-agent, or a run that was cut off. */
  private noteTask({ name, result, is_error }: ToolFinished): void {
    const task = result as Task | null;
    if (is_error || !CHANGE_TASKS.includes(name) || !task?.id) return;
    const tasks = this.tasks.value;
    const index = tasks.findIndex(({ id }) => id === task.id);
    this.tasks.value = index < 0 ? [...tasks, task] : tasks.with(index, task);
  }

  private noteSources({ name, result, parent }: ToolFinished): void {
    const urls = TOOL_CARDS.get(name)?.urls;
    if (!urls) return;
    for (const page of [result].flat() as { url?: string; final_url?: string; title?: string }[]) {
      const url = page?.final_url ?? page?.url;
      if (!url || !/^https?:/.test(url)) continue;
      this.givenUrls.add(url);
      // A script may read thousands of pages, which its own card lists.
      if (urls === "sources" && !parent) this.sources.set(url, { url, title: page.title ?? "" });
    }
  }
}

function isDrawn(item: Item): boolean {
  switch (item.kind) {
    case "steps":
      return item.steps.folded.value.size > 0;
    case "tool": {
      const { call, steps } = item;
      return call.needsCard && (steps.isOpen.value || !steps.folded.value.has(call) || call.isOpen.value);
    }
    case "thinking":
      return !item.steps || item.steps.isOpen.value || item.steps.folded.value.size === 0;
    default:
      return true;
  }
}
