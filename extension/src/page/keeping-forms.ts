/** Keeps a page from sending a form by itself, as some do when a box is ticked or an option is chosen. */

let keeping: AbortController | undefined;

export function keepForms(isOn: boolean): void {
  keeping?.abort();
  if (!isOn) return;
  keeping = new AbortController();
  const options = { capture: true, signal: keeping.signal };
  const stop = (event: Event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener("submit", stop, options);
  // A script's `submit()` fires no event at the form.
  const { navigation } = window as { navigation?: EventTarget };
  navigation?.addEventListener("navigate", (event) => leavesPage(event) && stop(event), options);
}

const leavesPage = (event: Event & { destination?: { sameDocument: boolean } }) => !event.destination?.sameDocument;
