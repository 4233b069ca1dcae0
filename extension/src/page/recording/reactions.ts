/** Whether a page took notice of a press on something that doesn't look like a control, though no words changed. */
import { ancestry } from "../dom";
import { isShown } from "../sight";
import { later, send } from "./channel";

const REACTION_MS = 100;
const FIELDS = "input, select, textarea, [contenteditable]";

interface Watched {
  /** The largest box around it that has no field, whose looks would change with the focus. */
  box: Element | undefined;
  fields: Map<HTMLInputElement, string>;
  hasReacted: boolean;
}

let watched: Watched | undefined;

const stateOf = ({ value, checked }: HTMLInputElement) => `${checked} ${value}`;

/** Before the page has heard of the press. */
export function watchForReaction(element: Element): void {
  const isQuiet = (box: Element) =>
    !box.matches("html, body, main") && ![...box.querySelectorAll(FIELDS)].some(isShown);
  // A field may format its value as it loses the focus.
  const fields = [...document.querySelectorAll("input")].filter((field) => field !== document.activeElement);
  watched = {
    box: [...ancestry(element).take(3)].findLast(isQuiet),
    fields: new Map(fields.map((field) => [field, stateOf(field)])),
    hasReacted: element.localName === "canvas", // what it draws can't be seen
  };
}

export function noteReaction(records: MutationRecord[]): void {
  if (watched) watched.hasReacted ||= records.some(({ target }) => watched?.box?.contains(target));
}

/** Tells the background that this action stays, if the page reacts. */
export function reportReaction(id: string): void {
  const press = watched;
  later(() => {
    if (watched === press) watched = undefined;
    const hasSetField = press?.fields.entries().some(([field, before]) => stateOf(field) !== before);
    if (press?.hasReacted || hasSetField) send({ kind: "reaction", id });
  }, REACTION_MS);
}
