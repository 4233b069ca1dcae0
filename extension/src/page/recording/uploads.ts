/** A file that the user gives to the page, by a chooser or by a drop. */
import { phrase } from "../../bridge/phrases";
import { isShown } from "../sight";
import { CHOOSER_EVENT } from "../world/recording-channel";
import { ending, newId, onAny, onInput, send, targetOf, warn } from "./channel";
import { closeFields } from "./fields";
import type { Action } from "./messages";
import { beginAction, lastClick } from "./presses";
import { controlAround, type Described, described } from "./targets";

const MAX_UPLOAD_BYTES = 40_000_000;

/** The click that opened each input's chooser. */
const openers = new WeakMap<EventTarget, ReturnType<typeof lastClick>>();

export function recordUploads(): void {
  const isFileInput = (target: unknown): target is HTMLInputElement =>
    target instanceof HTMLInputElement && target.type === "file";
  const hearChange = (event: Event) => {
    const [input] = event.composedPath();
    if (!event.isTrusted || !isFileInput(input)) return;
    const opener = openers.get(input);
    const target = opener ?? described(input);
    // A replay finds only what shows, so a hidden input goes by its selector.
    if (!opener && ![input, ...(input.labels ?? [])].some(isShown))
      Object.assign(target.descriptor, { had_twins: true, row: [] });
    reportFiles([...(input.files ?? [])], target, opener ? [opener.id] : []);
  };
  // Unlike `change`, it leaves a shadow root.
  onInput("input", hearChange);
  onAny("click", (event) => {
    const [input] = event.composedPath();
    if (isFileInput(input)) openers.set(input, event.isTrusted ? undefined : lastClick());
  });
  // An input that is in no document sends its events to nothing but itself.
  onAny(CHOOSER_EVENT, ({ target }) => {
    if (!isFileInput(target)) {
      warn(phrase("chooser_not_recorded"));
      return;
    }
    openers.set(target, lastClick());
    const hearDetached = (event: Event) => target.isConnected || hearChange(event);
    target.addEventListener("input", hearDetached, { capture: true, once: true, signal: ending.signal });
  });
  onInput("drop", (event) => {
    const [files, hit] = [[...(event.dataTransfer?.files ?? [])], targetOf(event)];
    if (files.length && !isFileInput(hit)) reportFiles(files, described(controlAround(hit) ?? hit), []);
  });
  onInput("paste", ({ clipboardData }) => clipboardData?.files.length && warn(phrase("clipboard_not_recorded")));
}

/** The step is reported at once, and its file follows. */
function reportFiles([file, ...others]: File[], { selector, descriptor }: Described, replaces: string[]): void {
  if (!file) return;
  if (others.length) warn(phrase("only_first_file_recorded", { name: file.name }));
  if (file.size > MAX_UPLOAD_BYTES) warn(phrase("upload_too_large", { limit: MAX_UPLOAD_BYTES / 1e6 }));
  const time = beginAction();
  closeFields();
  const action: Action = {
    ...{ id: newId(), time, url: location.href, tool: "upload_file", targets: [descriptor], replaces },
    arguments: { selector, path: `uploads/${file.name}` },
  };
  send({ kind: "action", action });
  if (file.size > MAX_UPLOAD_BYTES) return;
  const reader = new FileReader();
  reader.addEventListener("load", () => {
    const base64 = String(reader.result).replace(/^.*?;base64,|^data:$/, "");
    send({ kind: "action", action: { ...action, file: { name: file.name, base64 } } });
  });
  reader.readAsDataURL(file);
}
