/** A page may answer an action by a class alone, as when it highlights a choice. No read shows that. */
import { phrase } from "../bridge/phrases";
import type { Phrase } from "../protocol";

const MAX_NAMED = 4;
// These follow the pointer and the focus, whatever the click did.
const PASSING = /hover|focus|ripple|press|touched|pristine|dirty|wave/i;

let noted: { element: Element; classes: Set<string> } | undefined;

const classesOf = (element: Element) =>
  new Set(
    [element, element.parentElement]
      .flatMap((one) => [...(one?.classList ?? [])])
      .filter((name) => /^[\w-]{1,40}$/.test(name) && !PASSING.test(name)),
  );

export function noteLook(element: Element | undefined): void {
  noted = element && { element, classes: classesOf(element) };
}

export function changeOfLook(): Phrase | null {
  if (!noted?.element.isConnected) return null;
  const now = classesOf(noted.element);
  const named = (names: Set<string>) => [...names].slice(0, MAX_NAMED).join(", ");
  const [gained, lost] = [named(now.difference(noted.classes)), named(noted.classes.difference(now))];
  if (gained && lost) return phrase("classes_changed", { gained, lost });
  if (gained) return phrase("classes_gained", { gained });
  return lost ? phrase("classes_lost", { lost }) : null;
}
