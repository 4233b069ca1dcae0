import { Plus, X } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Check, Expect } from "../../protocol";
import { Banner, Button, Dialog, Field, IconButton, t, useAction } from "../../ui";

const LISTS = ["says", "rows", "removes", "may_say", "sends"] as const;

interface EditorProps {
  title: string;
  expect: Expect;
  save(expect: Expect): Promise<unknown>;
  close(): void;
}

export function CheckEditor({ title, expect, save, close }: EditorProps) {
  const [draft, setDraft] = useState(expect);
  const { checks = [] } = draft;
  const saving = useAction(() => save(withoutBlankLines(draft)));
  const setChecks = (changed: Check[]) => setDraft({ ...draft, checks: changed });
  async function submit(event: Event) {
    event.preventDefault();
    if (await saving.run()) close();
  }
  return (
    <Dialog title={title} onClose={close}>
      <form class="stack routine-check" onSubmit={submit}>
        <p class="hint">{t("checkHint")}</p>
        {checks.map((check, at) => (
          <fieldset key={at} class="stack">
            <legend class="row nowrap">
              <strong class="grow">{t("checkAnswer", { number: at + 1 })}</strong>
              <IconButton
                icon={X}
                label={t("removeAnswer", { number: at + 1 })}
                onClick={() => setChecks(checks.toSpliced(at, 1))}
              />
            </legend>
            <Answer check={check} onChange={(changed) => setChecks(checks.with(at, changed))} />
          </fieldset>
        ))}
        <div class="row">
          <Button icon={Plus} onClick={() => setChecks([...checks, {}])}>
            {t("addAnswer")}
          </Button>
        </div>
        <Lines
          name="asks"
          label={t("checkAsks")}
          lines={draft.asks}
          onChange={(asks) => setDraft({ ...draft, asks })}
        />
        {draft.amounts && (
          <Field label={t("checkCeiling")} name="ceiling">
            {(attributes) => (
              <input
                {...attributes}
                class="input"
                type="number"
                min={0}
                step="any"
                defaultValue={draft.ceiling?.toString()}
                onInput={({ currentTarget }) =>
                  setDraft({ ...draft, ceiling: currentTarget.value ? currentTarget.valueAsNumber : null })
                }
              />
            )}
          </Field>
        )}
        {saving.error && <Banner tone="danger">{saving.error}</Banner>}
        <div class="row end">
          <Button onClick={close}>{t("cancel")}</Button>
          <Button type="submit" kind="primary" busy={saving.busy}>
            {t("save")}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

function Answer({ check, onChange }: { check: Check; onChange(check: Check): void }) {
  return (
    <>
      {LISTS.map((name) => (
        <Lines
          key={name}
          name={name}
          label={t(`check_${name}`)}
          lines={check[name]}
          onChange={(lines) => onChange({ ...check, [name]: lines })}
        />
      ))}
      <Field label={t("checkReaches")} name="reaches">
        {(attributes) => (
          <input
            {...attributes}
            class="input"
            dir="ltr"
            value={check.reaches ?? ""}
            onInput={(event) => onChange({ ...check, reaches: event.currentTarget.value })}
          />
        )}
      </Field>
      <Field label={t("checkOtherWords")} name="allows_other_words" layout="inline">
        {(attributes) => (
          <input
            {...attributes}
            type="checkbox"
            checked={check.allows_other_words}
            onChange={(event) => onChange({ ...check, allows_other_words: event.currentTarget.checked })}
          />
        )}
      </Field>
    </>
  );
}

function Lines(props: { name: string; label: string; lines?: string[]; onChange(lines: string[]): void }) {
  const { name, label, lines = [], onChange } = props;
  return (
    <Field label={label} name={name}>
      {(attributes) => (
        <textarea
          {...attributes}
          class="input"
          dir="auto"
          rows={Math.min(Math.max(lines.length, 1), 8)}
          value={lines.join("\n")}
          onInput={(event) => onChange(event.currentTarget.value.split("\n"))}
        />
      )}
    </Field>
  );
}

/** An answer that was added and left empty would accept a page that says nothing. */
function withoutBlankLines(expect: Expect): Expect {
  const tidy = (lines: string[] = []) => lines.map((line) => line.trim()).filter(Boolean);
  const checks = (expect.checks ?? []).map((check) => ({
    ...check,
    ...Object.fromEntries(LISTS.map((name) => [name, tidy(check[name])])),
    reaches: check.reaches?.trim() ?? "",
  }));
  const hasParts = (check: Check) =>
    LISTS.some((name) => check[name]?.length) || check.reaches || check.allows_other_words;
  return { ...expect, asks: tidy(expect.asks), checks: checks.filter(hasParts) };
}
