/** A stream of events, as the things that the chat shows. Each holds signals, so an event redraws only its own. */
import { type Signal, signal } from "@preact/signals";
import type {
  Approval,
  Citation,
  Done,
  Failed,
  Notifications,
  Question,
  Status,
  Task,
  ToolFinished,
  UserSaid,
} from "../protocol";
import { TOOL_CARDS } from "../protocol";

export type Event = Notifications["chat.event"]["event"];

const MAX_LIVE_OUTPUT = 20_000;

export interface ToolItem {
  kind: "tool";
  name: string;
  arguments: Record<string, unknown>;
  id: string;
  output: Signal<string>;
  finished: Signal<ToolFinished | undefined>;
  agent?: Timeline;
}

export interface AskingItem {
  kind: "asking";
  event: Question | Approval;
  closed: Signal<{ answer: string | null } | undefined>;
}

export type Item =
  | { kind: "user"; event: UserSaid }
  | { kind: "text" | "thinking"; text: Signal<string> }
  | { kind: "notice"; message: string }
  | { kind: "citation"; event: Citation }
  | { kind: "ending"; event: Done | Failed; sources: Source[] }
  | ToolItem
  | AskingItem;

export interface Source {
  url: string;
  title: string;
}

export class Timeline {
  /** Changed in place, after which `count` changes. */
  readonly items: Item[] = [];
  readonly count = signal(0);
  readonly status = signal<Status | undefined>(undefined);
  readonly tasks = signal<Task[]>([]);
  readonly tokens = signal(0);
  /** Addresses that the user or the web gave, as opposed to those that the model wrote. */
  readonly givenUrls: Set<string>;
  private readonly tools = new Map<string, ToolItem>();
  private readonly askings = new Map<string, AskingItem>();
  private streaming: Extract<Item, { text: unknown }>[] = [];
  private sources = new Map<string, Source>();

  constructor(private readonly parent?: Timeline) {
    this.givenUrls = parent?.givenUrls ?? new Set();
  }

  add(event: Event): void {
    this.status.value = event.type === "status" ? event : undefined;
    if (!["text", "thinking", "retracted", "status", "user_message"].includes(event.type)) this.streaming = [];
    this.apply(event);
    this.count.value = this.items.length;
  }

  private apply(event: Event): void {
    switch (event.type) {
      case "user_message":
        for (const url of [...(event.text.match(/https?:\/\/\S+/g) ?? []), ...event.tabs.map(({ url }) => url)])
          this.givenUrls.add(url);
        this.items.push({ kind: "user", event });
        break;
      case "text":
      case "thinking":
        this.stream(event.type, event.delta);
        break;
      case "retracted":
        for (const item of this.streaming.splice(0)) this.items.splice(this.items.lastIndexOf(item), 1);
        break;
      case "tool_call": {
        const given =
          event.arguments && typeof event.arguments === "object" ? event.arguments : { text: event.arguments };
        const live = {
          output: signal(""),
          finished: signal(undefined),
          agent: TOOL_CARDS.get(event.name)?.has_steps ? new Timeline(this) : undefined,
        };
        const item: ToolItem = {
          kind: "tool",
          id: event.id,
          name: event.name,
          arguments: given as ToolItem["arguments"],
          ...live,
        };
        this.tools.set(event.id, item);
        this.items.push(item);
        break;
      }
      case "tool_output": {
        const output = this.tools.get(event.id)?.output;
        if (output) output.value = (output.value + event.delta).slice(-MAX_LIVE_OUTPUT);
        break;
      }
      case "tool_result": {
        const finished = this.tools.get(event.id)?.finished;
        if (finished) finished.value = event;
        (this.parent ?? this).noteSources(event.name, event.result);
        break;
      }
      case "sub_agent_event":
        this.tools.get(event.agent_id)?.agent?.add(event.event);
        break;
      case "usage":
        (this.parent ?? this).tokens.value += event.input_tokens + event.output_tokens;
        break;
      case "notice":
        this.items.push({ kind: "notice", message: event.message });
        break;
      case "citation":
        this.items.push({ kind: "citation", event });
        if (event.url) {
          this.givenUrls.add(event.url);
          this.sources.delete(event.url); // the quote names it already
        }
        break;
      case "question":
      case "approval":
        this.askings.set(event.id, { kind: "asking", event, closed: signal(undefined) });
        this.items.push(this.askings.get(event.id) as AskingItem);
        break;
      case "answered": {
        const closed = this.askings.get(event.id)?.closed;
        if (closed) closed.value = { answer: event.answer };
        break;
      }
      case "tasks":
        this.tasks.value = event.tasks;
        break;
      case "done":
      case "error":
        this.items.push({ kind: "ending", event, sources: [...this.sources.values()] });
        this.sources = new Map();
    }
  }

  private stream(kind: "text" | "thinking", delta: string): void {
    const open = this.streaming.find((item) => item.kind === kind);
    if (open) open.text.value += delta;
    else {
      const item = { kind, text: signal(delta) };
      this.streaming.push(item);
      this.items.push(item);
    }
  }

  private noteSources(tool: string, result: unknown): void {
    const urls = TOOL_CARDS.get(tool)?.urls;
    if (!urls) return;
    for (const page of [result].flat() as { url?: string; final_url?: string; title?: string }[]) {
      const url = page?.final_url ?? page?.url;
      if (!url || !/^https?:/.test(url)) continue;
      this.givenUrls.add(url);
      if (urls === "sources") this.sources.set(url, { url, title: page.title ?? "" });
    }
  }
}
