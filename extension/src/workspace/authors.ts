/** What each tool call did to the files, so that it can be undone. The earlier bytes are in the trash. */
import { query, update } from "./database";

export interface Edit {
  path: string;
  /** What it left there. */
  type: "file" | "directory" | null;
  size?: number;
  /** What was there before, by its id in the trash. */
  trashed?: { id: string; size: number };
}

/** Edits that were made together, in their order. */
export interface EditBatch {
  id?: number;
  author: string;
  began: number;
  ended: number;
  edits: Edit[];
}

export function createBatches(database: IDBDatabase): void {
  const batches = database.createObjectStore("batches", { keyPath: "id", autoIncrement: true });
  batches.createIndex("author", "author");
  batches.createIndex("ended", "ended");
}

/** `work` lists its edits as it makes them. They are kept even if it then fails. The user's own have no author. */
export async function authoring<T>(
  database: IDBDatabase,
  author: string | undefined,
  work: (edits: Edit[]) => Promise<T>,
  began = Date.now(),
): Promise<T> {
  const edits: Edit[] = [];
  try {
    return await work(edits);
  } finally {
    if (author && edits.length) await keepBatch(database, { author, began, ended: Date.now(), edits });
  }
}

export function keepBatch(database: IDBDatabase, batch: EditBatch): Promise<void> {
  return update(database, "batches", (all) => all.put(batch));
}

/** Oldest first. */
export function batchesBy(database: IDBDatabase, author: string): Promise<EditBatch[]> {
  return query(database, "batches", (all) => all.index("author").getAll(author));
}

export async function forgetBatchesBefore(database: IDBDatabase, time: number): Promise<void> {
  const old = IDBKeyRange.upperBound(time);
  const ids = await query<number[]>(database, "batches", (all) => all.index("ended").getAllKeys(old));
  if (ids.length) await update(database, "batches", (all) => ids.map((id) => all.delete(id)));
}
