/** Tells the host of the draft, so that a local model can read while the user types. */
import { askHost } from "../bridge/client";
import { chat } from "./conversation";
import { draft, sendingTab } from "./draft";

const PAUSE_MS = 700;

let timer: number | undefined;
let lastTurn = "";

/** Warms at a message's first key, and again whenever the typing pauses. */
export function noteTyping(): void {
  clearTimeout(timer);
  timer = setTimeout(warm, PAUSE_MS);
  if (currentTurn() !== lastTurn) warm();
}

/** A model that has just arrived reads its prompts now, before the first message has to wait for that. */
export function warmNewModel(): void {
  if (chat.value) askHost("chat.warm", { conversation: chat.value.id }).catch(() => undefined);
}

const currentTurn = () => `${chat.value?.id} ${chat.value?.timeline.revision.value}`;

function warm(): void {
  const { text } = draft.value;
  if (!chat.value || chat.value.running.value || !text.trim()) return;
  lastTurn = currentTurn();
  // If something is wrong, the run will say so.
  askHost("chat.warm", { conversation: chat.value.id, text, tab_id: sendingTab.value }).catch(() => undefined);
}
