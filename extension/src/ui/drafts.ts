/** Text that was typed for a setting and is not saved yet, or was refused. It outlives a reload of the page. */
import { signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { errorText } from "./phrase-text";

const STORAGE_KEY = "setting-drafts";

interface Draft {
  text: string;
  /** The stored value that it was typed over. If that has changed since, the draft is out of date. */
  base: string;
  error?: string;
}

const drafts = signal<Record<string, Draft>>(JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "{}"));

const onScreen = new Set<string>();

function setDraft(path: string, draft: Draft | undefined): void {
  const { [path]: _, ...others } = drafts.peek();
  drafts.value = draft ? { ...others, [path]: draft } : others;
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify(drafts.peek()));
}

/** The dotted keys at or under `path` whose fields, on this screen, show something else than is in force. */
export function unsavedUnder(path: string): string[] {
  return draftsUnder(path).filter((one) => onScreen.has(one));
}

function draftsUnder(path: string): string[] {
  return Object.keys(drafts.value).filter((one) => one === path || one.startsWith(`${path}.`));
}

export function dropDrafts(path: string): void {
  for (const one of draftsUnder(path)) setDraft(one, undefined);
}

/** What a setting's text field shows and does. Once `save` has resolved, it shows the stored value again. */
export function useDraft(path: string, stored: string, save: (text: string) => Promise<void>) {
  const sent = useRef<string | undefined>(undefined);

  async function commit() {
    const text = drafts.peek()[path]?.text;
    if (text === undefined || text === sent.current) return;
    if (text === stored) return setDraft(path, undefined);
    sent.current = text;
    const error = await save(text).then(() => undefined, errorText);
    const now = drafts.peek()[path];
    if (now?.text === text) setDraft(path, error ? { ...now, error } : undefined);
    sent.current = undefined;
  }

  const latestCommit = useRef(commit);
  latestCommit.current = commit;
  useEffect(() => {
    if (drafts.peek()[path]?.base !== stored) setDraft(path, undefined);
    const flush = () => void latestCommit.current();
    flush();
    onScreen.add(path);
    const stop = new AbortController();
    for (const leaving of ["beforeunload", "pagehide"]) addEventListener(leaving, flush, { signal: stop.signal });
    return () => {
      onScreen.delete(path);
      stop.abort();
    };
  }, [path]);

  const draft = drafts.value[path];
  return {
    value: draft?.text ?? stored,
    error: draft?.error,
    onInput: (text: string) => setDraft(path, { text, base: stored, error: draft?.error }),
    onCommit: commit,
    onEscape: () => setDraft(path, undefined),
  };
}
