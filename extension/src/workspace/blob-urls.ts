/** The blob URLs that tools hand out. Each ends when its file changes, when it is old, or when there are too many. */
import { identify, inert } from "./content";
import { withFile } from "./files";
import { revisionOf } from "./journal";
import { reading } from "./storage";

const MAX_BLOB_URLS = 100;
const BLOB_URL_MS = 3_600_000;

interface Issued {
  url: string;
  path: string;
  revision: number;
  timer?: ReturnType<typeof setTimeout>;
}

/** By path, the least recently asked for first. */
const issued = new Map<string, Issued>();

export function blobUrl(spelt: string): Promise<string> {
  return withFile(spelt, async (file, path, store) => {
    const [revision, content] = await Promise.all([revisionOf(store.database, path), identify(file)]);
    if (issued.get(path)?.revision !== revision) revoke(path);
    const one = issued.get(path) ?? { url: URL.createObjectURL(inert(file, content)), path, revision };
    clearTimeout(one.timer);
    one.timer = setTimeout(revoke, BLOB_URL_MS, path);
    issued.delete(path);
    issued.set(path, one);
    for (const oldest of [...issued.keys()].slice(0, -MAX_BLOB_URLS)) revoke(oldest);
    return one.url;
  });
}

/** The path behind a URL that is still good. */
export async function pathOfBlobUrl(url: string): Promise<string | undefined> {
  await revokeOutdated();
  return issued.values().find((one) => one.url === url)?.path;
}

export async function revokeOutdated(): Promise<void> {
  if (!issued.size) return;
  await reading((store) =>
    Promise.all(
      [...issued.values()].map(async (one) => {
        const revision = await revisionOf(store.database, one.path);
        if (revision !== one.revision && issued.get(one.path) === one) revoke(one.path);
      }),
    ),
  );
}

function revoke(path: string): void {
  const one = issued.get(path);
  if (!one) return;
  URL.revokeObjectURL(one.url);
  clearTimeout(one.timer);
  issued.delete(path);
}
