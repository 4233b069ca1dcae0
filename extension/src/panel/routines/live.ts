import { useEffect } from "preact/hooks";
import { useLoad } from "../../ui";

const REFRESH_MS = 1000;

/** Loads again and again while the page is on show, since a run may be in another browser or in a terminal. */
export function useLive<T>(
  load: (abort: AbortSignal) => Promise<T>,
  isChanging = (_value?: T) => true,
  refreshMs = REFRESH_MS,
) {
  const loaded = useLoad(load);
  useEffect(() => {
    if (loaded.busy || !isChanging(loaded.value)) return undefined;
    const timer = setInterval(() => document.hidden || loaded.reload(), refreshMs);
    return () => clearInterval(timer);
  }, [loaded.busy, loaded.value]);
  return loaded;
}
