/** The work that needs a document. It runs in Firefox's background page, and in an offscreen document in Chromium. */
import { runInSandbox } from "../sandbox/run";
import { nextCall, runWithTools } from "../sandbox/tools";
import { blobUrl, revokeOutdated } from "../workspace/blob-urls";
import { onWorkspaceChange } from "../workspace/storage";

export const OFFSCREEN_PORT = "tabwright-offscreen";

export function startJobs() {
  onWorkspaceChange(revokeOutdated);
  return {
    blobUrl: ({ path }: { path: string }, _signal: AbortSignal) => blobUrl(path),
    sandbox: runInSandbox,
    runWithTools,
    nextCall,
  };
}

export type Jobs = ReturnType<typeof startJobs>;
