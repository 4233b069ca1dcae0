/** Runs a script in a worker of its own, and answers what a SkillScript asks for. It needs a document. */
import { asKnown, TabwrightError } from "../bridge/errors";
import type { BrowserCalls } from "../protocol";
import { pathOfBlobUrl } from "../workspace/blob-urls";
import { identify } from "../workspace/content";
import { deleteEntry, listFolder, withFile, writeFile } from "../workspace/files";
import { skillPrelude } from "./prelude";
import type { Answer, FromWorker, Job } from "./sandbox.entry";
import { resultOf, wrapped } from "./script";

const FILES_GRANT = "CAT.agent.opfs";

type Call = Omit<BrowserCalls["script.sandbox"]["call"], "method">;

export async function runInSandbox({ code, skill_args, grants }: Call, signal: AbortSignal): Promise<unknown> {
  const hasFiles = grants.includes(FILES_GRANT);
  const args = JSON.stringify(JSON.stringify(skill_args));
  const prelude = skill_args ? `(ask) => (${skillPrelude})(ask, ${args}, ${hasFiles})` : undefined;
  const worker = new Worker("sandbox.js");
  const outcome = Promise.withResolvers<string>();
  signal.addEventListener("abort", () => outcome.reject(signal.reason));
  worker.onerror = ({ message }) => outcome.reject(new TabwrightError("script_error", message));
  worker.onmessage = async ({ data }: MessageEvent<FromWorker>) => {
    if ("outcome" in data) return outcome.resolve(data.outcome);
    const { bytes = new ArrayBuffer(0), ...reply } = await serve(JSON.parse(data.request), data.bytes, hasFiles).catch(
      (error) => ({ error: asKnown(error).message, bytes: undefined }),
    );
    worker.postMessage({ id: data.id, text: JSON.stringify(reply), bytes } satisfies Answer, [bytes]);
  };
  worker.postMessage({ expression: wrapped(code), prelude } satisfies Job);
  try {
    return resultOf(await outcome.promise);
  } finally {
    worker.terminate();
  }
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
