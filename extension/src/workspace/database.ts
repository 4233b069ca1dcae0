/** IndexedDB, as promises. */
export function query<T>(database: IDBDatabase, table: string, ask: (table: IDBObjectStore) => IDBRequest): Promise<T> {
  const request = ask(database.transaction(table).objectStore(table));
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

export function update(database: IDBDatabase, table: string, change: (table: IDBObjectStore) => void): Promise<void> {
  const transaction = database.transaction(table, "readwrite", { durability: "relaxed" });
  change(transaction.objectStore(table));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve();
    transaction.onabort = () => reject(transaction.error);
  });
}
