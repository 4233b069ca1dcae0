/** OPFS by normalised paths. */

import { TabwrightError } from "../bridge/errors";
import { phrase } from "../bridge/phrases";
import { join, lineage, nameOf } from "./paths";

export type Handle = FileSystemFileHandle | FileSystemDirectoryHandle;

declare global {
  interface FileSystemFileHandle {
    move(folder: FileSystemDirectoryHandle, name: string): Promise<void>;
  }
}

const AT_ONCE = 16;

const isNamed = (error: unknown, name: string) => error instanceof DOMException && error.name === name;

export async function find(root: FileSystemDirectoryHandle, path: string): Promise<Handle | undefined> {
  if (!path) return root;
  const [name, names] = [nameOf(path), path.split("/").slice(0, -1)];
  try {
    let folder = root;
    for (const one of names) folder = await folder.getDirectoryHandle(one);
    return await folder.getFileHandle(name).catch((error) => {
      if (isNamed(error, "TypeMismatchError")) return folder.getDirectoryHandle(name);
      throw error;
    });
  } catch (error) {
    if (isNamed(error, "NotFoundError") || isNamed(error, "TypeMismatchError")) return undefined;
    throw error;
  }
}

/** Makes what is missing of it. */
export async function folderAt(root: FileSystemDirectoryHandle, path: string): Promise<FileSystemDirectoryHandle> {
  let folder = root;
  for (const step of lineage(path)) {
    folder = await folder.getDirectoryHandle(nameOf(step), { create: true }).catch((error) => {
      if (!isNamed(error, "TypeMismatchError")) throw error;
      throw new TabwrightError("invalid_arguments", phrase("file_in_folders_place", { path: step }));
    });
  }
  return folder;
}

export const children = (folder: FileSystemDirectoryHandle) => Array.fromAsync(folder.values()) as Promise<Handle[]>;

/** Everything below `handle`, each folder before what it holds. */
export async function walk(handle: Handle, path: string): Promise<{ path: string; handle: Handle }[]> {
  if (handle.kind === "file") return [];
  const branches = (await children(handle)).map(async (child) => {
    const below = join(path, child.name);
    return [{ path: below, handle: child }, ...(await walk(child, below))];
  });
  return (await Promise.all(branches)).flat();
}

export async function writeTo(file: FileSystemFileHandle, content: Blob | Uint8Array<ArrayBuffer>): Promise<void> {
  const stream = await file.createWritable();
  await stream.write(content);
  await stream.close();
}

/** Each step in OPFS is a round trip to another process. A failure is thrown only once no work is under way. */
export async function severalAtOnce<T>(items: T[], work: (item: T) => Promise<unknown>): Promise<void> {
  const waiting = items.toReversed();
  const failures: unknown[] = [];
  async function takeTurns() {
    while (waiting.length && !failures.length) await work(waiting.pop() as T).catch((error) => failures.push(error));
  }
  await Promise.all(Array.from({ length: AT_ONCE }, takeTurns));
  if (failures.length) throw failures[0];
}

/** Chromium moves only files, so a folder goes piece by piece. */
export async function move(
  handle: Handle,
  from: FileSystemDirectoryHandle,
  to: FileSystemDirectoryHandle,
  name: string,
): Promise<void> {
  if (handle.kind === "file") return handle.move(to, name);
  const target = await to.getDirectoryHandle(name, { create: true });
  const all = await children(handle);
  const moveChild = (child: Handle) => move(child, handle, target, child.name);
  await severalAtOnce(
    all.filter(({ kind }) => kind === "file"),
    moveChild,
  );
  for (const child of all) if (child.kind === "directory") await moveChild(child);
  await from.removeEntry(handle.name, { recursive: true });
}
