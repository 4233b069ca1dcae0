/** The message being written, and the tab that it is written from. */
import { computed, signal } from "@preact/signals";
import { currentTab, isOwn } from "../background/tabs/tabs";
import { askHost } from "../bridge/client";
import type { PageRef, UserSaid } from "../protocol";
import { chat, show } from "./conversation";
import { currentView } from "./registry";

export interface Draft {
  text: string;
  tabs: PageRef[];
  files: string[];
  images: string[];
  /** The id of the message that this one replaces. */
  replaces?: string;
}

const EMPTY: Draft = { text: "", tabs: [], files: [], images: [] };

export const draft = signal<Draft>({ ...EMPTY, text: localStorage.getItem("draft") ?? "" });
export const isDraftEmpty = computed(() => {
  const { text, files, images, tabs } = draft.value;
  return !text.trim() && !files.length && !images.length && !tabs.length;
});
export const frontTab = signal<PageRef | undefined>(undefined);
/** The user took this tab's chip away. */
export const withheldTab = signal<number | undefined>(undefined);
export const sendingTab = computed(() => (frontTab.value?.id === withheldTab.value ? undefined : frontTab.value?.id));

draft.subscribe(({ text }) => localStorage.setItem("draft", text.slice(0, 100_000)));

export function change(changes: Partial<Draft>): void {
  draft.value = { ...draft.value, ...changes };
}

export function discard(): void {
  draft.value = EMPTY;
}

export function edit({ id, text, files, images }: UserSaid): void {
  draft.value = { text, tabs: [], files, images, replaces: id };
}

export async function send(): Promise<void> {
  const message = draft.value;
  discard();
  await deliver(message, sendingTab.value).catch((error) => {
    draft.value = { ...message, text: [message.text, draft.value.text].filter(Boolean).join("\n") };
    throw error;
  });
}

export async function resend({ id, text, files, images, tabs }: UserSaid): Promise<void> {
  // After a restart, the same id is another tab.
  const open = await chrome.tabs.query({});
  const [first, ...others] = tabs.filter((tab) => open.some((one) => one.id === tab.id && one.url === tab.url));
  await deliver({ text, files, images, tabs: others, replaces: id }, first?.id);
}

async function deliver({ text, tabs, files, images, replaces }: Draft, tab_id: number | undefined): Promise<void> {
  let conversation = chat.value?.id ?? "";
  if (replaces)
    conversation = (await show(() => askHost("chat.branch", { conversation, before_message: replaces }))).id;
  await askHost("chat.send", { conversation, text, tab_id, attached_tabs: tabs.map(({ id }) => id), files, images });
}

export const asPageRef = ({ id = -1, url = "", title = "" }: chrome.tabs.Tab): PageRef => ({ id, url, title });

export const isWebTab = (tab: chrome.tabs.Tab) => !isOwn(tab) && /^(https?|file):/.test(tab.url ?? "");

async function noteFrontTab(): Promise<void> {
  const tab = await currentTab((await chrome.windows.getCurrent()).id);
  frontTab.value = tab && isWebTab(tab) ? asPageRef(tab) : undefined;
}

/** What the user chose in a page's context menu. */
async function takeQuote(): Promise<void> {
  const { quote } = await chrome.storage.session.get("quote");
  if (typeof quote !== "string") return;
  await chrome.storage.session.remove("quote");
  withheldTab.value = undefined;
  currentView.value = "chat";
  change({ text: quote + draft.value.text });
}

for (const event of [chrome.tabs.onActivated, chrome.tabs.onUpdated, chrome.tabs.onRemoved])
  event.addListener(() => void noteFrontTab());
chrome.storage.session.onChanged.addListener(({ quote }) => quote?.newValue !== undefined && takeQuote());
void noteFrontTab();
void takeQuote();
