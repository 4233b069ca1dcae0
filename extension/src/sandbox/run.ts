/** Runs a script in the sandbox, and answers what a SkillScript asks for. */
import { asKnown, TabwrightError } from "../bridge/errors";
import type { BrowserCalls } from "../protocol";
import { pathOfBlobUrl } from "../workspace/blob-urls";
import { identify } from "../workspace/content";
import { deleteEntry, listFolder, withFile, writeFile } from "../workspace/files";
import { skillPrelude } from "./prelude";
import { wrapped } from "./script";
import { inWorker } from "./worker";

const FILES_GRANT = "CAT.agent.opfs";

type Call = Omit<BrowserCalls["script.sandbox"]["call"], "method">;

export async function runInSandbox({ code, skill_args, grants }: Call, signal: AbortSignal): Promise<unknown> {
  const hasFiles = grants.includes(FILES_GRANT);
  const args = JSON.stringify(JSON.stringify(skill_args));
  const prelude = skill_args ? `(ask) => (${skillPrelude})(ask, ${args}, ${hasFiles})` : undefined;
  const answer = (request: Parameters<typeof serve>[0], bytes?: ArrayBuffer) =>
    serve(request, bytes, hasFiles).catch((error) => ({ error: asKnown(error).message, bytes: undefined }));
  return inWorker({ expression: wrapped(code), prelude }, answer, signal);
}

async function serve(
  request: { do: string; path: string; url: string },
  bytes: ArrayBuffer | undefined,
  hasFiles: boolean,
): Promise<{ value: unknown; bytes?: ArrayBuffer }> {
  if (request.do === "decode") return { value: new TextDecoder().decode(bytes) };
  if (request.do === "fetch") {
    const path = await pathOfBlobUrl(request.url);
    if (!path) throw new TabwrightError("denied", "A SkillScript can fetch only a blob URL that opfs_read gave.");
    const file = await read(path);
    return { value: file.value.mimeType, bytes: file.bytes };
  }
  if (!hasFiles) throw new TabwrightError("denied", `This needs @grant ${FILES_GRANT}.`);
  if (request.do === "read") return read(request.path);
  if (request.do === "write") return { value: await writeFile(request.path, new Blob([bytes ?? ""])) };
  if (request.do === "list") return { value: (await listFolder(request.path)).map(({ modified, ...entry }) => entry) };
  await deleteEntry(request.path);
  return { value: { success: true } };
}

function read(spelt: string) {
  return withFile(spelt, async (file, path) => ({
    value: { path, size: file.size, mimeType: (await identify(file)).mimeType },
    bytes: await file.arrayBuffer(),
  }));
}
