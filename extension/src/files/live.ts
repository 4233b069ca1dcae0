import { useEffect, useRef } from "preact/hooks";
import { useLoad } from "../ui";
import { onWorkspaceChange } from "../workspace/files";

/** Listing holds up changes, so a long list that keeps changing rests between loads. */
const REST_MS_PER_ENTRY = 0.5;

/** Like `useLoad`, and loads again after a change to the workspace. */
export function useLive<T extends { entries: unknown[] }>(load: () => Promise<T>, inputs: unknown[]) {
  const restingUntil = useRef(0);
  const latest = useRef<Promise<unknown>>(Promise.resolve());

  const loaded = useLoad(() => {
    const loading = load();
    latest.current = loading.then(
      ({ entries }) => (restingUntil.current = performance.now() + entries.length * REST_MS_PER_ENTRY),
      () => undefined,
    );
    return loading;
  }, inputs);

  useEffect(() => {
    let isDue = false;
    return onWorkspaceChange(async () => {
      if (isDue) return;
      isDue = true;
      await latest.current;
      setTimeout(() => {
        isDue = false;
        loaded.reload();
      }, restingUntil.current - performance.now());
    });
  }, []);
  return loaded;
}
