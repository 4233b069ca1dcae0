/** Giving a file to a page that shows no file input: through the chooser that it opens, or by a drop. */
import { fromBase64 } from "../../bridge/base64";
import { wrap } from "./wrapping";

const OFFER_MS = 10_000;

export interface Upload {
  name: string;
  type: string;
  base64: string;
}

let offer: { file: File; until: number; isTaken: boolean } | undefined;
let isWrapped = false;

/** The next chooser stays shut, and gives this file. */
export function offerFile(_: Element, upload: Upload): void {
  offer = { file: fileOf(upload), until: performance.now() + OFFER_MS, isTaken: false };
  if (isWrapped) return;
  isWrapped = true;
  // An input that is in no document sends no event here.
  const instead = (proceed: () => unknown, __: unknown[], self: unknown) => (choose(self) ? undefined : proceed());
  wrap(HTMLElement.prototype, "click", instead);
  wrap(HTMLInputElement.prototype, "showPicker", instead);
  wrap(EventTarget.prototype, "dispatchEvent", (proceed, [event], self) => {
    return (event?.type === "click" && choose(self)) || proceed();
  });
  addEventListener("click", (event) => choose(event.composedPath()[0]) && event.preventDefault(), true);
  wrap(window, "showOpenFilePicker", (proceed) => {
    const file = take();
    return file ? Promise.resolve([{ kind: "file", name: file.name, getFile: async () => file }]) : proceed();
  });
}

/** Gives whether the file was taken. Unless `isFinal`, an offer that was not stands. */
export function withdrawOffer(_: Element, isFinal: boolean): boolean {
  const isTaken = offer?.isTaken === true;
  if (isTaken || isFinal) offer = undefined;
  return isTaken;
}

/** Gives whether the page took the file. Many cancel every drop, only to stay on their page. */
export function dropFile(target: Element, upload: Upload, { x, y }: { x: number; y: number }): boolean {
  const dataTransfer = transferOf(fileOf(upload));
  let isRead = false;
  for (const name of ["files", "items"] as const) {
    const value = dataTransfer[name];
    const get = () => {
      isRead = true;
      return value;
    };
    Object.defineProperty(dataTransfer, name, { get });
  }
  const send = (type: string) => {
    const event = new DragEvent(type, { bubbles: true, cancelable: true, composed: true, clientX: x, clientY: y });
    Object.defineProperty(event, "dataTransfer", { value: dataTransfer, enumerable: true });
    return target.dispatchEvent(event);
  };
  send("dragenter");
  const isRefused = send("dragover") && !(target as HTMLElement).isContentEditable;
  isRead = false;
  send(isRefused ? "dragleave" : "drop");
  return isRead && !isRefused;
}

function take(): File | undefined {
  if (!offer || offer.isTaken || performance.now() > offer.until) return undefined;
  offer.isTaken = true;
  return offer.file;
}

function choose(input: unknown): boolean {
  if (!(input instanceof HTMLInputElement) || input.type !== "file" || input.disabled) return false;
  const file = take();
  if (!file) return false;
  // After the script that opened the chooser, which may yet add its listener.
  queueMicrotask(() => {
    input.files = transferOf(file).files;
    for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
  });
  return true;
}

const fileOf = ({ name, type, base64 }: Upload) => new File([fromBase64(base64)], name, { type });

function transferOf(file: File): DataTransfer {
  const transfer = new DataTransfer();
  transfer.items.add(file);
  return transfer;
}
