import { useEffect, useState } from "preact/hooks";
import { hostStatus } from "../bridge/client";
import { errorText } from "./phrase-text";

export interface Outcome<T> {
  value?: T;
  error?: string;
  busy: boolean;
}

/** Loads now, when `inputs` change, when a new host connects and on `reload`. The last outcome stays meanwhile. */
export function useLoad<T>(load: (abort: AbortSignal) => Promise<T>, inputs: unknown[] = []) {
  const [outcome, setOutcome] = useState<Outcome<T>>({ busy: true });
  const [round, setRound] = useState(0);
  useEffect(() => {
    const stop = new AbortController();
    setOutcome((last) => ({ ...last, busy: true }));
    void settle(() => load(stop.signal)).then((next) => stop.signal.aborted || setOutcome(next));
    return () => stop.abort();
  }, [...inputs, round, hostStatus.value.state === "connected"]);
  return { ...outcome, reload: () => setRound((last) => last + 1) };
}

/** Something that a click starts. `run` never throws, and resolves to whether it worked. */
export function useAction<A extends unknown[], T>(action: (...inputs: A) => Promise<T>) {
  const [outcome, setOutcome] = useState<Outcome<T>>({ busy: false });
  async function run(...inputs: A): Promise<boolean> {
    setOutcome({ busy: true });
    const next = await settle(() => action(...inputs));
    setOutcome(next);
    return next.error === undefined;
  }
  return { ...outcome, run };
}

export async function settle<T>(work: () => Promise<T>): Promise<Outcome<T>> {
  try {
    return { value: await work(), busy: false };
  } catch (error) {
    return { error: errorText(error), busy: false };
  }
}
