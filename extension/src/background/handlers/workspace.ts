/** The workspace's files, for the host's tools. */
import { inDocument } from "../../offscreen/client";
import { identify } from "../../workspace/content";
import { deleteEntry, listFolder, onWorkspaceChange, withFile, writeFile } from "../../workspace/files";
import { revisionOf } from "../../workspace/journal";
import { readLines } from "../../workspace/lines";
import { assemble, pieceOf, stage } from "../../workspace/transfer";
import { expire } from "../../workspace/trash";
import { answer } from "../host";

const TIDY_AFTER_MS = 2000;
let tidying: ReturnType<typeof setTimeout> | undefined;

answer("workspace.list", ({ path }) => listFolder(path));

answer("workspace.delete", async ({ path }) => {
  await deleteEntry(path);
  return null;
});

answer("workspace.stage", async ({ id, piece }) => {
  stage(id, piece);
  return null;
});

answer("workspace.write", ({ path, upload }, signal) => writeFile(path, assemble(upload), signal));

answer("workspace.piece", ({ path, offset }) =>
  withFile(path, async (file, normalised, store) => ({
    size: file.size,
    revision: await revisionOf(store.database, normalised),
    piece: await pieceOf(file, offset),
  })),
);

answer("workspace.view", async ({ path: spelt, mode, ...wanted }, signal) => {
  const view = await withFile(spelt, async (file, path) => {
    const { isText, mimeType, encoding } = await identify(file);
    const about = { path, size: file.size, mime_type: mimeType };
    if (mode === "blob" || (mode === "auto" && !isText)) return about;
    const text = file.stream().pipeThrough(new TextDecoderStream(encoding), { signal });
    return { ...about, lines: await readLines(text, wanted) };
  });
  return "lines" in view ? view : { ...view, blob_url: await inDocument("blobUrl", { path: view.path }, signal) };
});

function tidySoon(): void {
  if (tidying) return;
  tidying = setTimeout(() => {
    tidying = undefined;
    void expire();
  }, TIDY_AFTER_MS);
}

onWorkspaceChange(tidySoon);
chrome.alarms.onAlarm.addListener(({ name }) => name === "trash" && tidySoon());
void chrome.alarms.create("trash", { delayInMinutes: 1, periodInMinutes: 60 });
