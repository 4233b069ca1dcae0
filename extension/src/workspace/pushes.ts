/** What commands did, applied to the files a batch at a time. For a caller that holds the lock. */

import { TabwrightError } from "../bridge/errors";
import { phrase } from "../bridge/phrases";
import type { BrowserCalls, Phrase, PushedChange, Upload } from "../protocol";
import { authoring, type Edit } from "./authors";
import { place, remove, withDraft } from "./edits";
import { latestRevision, note, notesSince } from "./journal";
import { lineage, nameOf, normalise, parentOf } from "./paths";
import type { Store } from "./storage";
import { assemble, PIECE_BYTES } from "./transfer";
import { find, folderAt, severalAtOnce, writeTo } from "./tree";

type Push = BrowserCalls["workspace.push"];

export function applyPush(store: Store, call: Push["call"]): Promise<Push["reply"]> {
  return authoring(store.database, call.author, (edits) => applyChanges(store, call, edits));
}

async function applyChanges(
  store: Store,
  { workspace, mirror, since, changes }: Push["call"],
  edits: Edit[],
): Promise<Push["reply"]> {
  if (workspace !== store.id) throw new TabwrightError("unavailable", phrase("workspace_replaced"));
  const unseen = (await notesSince(store.database, since))
    .filter(({ push }) => push !== mirror)
    .map(({ path }) => path);
  const outdated = await outdatedBy(unseen, changes, store);
  const refused = new Map<string, Phrase>();
  const writer = new Writer(store, mirror, edits);

  async function apply(change: PushedChange): Promise<void> {
    try {
      await writer.apply(change);
    } catch (error) {
      const isUnfit = error instanceof TabwrightError && ["invalid_arguments", "too_large"].includes(error.code);
      if (!isUnfit) throw error;
      refused.set(change.path, error.phrase);
    }
  }

  const wanted = changes.filter(({ path }) => !outdated.has(path));
  await note(
    store.database,
    wanted.map(({ path }) => path),
    mirror,
  );
  // Folders go one by one, since each may hold the next.
  for (const change of wanted) if (change.type === "directory") await apply(change);
  await severalAtOnce(
    wanted.filter(({ type }) => type !== "directory"),
    apply,
  );
  const revision = unseen.length ? since : await latestRevision(store.database);
  return { revision, outdated: [...outdated], refused: Object.fromEntries(refused) };
}

/** The changes that would undo what was done in the browser at `unseen`, or that it has made impossible. */
async function outdatedBy(unseen: string[], changes: PushedChange[], store: Store): Promise<Set<string>> {
  const touched = new Set(unseen.flatMap(lineage));
  const outdated = new Set<string>();
  for (const { path, type } of touched.size ? changes : []) {
    if (touched.has(path) && type !== "directory") outdated.add(path);
    for (const step of lineage(path)) {
      if (touched.has(step) && (await find(store.files, step))?.kind === "file") outdated.add(path);
    }
  }
  return outdated;
}

class Writer {
  private readonly folders = new Map<string, Promise<FileSystemDirectoryHandle>>();

  constructor(
    private readonly store: Store,
    private readonly mirror: string,
    private readonly edits: Edit[],
  ) {}

  async apply({ path, type, upload }: PushedChange): Promise<void> {
    if (!path || normalise(path) !== path) throw new TabwrightError("invalid_arguments", phrase("name_not_allowed"));
    const { store, edits } = this;
    const present = type ? await find(await this.folder(parentOf(path)), nameOf(path)) : await find(store.files, path);
    if (present && present.kind !== type) edits.push(await remove(store, present, path, this.mirror));
    if (type === "directory") await this.folder(path);
    if (type === "directory" && present?.kind !== type) edits.push({ path, type });
    if (type !== "file") return;
    if (present?.kind !== "file") return this.create(path, upload as Upload);
    const content = assemble(upload as Upload);
    // A sync that was cut short sends some files twice, and those don't belong in the trash.
    if (await hasSameBytes(await present.getFile(), content)) return;
    edits.push(await withDraft(store, content, (draft) => place(store, draft, content.size, path)));
  }

  /** Needs no draft: nothing is lost if it fails, and the mirror sends it again. */
  private async create(path: string, upload: Upload): Promise<void> {
    // Making a Blob is a round trip of its own in Chromium, so a file of one piece goes without.
    const content = upload.size < PIECE_BYTES ? Uint8Array.fromBase64(upload.last) : assemble(upload);
    const folder = await this.folder(parentOf(path));
    const file = await folder.getFileHandle(nameOf(path), { create: true });
    try {
      if (upload.size) await writeTo(file, content);
    } catch (error) {
      await folder.removeEntry(file.name).catch(() => undefined);
      throw error;
    }
    this.edits.push({ path, type: "file", size: upload.size });
  }

  private folder(path: string): Promise<FileSystemDirectoryHandle> {
    const folder = this.folders.get(path) ?? folderAt(this.store.files, path);
    this.folders.set(path, folder);
    return folder;
  }
}

async function hasSameBytes(one: Blob, other: Blob): Promise<boolean> {
  if (one.size !== other.size) return false;
  for (let start = 0; start < one.size; start += PIECE_BYTES) {
    const read = async (blob: Blob) => new Uint8Array(await blob.slice(start, start + PIECE_BYTES).arrayBuffer());
    const [own, others] = await Promise.all([read(one), read(other)]);
    if (own.some((byte, index) => byte !== others[index])) return false;
  }
  return true;
}
