/** How the background has a job done in a document. */

import { TabwrightError } from "../bridge/errors";
import { Peer } from "../bridge/peer";
import { phrase } from "../bridge/phrases";
import { type Jobs, OFFSCREEN_PORT, startJobs } from "./jobs";

let ownJobs: Jobs | undefined;
let offscreen: Promise<Peer> | undefined;

export async function inDocument<M extends keyof Jobs>(
  method: M,
  job: Parameters<Jobs[M]>[0],
  signal: AbortSignal,
): Promise<Awaited<ReturnType<Jobs[M]>>> {
  if (BROWSER === "firefox") {
    ownJobs ??= startJobs();
    return ownJobs[method](job as never, signal) as never;
  }
  offscreen ??= open().catch((error) => {
    offscreen = undefined;
    throw error;
  });
  return (await offscreen).request({ ...job, method }, signal) as never;
}

async function open(): Promise<Peer> {
  if (!(await chrome.offscreen.hasDocument())) {
    await chrome.offscreen.createDocument({
      url: "offscreen.html",
      reasons: ["BLOBS", "WORKERS"],
      justification: "Makes blob URLs of workspace files, and runs sandboxed scripts in workers.",
    });
  }
  const port = chrome.runtime.connect({ name: OFFSCREEN_PORT });
  const peer = new Peer(port, {});
  port.onDisconnect.addListener(() => {
    offscreen = undefined;
    peer.close(new TabwrightError("browser_error", phrase("offscreen_closed")));
  });
  return peer;
}
