/** A try of the settings. It can be cancelled, and its result is shown only while those settings stand. */
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Button } from "./button";
import { unsavedUnder } from "./drafts";
import { type Outcome, settle } from "./hooks";
import { t } from "./i18n";
import { secrets, whenSecretsListed } from "./secrets";
import { reloadSettings, settingAt, whenSaved } from "./settings";

interface Subject {
  /** Dotted keys of settings, or of whole tables. */
  paths: string[];
  keys?: string[];
}

export interface Test<T> extends Outcome<T> {
  run(): Promise<void>;
  cancel(): void;
}

export function useTest<T>(action: (abort: AbortSignal) => Promise<T>, subject: Subject): Test<T> {
  const [outcome, setOutcome] = useState<Outcome<T> & { basis?: string }>({ busy: false });
  const running = useRef<AbortController | undefined>(undefined);
  const latest = useRef({ action, subject });
  latest.current = { action, subject };

  function cancel() {
    running.current?.abort();
    setOutcome({ busy: false });
  }
  async function run() {
    running.current?.abort();
    running.current = new AbortController();
    const { signal } = running.current;
    setOutcome({ busy: true });
    await whenSaved();
    await reloadSettings();
    if (subject.keys?.length) await whenSecretsListed();
    if (signal.aborted) return;
    const basis = basisOf(latest.current.subject);
    // What is in force would be tested, and not what the field shows.
    if (subject.paths.flatMap(unsavedUnder).length) return setOutcome({ busy: false, error: t("mendFirst"), basis });
    setOutcome({ busy: true, basis });
    const next = await settle(() => latest.current.action(signal));
    if (!signal.aborted) setOutcome({ ...next, basis });
  }

  const isOutdated = outcome.basis !== undefined && outcome.basis !== basisOf(subject);
  useEffect(() => void (isOutdated && cancel()), [isOutdated]);
  useEffect(() => () => running.current?.abort(), []);
  return { ...(isOutdated ? { busy: false } : outcome), run, cancel };
}

function basisOf({ paths, keys = [] }: Subject): string {
  const marks = keys.map((name) => [secrets.value?.marks[name], secrets.value?.withheld.includes(name)]);
  return JSON.stringify([paths.map(settingAt), paths.flatMap(unsavedUnder), marks]);
}

interface ButtonsProps {
  name: string;
  test: Test<unknown>;
  children?: ComponentChildren;
}

export function TestButtons({ name, test, children }: ButtonsProps) {
  function cancel({ currentTarget }: { currentTarget: HTMLElement }) {
    (currentTarget.previousElementSibling as HTMLElement).focus();
    test.cancel();
  }
  return (
    <>
      <Button name={name} busy={test.busy} onClick={test.run}>
        {children ?? t("test")}
      </Button>
      {test.busy && (
        <Button name={`cancel-${name}`} onClick={cancel}>
          {t("cancel")}
        </Button>
      )}
    </>
  );
}
