/** The steps of a change to the files. A file is written as a draft first, and then moved into place. */

import { TabwrightError } from "../bridge/errors";
import { phrase } from "../bridge/phrases";
import type { Edit } from "./authors";
import { note } from "./journal";
import { nameOf, parentOf } from "./paths";
import type { Store } from "./storage";
import { discard, forget } from "./trash";
import { find, folderAt, type Handle, walk, writeTo } from "./tree";

// As MAX_FILE_BYTES in the host.
export const MAX_FILE_BYTES = 500_000_000;

/** Needs no lock. The draft is removed afterwards, unless `use` has moved it. */
export async function withDraft<T>(
  store: Store,
  content: Blob,
  use: (draft: FileSystemFileHandle) => Promise<T>,
): Promise<T> {
  if (content.size > MAX_FILE_BYTES) {
    throw new TabwrightError("too_large", phrase("workspace_file_too_large", { limit: MAX_FILE_BYTES / 1e6 }));
  }
  const name = `${Date.now()}-${crypto.randomUUID()}`;
  try {
    const draft = await store.drafts.getFileHandle(name, { create: true });
    await writeTo(draft, content);
    return await use(draft);
  } finally {
    await store.drafts.removeEntry(name).catch(() => undefined);
  }
}

/** For a caller that holds the lock, and has noted the path. An older file goes to the trash. */
export async function place(
  store: Store,
  draft: FileSystemFileHandle,
  size: number,
  path: string,
  supersedes = "",
): Promise<Edit> {
  const [folder, name] = [await folderAt(store.files, parentOf(path)), nameOf(path)];
  const old = await find(folder, name);
  if (old?.kind === "directory") throw isFolder(path);
  const isInterim = old && supersedes !== "" && (await digestOf(await old.getFile())) === supersedes;
  const trashed = old && (await discard(store, folder, old, { path, reason: "overwritten" }));
  try {
    await draft.move(folder, name);
  } catch (error) {
    if (trashed) {
      await (await store.trash.getFileHandle(trashed.id)).move(folder, name);
      await forget(store, [trashed.id]);
    }
    throw error;
  }
  if (trashed && isInterim) {
    await store.trash.removeEntry(trashed.id);
    await forget(store, [trashed.id]);
  }
  return { path, type: "file", size, trashed: isInterim ? undefined : trashed };
}

const digestOf = async (file: File) =>
  new Uint8Array(await crypto.subtle.digest("SHA-256", await file.bytes())).toHex();

/** For a caller that holds the lock. */
export async function remove(store: Store, handle: Handle, path: string, push?: string): Promise<Edit> {
  await note(store.database, [path, ...(await walk(handle, path)).map((one) => one.path)], push);
  const folder = await folderAt(store.files, parentOf(path));
  return { path, type: null, trashed: await discard(store, folder, handle, { path, reason: "deleted" }) };
}

export const isFolder = (path: string) =>
  new TabwrightError("invalid_arguments", path ? phrase("path_is_folder", { path }) : phrase("root_is_folder"));
