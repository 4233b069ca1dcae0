/** Tells the recorder what only the page's own world sees: dialogs, choosers and code editors' documents. */
import { modelOf } from "./editors";
import { CHOOSER_EVENT, DIALOG_EVENT, QUESTION_EVENT, REPLY_EVENT } from "./recording-channel";
import { type Loose, wrap } from "./wrapping";

const INSTALLED = Symbol.for("tabwright.recording");
const { stringify } = JSON;
const restorers: (() => void)[] = [];
let isOver = false;

/** If the page has wrapped it again meanwhile, ours stays in place and only passes calls on. */
function observe(owner: Loose, name: string, around: Parameters<typeof wrap>[2]): void {
  const original = owner[name];
  wrap(owner, name, (proceed, inputs, self) => (isOver ? proceed() : around(proceed, inputs, self)));
  const wrapped = owner[name];
  restorers.push(() => original && owner[name] === wrapped && Reflect.set(owner, name, original));
}

function answer(event: Event): void {
  if ((event as CustomEvent).detail !== "stop") {
    dispatchEvent(new CustomEvent(REPLY_EVENT, { detail: modelOf(event.composedPath()[0])?.text }));
    return;
  }
  isOver = true;
  for (const restore of restorers) restore();
  removeEventListener(QUESTION_EVENT, answer, true);
  Reflect.deleteProperty(window, INSTALLED);
}

/** Only an element of the document can be shown to the other world. */
function announceChooser(proceed: () => unknown, _: unknown[], input: unknown): unknown {
  if (input instanceof HTMLInputElement && input.type === "file") {
    const isDetached = !input.parentNode;
    if (isDetached) document.documentElement.append(input);
    input.dispatchEvent(new Event(CHOOSER_EVENT));
    if (isDetached) input.remove();
  }
  return proceed();
}

if (!(INSTALLED in window)) {
  Object.defineProperty(window, INSTALLED, { value: answer, configurable: true });
  for (const kind of ["alert", "confirm", "prompt"]) {
    observe(window, kind, (proceed, [text]) => {
      const given = proceed();
      dispatchEvent(
        new CustomEvent(DIALOG_EVENT, { detail: stringify({ kind, text: String(text ?? ""), answer: given }) }),
      );
      return given;
    });
  }
  observe(HTMLElement.prototype, "click", announceChooser);
  observe(HTMLInputElement.prototype, "showPicker", announceChooser);
  observe(window, "showOpenFilePicker", (proceed) => {
    dispatchEvent(new Event(CHOOSER_EVENT));
    return proceed();
  });
}
// Each time, since `document.open` removes listeners.
addEventListener(QUESTION_EVENT, Reflect.get(window, INSTALLED), true);
