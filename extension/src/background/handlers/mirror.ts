/** The workspace's side of the mirror that commands see. */
import { notesSince } from "../../workspace/journal";
import { applyPush } from "../../workspace/pushes";
import { changing, reading } from "../../workspace/storage";
import { find } from "../../workspace/tree";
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

answer("workspace.push", (call) => changing((store) => applyPush(store, call)));
