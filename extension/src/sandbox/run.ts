/** Runs a script in the sandbox, and answers what a SkillScript asks for. */

import common from "../../../host/tabwright/locales/en/common.json";
import scripts from "../../../host/tabwright/locales/en/scripts.json";
import workspace from "../../../host/tabwright/locales/en/workspace.json";
import { asKnown, TabwrightError } from "../bridge/errors";
import { phrase, type Wording, worded } from "../bridge/phrases";
import type { BrowserCalls } from "../protocol";
import { pathOfBlobUrl } from "../workspace/blob-urls";
import { identify } from "../workspace/content";
import { deleteEntry, listFolder, withFile, writeFile } from "../workspace/files";
import { skillPrelude } from "./prelude";
import { wrapped } from "./script";
import { inWorker } from "./worker";

const FILES_GRANT = "CAT.agent.opfs";
// A script is a program, so it gets the errors of its requests in English, whatever the user's language.
const TEXTS: Record<string, string> = { ...common, ...scripts, ...workspace };
const IN_ENGLISH: Wording = { template: (code) => TEXTS[code] ?? code, value: String };

type Call = Omit<BrowserCalls["script.sandbox"]["call"], "method">;

export async function runInSandbox({ code, skill_args, grants }: Call, signal: AbortSignal): Promise<unknown> {
  const hasFiles = grants.includes(FILES_GRANT);
  const args = JSON.stringify(JSON.stringify(skill_args));
  const prelude = skill_args ? `(ask) => (${skillPrelude})(ask, ${args}, ${hasFiles})` : undefined;
  const answer = (request: Parameters<typeof serve>[0], bytes?: ArrayBuffer) =>
    serve(request, bytes, hasFiles).catch((error) => ({
      error: worded(asKnown(error).phrase, IN_ENGLISH),
      bytes: undefined,
    }));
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
    if (!path) throw new TabwrightError("denied", phrase("skill_script_fetch_refused"));
    const file = await read(path);
    return { value: file.value.mimeType, bytes: file.bytes };
  }
  if (!hasFiles) throw new TabwrightError("denied", phrase("skill_script_needs_grant", { grant: FILES_GRANT }));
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
