/** Telling what a tool call did to the files, and taking it back. For a caller that holds the lock. */
import type { EditedFile, FilesUndone } from "../protocol";
import { batchesBy, type Edit, type EditBatch, keepBatch } from "./authors";
import { note } from "./journal";
import { join, lineage, nameOf, parentOf } from "./paths";
import type { Store } from "./storage";
import { discard, forget } from "./trash";
import { children, find, folderAt, type Handle, move, walk } from "./tree";

// By which a file's time may lie before and after the clock that timed its batch.
const EARLIER_MS = 2000;
const LATER_MS = 5;

/** A new folder is listed only if nothing else would tell of it. */
export async function editedBy(store: Store, author: string): Promise<EditedFile[]> {
  const edits = (await batchesBy(store.database, author)).flatMap((batch) => batch.edits);
  const parents = new Set(edits.flatMap(({ path }) => lineage(parentOf(path))));
  const files = new Map<string, EditedFile>();
  for (const { path, type, size = 0, trashed } of edits) {
    if (type === "directory" && parents.has(path)) continue;
    const size_before = files.has(path) ? (files.get(path)?.size_before ?? null) : (trashed?.size ?? null);
    files.set(path, { path, size_before, size_after: type ? size : null });
  }
  return [...files.values()];
}

/** The latest edit first. What has been undone is forgotten, so that a second try deals only with the rest. */
export async function undoEdits(store: Store, authors: string[]): Promise<Record<string, FilesUndone>> {
  const batches = (await Promise.all(authors.map((author) => batchesBy(store.database, author)))).flat();
  const undoings = new Map<string, Undoing>();
  for (const batch of batches.sort((first, second) => (second.id ?? 0) - (first.id ?? 0))) {
    await note(store.database, new Set(batch.edits.flatMap(({ path }) => lineage(path))));
    const undoing = undoings.get(batch.author) ?? new Undoing(store);
    undoings.set(batch.author, undoing);
    const open = new Set(batch.edits);
    try {
      for (const edit of batch.edits.toReversed()) if (await undoing.undo(edit, batch)) open.delete(edit);
    } finally {
      await keepBatch(store.database, { ...batch, edits: [...open] });
    }
  }
  const told = ({ changed, expired }: Undoing) => ({ changed_since: [...changed], expired: [...expired] });
  return Object.fromEntries([...undoings].map(([author, undoing]) => [author, told(undoing)]));
}

class Undoing {
  readonly changed = new Set<string>();
  readonly expired = new Set<string>();

  constructor(private readonly store: Store) {}

  /** False if it is left as it is. */
  async undo(edit: Edit, batch: EditBatch): Promise<boolean> {
    const { store } = this;
    const { path, type, trashed } = edit;
    const earlier = trashed && (await find(store.trash, trashed.id));
    if (trashed && !earlier) return this.leave(path, this.expired);
    const present = await find(store.files, path);
    if (type === "file" && (present ? !(await isAsWritten(present, edit, batch)) : earlier)) return this.leave(path);
    if (type && present) {
      const folder = await folderAt(store.files, parentOf(path));
      if (present.kind === "file" && type === "file")
        await discard(store, folder, present, { path, reason: "deleted" });
      else if (present.kind === "directory" && !(await children(present)).length)
        await folder.removeEntry(present.name);
      else return false; // what keeps the folder is named by itself, or is somebody else's
    }
    if (!trashed || !earlier) return true;
    await note(
      store.database,
      (await walk(earlier, path)).map((inner) => inner.path),
    );
    if (!(await this.putBack(earlier, store.trash, path))) return false;
    await forget(store, [trashed.id]);
    return true;
  }

  /** A folder that has been made again gets the files that it lacks. */
  private async putBack(handle: Handle, from: FileSystemDirectoryHandle, path: string): Promise<boolean> {
    const present = await find(this.store.files, path);
    if (!present) {
      const folder = await folderAt(this.store.files, parentOf(path)).catch(() => undefined);
      if (!folder) return this.leave(path);
      await move(handle, from, folder, nameOf(path));
      return true;
    }
    if (present.kind === "file" || handle.kind === "file") return this.leave(path);
    let isWhole = true;
    for (const child of await children(handle)) {
      if (!(await this.putBack(child, handle, join(path, child.name)))) isWhole = false;
    }
    return isWhole;
  }

  private leave(path: string, list = this.changed): false {
    list.add(path);
    return false;
  }
}

/** A move keeps a file's time, so this also holds for one that undoing a later edit has brought back. */
async function isAsWritten(handle: Handle, { size }: Edit, { began, ended }: EditBatch): Promise<boolean> {
  if (handle.kind !== "file") return false;
  const file = await handle.getFile();
  return file.size === size && file.lastModified >= began - EARLIER_MS && file.lastModified <= ended + LATER_MS;
}
