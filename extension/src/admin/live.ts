/** Other processes, an editor and running chats change what this page shows, so it looks again while it is in view. */
import { useEffect } from "preact/hooks";
import { onPossibleChange, useLoad } from "../ui";

const INTERVAL_MS = 1500;

/** Returns the way to stop. */
export function whileInView(look: () => void): () => void {
  const timer = setInterval(() => document.hidden || look(), INTERVAL_MS);
  const stop = onPossibleChange(look);
  return () => {
    clearInterval(timer);
    stop();
  };
}

export function useLiveLoad<T>(load: (abort: AbortSignal) => Promise<T>, inputs: unknown[] = []) {
  const loaded = useLoad(load, inputs);
  useEffect(() => (loaded.busy ? undefined : whileInView(loaded.reload)), [loaded.busy]);
  return loaded;
}
