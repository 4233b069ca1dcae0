/** Files and folders that the user picks or drops. */

import { asKnown } from "../bridge/errors";
import type { Phrase } from "../protocol";
import { makeFolder, writeFile } from "../workspace/files";
import { join } from "../workspace/paths";

export type Source = File | FileSystemEntry;

export interface Uploaded {
  replaced: string[];
  failed: { path: string; cause: Phrase }[];
}

/** One that fails doesn't stop the rest. */
export async function uploadAll(sources: Source[], folder: string): Promise<Uploaded> {
  const outcome: Uploaded = { replaced: [], failed: [] };

  async function upload(source: Source, path: string): Promise<void> {
    try {
      if (source instanceof File || source.isFile) {
        if ((await writeFile(path, await fileOf(source))).replaced) outcome.replaced.push(path);
        return;
      }
      await makeFolder(path);
      for (const entry of await entriesOf(source as FileSystemDirectoryEntry))
        await upload(entry, join(path, entry.name));
    } catch (error) {
      outcome.failed.push({ path, cause: asKnown(error).phrase });
    }
  }

  for (const source of sources) await upload(source, join(folder, source.name));
  return outcome;
}

export function droppedIn(event: DragEvent): Source[] {
  return [...(event.dataTransfer?.items ?? [])].flatMap((item) => {
    const entry = item.webkitGetAsEntry();
    return (entry?.isDirectory ? entry : item.getAsFile()) ?? [];
  });
}

async function fileOf(source: Source): Promise<File> {
  if (source instanceof File) return source;
  return new Promise((resolve, reject) => (source as FileSystemFileEntry).file(resolve, reject));
}

async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const all: FileSystemEntry[] = [];
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return all;
    all.push(...some);
  }
}
