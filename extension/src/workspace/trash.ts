/** What was deleted or overwritten, until it is too old or the trash too full. */

import { TabwrightError } from "../bridge/errors";
import { phrase } from "../bridge/phrases";
import { forgetBatchesBefore } from "./authors";
import { query, update } from "./database";
import { note } from "./journal";
import { lineage, nameOf, parentOf } from "./paths";
import { changing, reading, type Store } from "./storage";
import { children, find, folderAt, type Handle, move, walk } from "./tree";

export const TRASH_DAYS = 7;
export const MAX_TRASH_BYTES = 1_000_000_000;
const MAX_TRASH_ITEMS = 20_000;
const DAY_MS = 86_400_000;

export interface Trashed {
  id: string;
  path: string;
  type: "file" | "directory";
  size: number;
  time: number;
  reason: "deleted" | "overwritten";
}

/** Moves `handle` from `folder` to the trash. For a caller that holds the lock. */
export async function discard(
  store: Store,
  folder: FileSystemDirectoryHandle,
  handle: Handle,
  about: Pick<Trashed, "path" | "reason"> & { time?: number },
): Promise<Trashed> {
  const item = { id: crypto.randomUUID(), type: handle.kind, size: await sizeOf(handle), time: Date.now(), ...about };
  await update(store.database, "trash", (index) => index.put(item));
  await move(handle, folder, store.trash, item.id);
  return item;
}

/** Newest first. */
export const listTrash = () => reading(contents);

/** Gives the path that it now has: its old one or, if that is taken, a free one beside it. */
export function restore(id: string): Promise<string> {
  return changing(async (store) => {
    const item = await query<Trashed | undefined>(store.database, "trash", (index) => index.get(id));
    const handle = item && (await find(store.trash, id));
    if (!item || !handle) throw new TabwrightError("not_found", phrase("not_in_trash"));
    const path = await freePath(store, item.path);
    await note(store.database, [...lineage(path), ...(await walk(handle, path)).map((one) => one.path)]);
    await move(handle, store.trash, await folderAt(store.files, parentOf(path)), nameOf(path));
    await forget(store, [id]);
    return path;
  });
}

/** Deletes these for good, or everything. */
export function purge(ids?: string[]): Promise<void> {
  return changing(async (store) => forget(store, ids ?? (await children(store.trash)).map(({ name }) => name)));
}

/** Also removes the drafts that a crash left. */
export async function expire(): Promise<void> {
  const expired = await reading(async (store) => {
    for (const { name } of await children(store.drafts)) {
      if (Number.parseInt(name, 10) < Date.now() - DAY_MS) await store.drafts.removeEntry(name);
    }
    await forgetBatchesBefore(store.database, Date.now() - TRASH_DAYS * DAY_MS);
    let bytes = 0;
    return (await contents(store)).filter(({ size, time }, index) => {
      // One that can never fit must not push out all the others.
      const fits = size <= MAX_TRASH_BYTES;
      bytes += fits ? size : 0;
      return !fits || bytes > MAX_TRASH_BYTES || index >= MAX_TRASH_ITEMS || time < Date.now() - TRASH_DAYS * DAY_MS;
    });
  });
  if (expired.length) await purge(expired.map(({ id }) => id));
}

export async function forget(store: Store, ids: string[]): Promise<void> {
  for (const id of ids) if (await find(store.trash, id)) await store.trash.removeEntry(id, { recursive: true });
  await update(store.database, "trash", (index) => ids.map((id) => index.delete(id)));
}

async function contents(store: Store): Promise<Trashed[]> {
  return (await query<Trashed[]>(store.database, "trash", (index) => index.getAll())).sort((a, b) => b.time - a.time);
}

async function sizeOf(handle: Handle): Promise<number> {
  if (handle.kind === "file") return (await handle.getFile()).size;
  return (await Promise.all((await children(handle)).map(sizeOf))).reduce((sum, size) => sum + size, 0);
}

async function freePath(store: Store, wanted: string): Promise<string> {
  for (const step of lineage(wanted)) {
    const taken = await find(store.files, step);
    if (!taken || (taken.kind === "directory" && step !== wanted)) continue;
    for (let copy = 1; ; copy++) {
      const beside = step.replace(/(?<=[^/])(\.[^./]+)?$/, ` (restored${copy > 1 ? ` ${copy}` : ""})$1`);
      if (!(await find(store.files, beside))) return beside + wanted.slice(step.length);
    }
  }
  return wanted;
}
