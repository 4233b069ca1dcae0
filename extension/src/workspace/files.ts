/** The workspace's files, for the background and for our own pages. A path may be spelt as a model would. */

import { TabwrightError } from "../bridge/errors";
import { joined, phrase } from "../bridge/phrases";
import type { Phrase } from "../protocol";
import { download } from "../ui/download";
import { authoring, type Edit } from "./authors";
import { isFolder, place, remove, withDraft } from "./edits";
import { note } from "./journal";
import { lineage, nameOf, normalise, parentOf } from "./paths";
import { changing, reading, type Store, unlocked } from "./storage";
import { children, find, folderAt, type Handle, walk } from "./tree";
import { zipOf } from "./zip";

export { onWorkspaceChange } from "./storage";

export interface Entry {
  name: string;
  type: "file" | "directory";
  /** Zero for a folder, as is `modified`. */
  size: number;
  modified: number;
}

/** Sorted by name. */
export function listFolder(spelt = ""): Promise<Entry[]> {
  return reading(async (store) => {
    const path = normalise(spelt);
    const folder = await existing(store, path);
    if (folder.kind === "file") throw new TabwrightError("invalid_arguments", phrase("path_is_file", { path }));
    const entries = (await children(folder)).map(async (handle) => {
      const file = handle.kind === "file" ? await handle.getFile() : undefined;
      return { name: handle.name, type: handle.kind, size: file?.size ?? 0, modified: file?.lastModified ?? 0 };
    });
    return (await Promise.all(entries)).sort((a, b) => (a.name < b.name ? -1 : 1));
  });
}

export function allFiles(): Promise<string[]> {
  return reading(async ({ files }) =>
    (await walk(files, ""))
      .filter(({ handle }) => handle.kind === "file")
      .map(({ path }) => path)
      .sort(),
  );
}

export function typeAt(spelt: string): Promise<Entry["type"] | undefined> {
  return reading(async (store) => (await find(store.files, normalise(spelt)))?.kind);
}

/** A File can't be read once its path is overwritten or deleted. Neither happens while `use` runs. */
export function withFile<T>(spelt: string, use: (file: File, path: string, store: Store) => Promise<T>): Promise<T> {
  return reading(async (store) => {
    const path = normalise(spelt);
    const handle = await existing(store, path);
    if (handle.kind === "directory") throw isFolder(path);
    return use(await handle.getFile(), path, store);
  });
}

export const readFile = (spelt: string) => withFile(spelt, async (file) => file);

/** Makes the parents, and puts an older file in the trash, unless `supersedes` is its SHA-256. */
export async function writeFile(
  spelt: string,
  content: Blob | string,
  signal?: AbortSignal,
  author?: string,
  supersedes = "",
): Promise<{ path: string; size: number; replaced?: true }> {
  const [path, blob] = [normalise(spelt), new Blob([content])];
  if (!path || /[/\\]$/.test(spelt)) throw isFolder(path);
  const began = Date.now();
  const { trashed: replaced } = await unlocked((store) =>
    withDraft(store, blob, (draft) =>
      changing(async () => {
        signal?.throwIfAborted();
        await note(store.database, lineage(path));
        const write = async (edits: Edit[]) => {
          for (const folder of author ? lineage(parentOf(path)) : []) {
            if (!(await find(store.files, folder))) edits.push({ path: folder, type: "directory" });
          }
          const edit = await place(store, draft, blob.size, path, supersedes);
          edits.push(edit);
          return edit;
        };
        return authoring(store.database, author, write, began);
      }),
    ),
  );
  return replaced ? { path, size: blob.size, replaced: true } : { path, size: blob.size };
}

export function makeFolder(spelt: string): Promise<void> {
  return changing(async (store) => {
    const path = normalise(spelt);
    await note(store.database, lineage(path));
    await folderAt(store.files, path);
  });
}

/** Puts a file, or a folder with its contents, in the trash. */
export function deleteEntry(spelt: string, author?: string): Promise<void> {
  return changing(async (store) => {
    const path = normalise(spelt);
    if (!path) throw new TabwrightError("invalid_arguments", phrase("root_not_deletable"));
    const handle = await existing(store, path);
    await authoring(store.database, author, async (edits) => edits.push(await remove(store, handle, path)));
  });
}

/** Saves a file to the user's downloads, or a folder as a zip. For pages only. */
export async function downloadFile(spelt: string): Promise<void> {
  // Not at the top, since the background uses this module too, and the client connects to it as it loads.
  const { askHost } = await import("../bridge/client");
  // A command's files may still be on their way. Without a host, those that are here can still be saved.
  await askHost("workspace.catch_up", { wait: true }).catch(() => undefined);
  await reading(async (store) => {
    const path = normalise(spelt);
    const handle = await existing(store, path);
    const name = nameOf(path) || "workspace";
    if (handle.kind === "directory") return download(`${name}.zip`, await zipOf(handle, name));
    const file = await handle.getFile();
    download(name, file.slice(0, file.size, "application/octet-stream"));
  });
}

async function existing(store: Store, path: string): Promise<Handle> {
  const handle = await find(store.files, path);
  if (handle) return handle;
  throw new TabwrightError("not_found", joined(phrase("path_missing", { path }), await hintFor(store, path)));
}

/** `/workspace` is the root, and `workspace` may be a folder in it. */
async function hintFor(store: Store, missing: string): Promise<Phrase | undefined> {
  for (const other of [`workspace/${missing}`, missing.replace(/^workspace(\/|$)/, "")]) {
    if (await find(store.files, other))
      return other ? phrase("similar_path", { path: other }) : phrase("workspace_root_is");
  }
  return undefined;
}
