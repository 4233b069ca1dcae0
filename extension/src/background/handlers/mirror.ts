/** The workspace's side of the mirror that commands see. */
import { TabwrightError } from "../../bridge/errors";
import type { BrowserCalls } from "../../protocol";
import { place, remove, withDraft } from "../../workspace/edits";
import { note, noteOf, notesSince } from "../../workspace/journal";
import { normalise } from "../../workspace/paths";
import { changing, reading, type Store, unlocked } from "../../workspace/storage";
import { assemble } from "../../workspace/transfer";
import { children, find, folderAt } from "../../workspace/tree";
import { answer } from "../host";

answer("workspace.changes", ({ workspace, mirror, since }) =>
  reading(async ({ id, database, files }) => {
    const notes = workspace === id ? await notesSince(database, since) : [];
    const changes = notes
      .filter(({ push }) => push !== mirror)
      .map(async ({ path }) => ({ path, type: (await find(files, path))?.kind ?? null }));
    return { workspace: id, revision: notes.at(-1)?.revision ?? since, changes: await Promise.all(changes) };
  }),
);

answer("workspace.push", (call) =>
  call.upload
    ? unlocked((store) =>
        withDraft(store, assemble(call.upload as NonNullable<typeof call.upload>), (draft) =>
          changing(() => apply(store, call, draft)),
        ),
      )
    : changing((store) => apply(store, call)),
);

async function apply(
  store: Store,
  call: BrowserCalls["workspace.push"]["call"],
  draft?: FileSystemFileHandle,
): Promise<boolean> {
  const { path, type } = call.change;
  if (call.workspace !== store.id) throw new TabwrightError("unavailable", "The browser has another workspace now.");
  if (normalise(path) !== path) throw new TabwrightError("invalid_arguments", "Its name holds a backslash.");
  const [last, present] = await Promise.all([noteOf(store.database, path), find(store.files, path)]);
  if (last && last.push !== call.mirror && last.revision > call.since) return false;
  // A folder's files are deleted before it, so what is still in it is new.
  if (present?.kind === "directory" && type !== "directory" && (await children(present)).length) return false;
  if (present && present.kind !== type) await remove(store, present, path, call.mirror);
  await note(store.database, [path], call.mirror);
  if (draft) await place(store, draft, path);
  else if (type) await folderAt(store.files, path);
  return true;
}
