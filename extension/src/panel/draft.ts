/** The message being written, and the tab that it is written from. */
import { computed, signal } from "@preact/signals";
import { currentTab, isOwn } from "../background/tabs/tabs";
import { askHost } from "../bridge/client";
import type { PageRef, UserSaid } from "../protocol";
import { t, toast } from "../ui";
import { openQuestion, wholeAnswer } from "./answers";
import { chat } from "./conversation";
import { currentView } from "./registry";
import { idsOfSameTabs, sameTabs } from "./same-tabs";

export interface Draft {
  text: string;
  tabs: PageRef[];
  files: string[];
  images: string[];
  /** The message that this one is a new version of. */
  replaces?: UserSaid;
  /** The id of the question that was open when its text was begun. */
  answers?: string;
}

const EMPTY: Draft = { text: "", tabs: [], files: [], images: [] };

const written = signal<Draft>({ ...EMPTY, text: localStorage.getItem("draft") ?? "" });
/** By conversation. An edit takes the new message's place in the box until it is sent or given up. */
const edits = signal<Record<string, Draft | undefined>>({});

export const draft = computed(() => edits.value[chat.value?.id ?? ""] ?? written.value);
/** Counts what the user has sent from this panel. */
export const sentCount = signal(0);
export const isDraftEmpty = computed(() => {
  const { text, files, images, tabs } = draft.value;
  return !text.trim() && !files.length && !images.length && !tabs.length;
});
/** Words that were begun before a question appeared are not its answer. */
export const answeredByDraft = computed(() => {
  const { text, answers } = draft.value;
  return !text.trim() || answers === openQuestion.value?.id ? openQuestion.value : undefined;
});
export const frontTab = signal<PageRef | undefined>(undefined);
/** By conversation: the tabs whose chips the user took away. */
const withheld = signal<Record<string, number[]>>({});
const withheldHere = computed(() => withheld.value[chat.value?.id ?? ""] ?? []);
export const sendingTab = computed(() =>
  frontTab.value && !withheldHere.value.includes(frontTab.value.id) ? frontTab.value.id : undefined,
);

written.subscribe(({ text }) => localStorage.setItem("draft", text.slice(0, 100_000)));

export function change(changes: Partial<Draft>): void {
  if (draft.value.replaces) setEdit({ ...draft.value, ...changes });
  else written.value = { ...written.value, answers: answeredByDraft.value?.id, ...changes };
}

export function withholdFrontTab(isWithheld: boolean): void {
  const id = frontTab.value?.id;
  const others = withheldHere.value.filter((other) => other !== id);
  withheld.value = { ...withheld.value, [chat.value?.id ?? ""]: isWithheld && id ? [...others, id] : others };
}

export function edit(said: UserSaid): void {
  setEdit(draftOf(said));
  void refreshChips();
}

export function cancelEdit(): void {
  setEdit(undefined);
}

/** The box empties at once. A message that is refused comes back to it. */
export async function send(): Promise<void> {
  const [message, conversation] = [draft.value, chat.value?.id];
  const question = answeredByDraft.value;
  const text = question ? wholeAnswer(question, message.text) : message.text;
  if (message.replaces) cancelEdit();
  else written.value = EMPTY;
  await deliver({ ...message, text }, !question).catch((error) => {
    if (message.replaces) setEdit(message, conversation);
    else written.value = joined(message, written.value);
    throw error;
  });
}

export function resend(said: UserSaid): Promise<void> {
  return deliver(draftOf(said));
}

function setEdit(edited: Draft | undefined, conversation = chat.value?.id ?? ""): void {
  edits.value = { ...edits.value, [conversation]: edited };
}

function draftOf(said: UserSaid): Draft {
  return { text: said.text, tabs: said.tabs, files: said.files, images: said.images, replaces: said };
}

function joined(first: Draft, second: Draft): Draft {
  return {
    text: [first.text, second.text].filter(Boolean).join("\n"),
    tabs: [...first.tabs, ...second.tabs.filter((tab) => !first.tabs.some(({ id }) => id === tab.id))],
    files: [...new Set([...first.files, ...second.files])],
    images: [...new Set([...first.images, ...second.images])],
    answers: first.answers,
  };
}

async function deliver({ text, tabs, files, images, replaces }: Draft, steers = false): Promise<void> {
  const conversation = chat.value?.id ?? "";
  let tab_id = sendingTab.value;
  let attached_tabs = tabs.map(({ id }) => id);
  let chips = frontTab.value ? [...tabs, frontTab.value] : tabs;
  if (replaces) {
    // It is written from the tab that the first version was, whichever is in front now.
    attached_tabs = await idsOfSameTabs(tabs);
    chips = tabs.map((tab, index) => ({ ...tab, id: attached_tabs[index] ?? tab.id }));
    const keepsItsTab = replaces.from_first_tab && tabs[0]?.id === replaces.tabs[0]?.id;
    tab_id = keepsItsTab ? attached_tabs.shift() : undefined;
  }
  sentCount.value++;
  await askHost("chat.send", {
    conversation,
    text,
    tab_id,
    attached_tabs,
    files,
    images,
    chips,
    replaces: replaces?.id,
    steers,
  });
}

export const asPageRef = ({ id = -1, url = "", title = "" }: chrome.tabs.Tab): PageRef => ({ id, url, title });

export const isWebTab = (tab: chrome.tabs.Tab) => !isOwn(tab) && /^(https?|file):/.test(tab.url ?? "");

async function noteFrontTab(): Promise<void> {
  const tab = await currentTab((await chrome.windows.getCurrent()).id);
  frontTab.value = tab && isWebTab(tab) ? asPageRef(tab) : undefined;
}

/** An edit's chips name the pages that would be sent now. */
async function refreshChips(): Promise<void> {
  const { tabs, replaces } = draft.value;
  if (!replaces) return;
  const found = await sameTabs(tabs);
  const now = (page: PageRef) => ({ ...asPageRef(found.get(page) ?? (page as chrome.tabs.Tab)), id: page.id });
  if (draft.value.tabs === tabs) change({ tabs: tabs.map(now) });
}

function detach(closedId: number): void {
  const closed = written.value.tabs.find(({ id }) => id === closedId);
  if (!closed) return;
  written.value = { ...written.value, tabs: written.value.tabs.filter((tab) => tab !== closed) };
  toast(t("attachedTabClosed", { title: closed.title || closed.url }));
}

/** What the user chose in a page's context menu. */
async function takeQuote(): Promise<void> {
  const { quote } = await chrome.storage.session.get("quote");
  if (typeof quote !== "string") return;
  await chrome.storage.session.remove("quote");
  await noteFrontTab();
  withholdFrontTab(false);
  currentView.value = "chat";
  change({ text: quote + draft.value.text });
}

for (const event of [chrome.tabs.onActivated, chrome.tabs.onUpdated, chrome.tabs.onRemoved])
  event.addListener(() => void noteFrontTab());
chrome.tabs.onUpdated.addListener(() => void refreshChips());
chrome.tabs.onRemoved.addListener(detach);
chrome.storage.session.onChanged.addListener(({ quote }) => quote?.newValue !== undefined && takeQuote());
void noteFrontTab();
void takeQuote();
