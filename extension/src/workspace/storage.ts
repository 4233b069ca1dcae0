/**
 * Where the workspace lives. In OPFS, `workspace.json` names the format and the id, and the folder of that id holds
 * `files`, `trash` and `drafts`. A database of the same name holds the journal, the trash's index and each call's edits.
 */

import { TabwrightError } from "../bridge/errors";
import { phrase } from "../bridge/phrases";
import { createBatches } from "./authors";
import { createJournal } from "./journal";
import { find, walk, writeTo } from "./tree";

const FORMAT = 1;
const DATABASE_VERSION = 2;
const LABEL = "workspace.json";

export interface Store {
  id: string;
  files: FileSystemDirectoryHandle;
  trash: FileSystemDirectoryHandle;
  drafts: FileSystemDirectoryHandle;
  database: IDBDatabase;
}

const announcements = new BroadcastChannel("workspace");
let opened: { root: FileSystemDirectoryHandle; store: Store } | undefined;

/** Nothing changes while `work` runs, in any page of the extension. */
export const reading = <T>(work: (store: Store) => Promise<T>) => locked("shared", work);

/** `work` runs alone. */
export async function changing<T>(work: (store: Store) => Promise<T>): Promise<T> {
  try {
    return await locked("exclusive", work);
  } finally {
    announcements.postMessage(null);
  }
}

/** After any change, made here or in another page. Returns the function that stops listening. */
export function onWorkspaceChange(listener: () => void): () => void {
  const channel = new BroadcastChannel(announcements.name);
  channel.onmessage = listener;
  return () => channel.close();
}

/** For what touches neither files nor trash, and so needs no lock. */
export async function unlocked<T>(work: (store: Store) => Promise<T>): Promise<T> {
  try {
    // An OPFS that was wiped under us is a new workspace.
    const isThere = await opened?.root.getDirectoryHandle(opened.store.id).catch(() => undefined);
    if (!opened || !isThere) opened = await navigator.locks.request("workspace-open", open);
    return await work(opened.store);
  } catch (error) {
    if (!(error instanceof DOMException && error.name === "QuotaExceededError")) throw error;
    throw new TabwrightError("disk_full", phrase("browser_storage_full"));
  }
}

function locked<T>(mode: LockMode, work: (store: Store) => Promise<T>): Promise<T> {
  return unlocked((store) => navigator.locks.request("workspace", { mode }, () => work(store)));
}

async function open() {
  // Only a document can ask. Until one has, `unlimitedStorage` keeps the files from eviction.
  void navigator.storage.persist?.();
  const root = await navigator.storage.getDirectory();
  const id = await workspaceId(root);
  const home = await root.getDirectoryHandle(id, { create: true });
  const folder = (name: string) => home.getDirectoryHandle(name, { create: true });
  const [files, trash, drafts] = await Promise.all([folder("files"), folder("trash"), folder("drafts")]);
  return { root, store: { id, files, trash, drafts, database: await openDatabase(id, files) } };
}

async function workspaceId(root: FileSystemDirectoryHandle): Promise<string> {
  const label = await root.getFileHandle(LABEL, { create: true });
  const { format = FORMAT, id } = JSON.parse((await (await label.getFile()).text()) || "{}");
  if (format > FORMAT) {
    throw new TabwrightError("unavailable", phrase("workspace_newer"));
  }
  if (id && (await find(root, id))) return id;
  const newId = crypto.randomUUID();
  await writeTo(label, new Blob([JSON.stringify({ format, id: newId })]));
  return newId;
}

async function openDatabase(id: string, files: FileSystemDirectoryHandle): Promise<IDBDatabase> {
  const isNew = !(await indexedDB.databases()).some(({ name }) => name === id);
  const present = isNew ? (await walk(files, "")).map(({ path }) => path) : [];
  const request = indexedDB.open(id, DATABASE_VERSION);
  request.onupgradeneeded = ({ oldVersion }) => {
    if (oldVersion < 1) {
      createJournal(request.result, present);
      request.result.createObjectStore("trash", { keyPath: "id" });
    }
    if (oldVersion < 2) createBatches(request.result);
  };
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
