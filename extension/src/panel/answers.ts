/** What the user has ticked or typed on a question's card. It is kept here, since a visit to History unmounts the card. */
import { computed, signal } from "@preact/signals";
import type { Question } from "../protocol";
import { chat } from "./conversation";

interface Begun {
  chosen: string[];
  typed: string;
}

const begun = signal<Record<string, Begun>>({});

/** The one that the message box answers. */
export const openQuestion = computed(() =>
  chat.value?.timeline.openAskings.value.map(({ event }) => event).find((event) => event.type === "question"),
);

export const begunAnswer = ({ id }: Question): Begun => begun.value[id] ?? { chosen: [], typed: "" };

export function changeAnswer(question: Question, changes: Partial<Begun>): void {
  begun.value = { ...begun.value, [question.id]: { ...begunAnswer(question), ...changes } };
}

/** The ticks, the card's own words, and those of the message box. Empty if there are none. */
export function wholeAnswer(question: Question, inMessageBox: string): string {
  const { chosen, typed } = begunAnswer(question);
  const parts = [...chosen, typed.trim(), inMessageBox.trim()].filter(Boolean);
  return question.multiple && parts.length ? JSON.stringify(parts) : parts.join("\n");
}
