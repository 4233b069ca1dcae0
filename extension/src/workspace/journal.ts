/**
 * When each path last changed, so that the mirror asks what is new without a walk through the files. A change is
 * noted before it is made: a crash can leave a note too many, never one too few.
 */
import { query, update } from "./database";

export interface Note {
  path: string;
  revision: number;
  /** The mirror's own push, which it need not pull back. */
  push?: string;
}

export function createJournal(database: IDBDatabase, present: string[]): void {
  const journal = database.createObjectStore("journal", { keyPath: "path" });
  journal.createIndex("revision", "revision");
  for (const path of present) journal.put({ path, revision: Date.now() });
}

export function note(database: IDBDatabase, paths: Iterable<string>, push?: string): Promise<void> {
  return update(database, "journal", (journal) => {
    const newest = journal.index("revision").openKeyCursor(null, "prev");
    newest.onsuccess = () => {
      // By the clock, so that revisions still rise after a profile is restored from a backup.
      const revision = Math.max(Number(newest.result?.key ?? 0) + 1, Date.now());
      for (const path of paths) journal.put({ path, revision, push });
    };
  });
}

/** Oldest first. */
export function notesSince(database: IDBDatabase, revision: number): Promise<Note[]> {
  return query(database, "journal", (all) => all.index("revision").getAll(IDBKeyRange.lowerBound(revision, true)));
}

export async function latestRevision(database: IDBDatabase): Promise<number> {
  const newest = await query<IDBCursor | null>(database, "journal", (all) =>
    all.index("revision").openKeyCursor(null, "prev"),
  );
  return Number(newest?.key ?? 0);
}

function noteOf(database: IDBDatabase, path: string): Promise<Note | undefined> {
  return query(database, "journal", (all) => all.get(path));
}

export async function revisionOf(database: IDBDatabase, path: string): Promise<number> {
  return (await noteOf(database, path))?.revision ?? 0;
}
