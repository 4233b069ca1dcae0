/** Runs a job in a worker of its own. It needs a document. */

import { TabwrightError } from "../bridge/errors";
import { verbatim } from "../bridge/phrases";
import type { Answer, FromWorker, Job } from "./sandbox.entry";
import { resultOf } from "./script";

/** `serve` answers what the job asks for. */
export async function inWorker<Request>(
  job: Job,
  serve: (request: Request, bytes?: ArrayBuffer) => Promise<{ bytes?: ArrayBuffer }>,
  signal: AbortSignal,
): Promise<unknown> {
  const worker = new Worker("sandbox.js");
  const outcome = Promise.withResolvers<string>();
  signal.addEventListener("abort", () => outcome.reject(signal.reason));
  worker.onerror = ({ message }) => outcome.reject(new TabwrightError("script_error", verbatim(message)));
  worker.onmessage = async ({ data }: MessageEvent<FromWorker>) => {
    if ("outcome" in data) return outcome.resolve(data.outcome);
    const { bytes = new ArrayBuffer(0), ...reply } = await serve(JSON.parse(data.request), data.bytes);
    worker.postMessage({ id: data.id, text: JSON.stringify(reply), bytes } satisfies Answer, [bytes]);
  };
  worker.postMessage(job);
  try {
    return resultOf(await outcome.promise);
  } finally {
    worker.terminate();
  }
}
