/** A module in `views/` adds itself here, at its top level. */
import { signal } from "@preact/signals";
import type { LucideIcon } from "lucide-preact";
import type { ComponentType } from "preact";
import type { ConversationSummary } from "../protocol";

interface Entry {
  id: string;
  /** A key for `t`. */
  title: string;
  icon: LucideIcon;
  order: number;
}

interface View extends Entry {
  view: ComponentType;
}

interface ChatAction extends Entry {
  run(conversation: ConversationSummary): unknown;
}

export const views: View[] = [];
export const chatActions: ChatAction[] = [];

/** The id of the view on show, or `chat`. */
export const currentView = signal(location.hash.slice(1) || "chat");

/** The conversation of a table's run, which the routines' view shows as its rows. */
export const openedTableRun = signal<string | undefined>(undefined);

export function openTableRun(conversation: string): void {
  openedTableRun.value = conversation;
  currentView.value = "routines";
}

/** A screen that takes the chat's place, with a button in the panel's header. Its address is `panel.html#ID`. */
export function addView(view: View): void {
  views.push(view);
  views.sort((one, other) => one.order - other.order);
}

/** An item in a conversation's menu. */
export function addChatAction(action: ChatAction): void {
  chatActions.push(action);
  chatActions.sort((one, other) => one.order - other.order);
}
