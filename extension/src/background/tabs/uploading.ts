/** Giving a workspace file to a file input, to the chooser that a button opens, or to a drop zone. */

import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import type { Upload } from "../../page/world/uploads";
import { identify } from "../../workspace/content";
import { withFile } from "../../workspace/files";
import type { Input } from "./input";
import { sleep } from "./tabs";

const MAX_UPLOAD_BYTES = 40_000_000;
const CHOOSER_MS = 1500;
const POLL_MS = 30;

export async function upload(input: Input, handle: number, path: string): Promise<void> {
  const { page, frame } = input;
  const file = await uploadOf(path);
  page.signal.throwIfAborted();
  if (await frame.call("putInFileInput", handle, file)) return;
  const { name, isControl, submits } = await frame.call("uploadTarget", handle);
  if (submits) throw new TabwrightError("invalid_arguments", phrase("upload_target_submits", { element: name }));
  const drop = () => page.patiently(() => frame.call("dropFile", handle, file));
  if (!isControl && (await drop())) return page.tab.notes.remark(phrase("file_dropped"));
  if (await throughChooser(input, handle, file)) return page.tab.notes.remark(phrase("file_chosen"));
  if (isControl && (await drop().catch(() => false))) return page.tab.notes.remark(phrase("file_dropped"));
  throw new TabwrightError("invalid_arguments", phrase("upload_not_taken", { element: name }));
}

async function throughChooser(input: Input, handle: number, file: Upload): Promise<boolean> {
  const { page, frame } = input;
  await frame.call("offerFile", file);
  try {
    await input.click(handle);
    for (const deadline = Date.now() + CHOOSER_MS; Date.now() < deadline; await sleep(POLL_MS, page.signal)) {
      if (await frame.call("withdrawOffer", false)) return true;
    }
    return false;
  } finally {
    await frame.call("withdrawOffer", true).catch(() => undefined);
  }
}

function uploadOf(path: string): Promise<Upload> {
  return withFile(path, async (file) => {
    if (file.size > MAX_UPLOAD_BYTES) {
      throw new TabwrightError("too_large", phrase("upload_too_large", { limit: MAX_UPLOAD_BYTES / 1e6 }));
    }
    return { name: file.name, type: (await identify(file)).mimeType, base64: (await file.bytes()).toBase64() };
  });
}
