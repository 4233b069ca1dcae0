/** A copy or a paste that never touches the user's clipboard. `data` is by media type. */
export function sendClipboardEvent(target: Element, type: "copy" | "paste", data: Record<string, string>) {
  const clipboardData = new DataTransfer();
  for (const [kind, text] of Object.entries(data)) clipboardData.setData(kind, text);
  const event = new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true });
  // Firefox makes an empty one of its own.
  Object.defineProperty(event, "clipboardData", { value: clipboardData, enumerable: true });
  const isHandled = !target.dispatchEvent(event);
  const copied = type === "copy" ? clipboardData.types.map((kind) => [kind, clipboardData.getData(kind)]) : [];
  return { isHandled, data: Object.fromEntries(copied) as Record<string, string> };
}
