/** A page may answer an action by a class alone, as when it highlights a choice. No read shows that. */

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

export function changeOfLook(): string {
  if (!noted?.element.isConnected) return "";
  const now = classesOf(noted.element);
  const named = (verb: string, names: Set<string>) =>
    names.size ? [`${verb} ${[...names].slice(0, MAX_NAMED).join(", ")}`] : [];
  const changes = [...named("gained", now.difference(noted.classes)), ...named("lost", noted.classes.difference(now))];
  return changes.length ? `No text changed. Its classes ${changes.join(", and ")}.` : "";
}
