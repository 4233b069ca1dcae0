/** The conversation on show, kept in step with the host's. */
import { batch, computed, signal } from "@preact/signals";
import { askHost, hostStatus, onNotification } from "../bridge/client";
import { asKnown } from "../bridge/errors";
import type { ConversationSummary, ConversationView, Notifications } from "../protocol";
import { settings, toastError } from "../ui";
import { currentView } from "./registry";
import { type Event, Timeline } from "./timeline";

const STREAMED = ["text", "thinking", "tool_output", "tasks"];
const TEXT_BATCH_MS = 50;
const CALLS_BATCH_MS = 250;

type Notice = Notifications["chat.event"] | Notifications["chat.changed"];

let chatsMade = 0;

/** It changes only by what the host tells, so every panel shows the same. */
export class Chat {
  readonly id: string;
  /** Differs each time that a conversation is opened. */
  readonly key = chatsMade++;
  readonly timeline = new Timeline();
  readonly hasItems = computed(() => this.timeline.revision.value > 0);
  readonly versions: ConversationView["versions"];
  readonly title;
  readonly mode;
  readonly running;
  private sequence: number;
  private isOutdated = false;
  private readonly held: Event[] = [];

  constructor({ summary, mode, events, versions, sequence }: ConversationView) {
    this.id = summary.id;
    this.versions = versions;
    this.title = signal(summary.title);
    this.mode = signal(mode);
    this.running = signal(summary.running);
    this.sequence = sequence;
    batch(() => {
      for (const event of events) this.timeline.add(event);
    });
  }

  summary(): ConversationSummary {
    const [title, running] = [this.title.value, this.running.value];
    return { id: this.id, title, updated: 0, running, waiting: false, is_table_run: false, handed_tab: null };
  }

  setPaused(paused: boolean): void {
    askHost("chat.pause", { conversation: this.id, paused }).catch(toastError);
  }

  receive(notice: Notice): void {
    if (notice.conversation !== this.id || notice.sequence <= this.sequence || this.isOutdated) return;
    this.sequence = notice.sequence;
    if ("event" in notice) this.add(notice.event);
    else if (notice.change === "heading") {
      batch(() => {
        this.title.value = notice.summary.title;
        this.mode.value = notice.mode;
        this.running.value = notice.summary.running;
      });
    } else {
      this.isOutdated = true;
      void reopen(this);
    }
  }

  /** Text and a script's calls can come faster than they can be drawn, so they are drawn in batches. */
  private add(event: Event): void {
    const flush = () => batch(() => this.held.splice(0).map((one) => this.apply(one)));
    const inner = event.type === "sub_agent_event" ? event.event : event;
    const isFromScript = "parent" in inner && Boolean(inner.parent);
    this.held.push(event);
    if (!isFromScript && !STREAMED.includes(inner.type)) flush();
    else if (this.held.length === 1) setTimeout(flush, isFromScript ? CALLS_BATCH_MS : TEXT_BATCH_MS);
  }

  private apply(event: Event): void {
    // Outside a run, a status comes from warming, and no later event would take it away.
    if (event.type !== "status" || this.running.value) this.timeline.add(event);
  }
}

export const chat = signal<Chat | undefined>(undefined);
export const waiting = signal<ConversationSummary[]>([]);

/** The latest opening, while its reply is on the way. Notices can overtake that reply. */
let opening: { notices: Notice[]; ended: Promise<unknown> } | undefined;

async function show(loading: Promise<ConversationView>): Promise<void> {
  const own = { notices: [], ended: loading.catch(() => undefined) };
  opening = own;
  try {
    const view = await loading;
    if (opening !== own) return;
    opening = undefined;
    const shown = new Chat(view);
    chat.value = shown;
    for (const notice of own.notices) shown.receive(notice);
    void chrome.storage.session.set({ conversation: shown.id });
  } finally {
    if (opening === own) opening = undefined;
  }
}

/** A new chat takes the place of one that is gone. */
function openOrNew(conversation: string): Promise<ConversationView> {
  return askHost("chat.open", { conversation }).catch((error) => {
    if (asKnown(error).code !== "not_found") toastError(error);
    return askHost("chat.new", {});
  });
}

/** Gives way to the user, who may be turning to another conversation just now. */
async function reopen(outdated: Chat): Promise<void> {
  while (opening) await opening.ended;
  // If the host has gone, the next one's arrival opens it.
  if (chat.value === outdated) await show(openOrNew(outdated.id)).catch(() => undefined);
}

export async function openChat(conversation: string): Promise<void> {
  await show(askHost("chat.open", { conversation }));
  currentView.value = "chat";
}

export async function startNewChat(): Promise<void> {
  await show(askHost("chat.new", {}));
  currentView.value = "chat";
}

function receive(notice: Notice): void {
  opening?.notices.push(notice);
  chat.value?.receive(notice);
}

/** Another process may have changed or deleted this chat while the host had it unloaded. */
async function follow(): Promise<void> {
  const shown = chat.value;
  if (!shown) return;
  await askHost("chat.follow", { conversation: shown.id }).catch((error) => {
    if (asKnown(error).code === "not_found") return reopen(shown);
  });
}

async function restore(): Promise<void> {
  waiting.value = await askHost("chat.list_waiting", {});
  const named = new URLSearchParams(location.search).get("chat");
  const last =
    chat.value?.id ?? named ?? waiting.value[0]?.id ?? (await chrome.storage.session.get("conversation")).conversation;
  await show(openOrNew(String(last)));
}

onNotification("chat.event", receive);
onNotification("chat.changed", receive);
onNotification("history.changed", follow);
onNotification("chat.waiting", ({ conversations }) => {
  waiting.value = conversations;
});

// A host that goes away, or a broken config.toml, is shown by `Trouble`.
const isReady = computed(() => hostStatus.value.state === "connected" && settings.value !== undefined);
isReady.subscribe((ready) => ready && restore().catch(() => undefined));
