import { downloadZip } from "client-zip";
import { walk } from "./tree";

/** A folder with all that it holds, under `name`. For a caller that holds the lock. */
export function zipOf(folder: FileSystemDirectoryHandle, name: string): Promise<Blob> {
  async function* entries() {
    yield { name: `${name}/` };
    for (const { path, handle } of await walk(folder, name)) {
      yield handle.kind === "file" ? { name: path, input: await handle.getFile() } : { name: `${path}/` };
    }
  }
  return downloadZip(entries()).blob();
}
