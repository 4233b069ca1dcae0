/** The workspace's files, for the host's tools. */
import { inDocument } from "../../offscreen/client";
import { identify } from "../../workspace/content";
import { deleteEntry, listFolder, onWorkspaceChange, withFile, writeFile } from "../../workspace/files";
import { revisionOf } from "../../workspace/journal";
import { changing, reading } from "../../workspace/storage";
import { assemble, pieceOf, stage } from "../../workspace/transfer";
import { expire } from "../../workspace/trash";
import { editedBy, undoEdits } from "../../workspace/undoing";
import { answer } from "../host";

const TIDY_AFTER_MS = 2000;
let tidying: ReturnType<typeof setTimeout> | undefined;

answer("workspace.list", ({ path }) => listFolder(path));

answer("workspace.delete", async ({ path, author }) => {
  await deleteEntry(path, author);
  return null;
});

answer("workspace.stage", async ({ id, piece }) => {
  stage(id, piece);
  return null;
});

answer("workspace.write", ({ path, upload, author, supersedes }, signal) =>
  writeFile(path, assemble(upload), signal, author, supersedes),
);

answer("workspace.edited", ({ author }) => reading((store) => editedBy(store, author)));

answer("workspace.undo", ({ authors }) => changing((store) => undoEdits(store, authors)));

answer("workspace.piece", ({ path, offset }) =>
  withFile(path, async (file, normalised, store) => ({
    size: file.size,
    revision: await revisionOf(store.database, normalised),
    piece: await pieceOf(file, offset),
  })),
);

answer("workspace.view", async ({ path: spelt, mode }, signal) => {
  const view = await withFile(spelt, async (file, path) => {
    const { isText, mayBeDocument, mimeType } = await identify(file);
    return { path, size: file.size, mime_type: mimeType, is_text: isText, may_be_document: mayBeDocument };
  });
  const needsUrl = mode === "blob" || (mode === "auto" && !view.is_text);
  return needsUrl ? { ...view, blob_url: await inDocument("blobUrl", { path: view.path }, signal) } : view;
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
