import { useEffect, useRef } from "preact/hooks";
import { useLoad } from "../ui";
import { onWorkspaceChange } from "../workspace/files";

/** A load holds up changes, so during a long run of them it gets at most one part in this many of the time. */
const SHARE_OF_TIME = 10;
const MAX_REST_MS = 3000;

/** Like `useLoad`, and loads again after a change to the workspace. */
export function useLive<T>(load: () => Promise<T>, inputs: unknown[]) {
  const restingUntil = useRef(0);
  const latest = useRef<Promise<unknown>>(Promise.resolve());

  function timedLoad(): Promise<T> {
    const began = performance.now();
    const loading = load().finally(() => {
      restingUntil.current = began + Math.min((performance.now() - began) * SHARE_OF_TIME, MAX_REST_MS);
    });
    latest.current = loading.catch(() => undefined);
    return loading;
  }

  const loaded = useLoad(timedLoad, inputs);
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
