/** The conversation on show, kept in step with the host's. */
import { batch, computed, signal } from "@preact/signals";
import { askHost, hostStatus, onNotification } from "../bridge/client";
import type { ConversationSummary, ConversationView, Notifications } from "../protocol";
import { settings } from "../ui";
import { currentView } from "./registry";
import { type Event, Timeline } from "./timeline";

const STREAMED = ["text", "thinking", "tool_output"];
const BATCH_MS = 50;

export class Chat {
  readonly id: string;
  readonly timeline = new Timeline();
  readonly hasItems = computed(() => this.timeline.count.value > 0);
  readonly title;
  readonly mode;
  readonly running;
  sequence: number;
  private readonly held: Event[] = [];

  constructor({ summary, mode, events, sequence }: ConversationView) {
    this.id = summary.id;
    this.title = signal(summary.title);
    this.mode = signal(mode);
    this.running = signal(summary.running);
    this.sequence = sequence;
    batch(() => {
      for (const event of events) this.timeline.add(event);
    });
  }

  summary(): ConversationSummary {
    return { id: this.id, title: this.title.value, updated: 0, running: this.running.value, waiting: false };
  }

  /** Text can come faster than it can be drawn, so it is drawn in batches. */
  add(event: Event): void {
    const flush = () => batch(() => this.held.splice(0).map((one) => this.apply(one)));
    const { type } = event.type === "sub_agent_event" ? event.event : event;
    this.held.push(event);
    if (!STREAMED.includes(type)) flush();
    else if (this.held.length === 1) setTimeout(flush, BATCH_MS);
  }

  private apply(event: Event): void {
    // Outside a run, a status comes from warming, and no later event would take it away.
    if (event.type === "status" && !this.running.value) return;
    this.timeline.add(event);
    if (event.type === "user_message") this.title.value ||= event.text.slice(0, 80);
    if (event.type === "done" || event.type === "error") this.running.value = false;
    else if (event.type === "user_message" || event.type === "tool_call" || event.type === "text")
      this.running.value = true;
  }
}

export const chat = signal<Chat | undefined>(undefined);
export const waiting = signal<ConversationSummary[]>([]);

/** Events can overtake the reply that opens their conversation. */
let early: Notifications["chat.event"][] | undefined;

export async function show(loading: () => Promise<ConversationView>): Promise<Chat> {
  const held: Notifications["chat.event"][] = [];
  early = held;
  try {
    const shown = new Chat(await loading());
    chat.value = shown;
    for (const notification of held) receive(notification);
    void chrome.storage.session.set({ conversation: shown.id });
    return shown;
  } finally {
    if (early === held) early = undefined;
  }
}

export async function openChat(conversation: string): Promise<void> {
  await show(() => askHost("chat.open", { conversation }));
  currentView.value = "chat";
}

export async function startNewChat(): Promise<void> {
  await show(() => askHost("chat.new", {}));
  currentView.value = "chat";
}

function receive({ conversation, sequence, event }: Notifications["chat.event"]): void {
  const current = chat.value;
  if (current?.id !== conversation || sequence <= current.sequence) return;
  current.sequence = sequence;
  current.add(event);
}

async function restore(): Promise<void> {
  waiting.value = await askHost("chat.list_waiting", {});
  const named = new URLSearchParams(location.search).get("chat");
  const last =
    chat.value?.id ?? named ?? waiting.value[0]?.id ?? (await chrome.storage.session.get("conversation")).conversation;
  await show(() => askHost("chat.open", { conversation: String(last) }).catch(() => askHost("chat.new", {})));
}

onNotification("chat.event", (notification) => {
  early?.push(notification);
  receive(notification);
});
onNotification("chat.waiting", ({ conversations }) => {
  waiting.value = conversations;
});

// A host that goes away, or a broken config.toml, is shown by `Trouble`.
const isReady = computed(() => hostStatus.value.state === "connected" && settings.value !== undefined);
isReady.subscribe((ready) => ready && restore().catch(() => undefined));
