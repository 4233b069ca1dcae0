/** A routine's table of inputs: choosing the file, its preview, and running it. */
import { Pause, Play, ReceiptText, Square, Table } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { askHost } from "../../bridge/client";
import type { Routine, TableChoices, TableView } from "../../protocol";
import { Banner, Button, Card, confirmAction, formatBytes, t, toastError, useAction } from "../../ui";
import { openChat } from "../conversation";
import { labelOf, shownValue, type Values } from "./inputs";
import { useLive } from "./live";
import { Problems, Sources } from "./table-choices";
import { Notes, Progress, Rows } from "./table-rows";

const MAX_BYTES = 20_000_000;
const TYPING_MS = 300;
const ENDINGS = ".csv,.tsv,.txt,.json,.xlsx,.xls,.ods,.pdf,.eml";

interface TableProps {
  name: string;
  parameters: Routine["parameters"];
  values: Values;
}

/** Whether it can change without the user's doing here. */
export const isChanging = (table?: TableView | null) =>
  table?.state === "running" || Boolean(table?.rows.some(({ state }) => state === "unknown"));

export function TableOfInputs({ name, parameters, values }: TableProps) {
  const chooser = useRef<HTMLInputElement>(null);
  const { value: table, reload } = useLive((abort) => askHost("routines.table", { name }, abort), isChanging);
  const loading = useAction(async (file: File) => {
    if (file.size > MAX_BYTES) throw new Error(t("tableTooLarge", { size: formatBytes(MAX_BYTES) }));
    await askHost("routines.load_table", { name, file_name: file.name, content: (await file.bytes()).toBase64() });
    reload();
  });
  async function choose(event: Event) {
    const input = event.currentTarget as HTMLInputElement;
    const [file] = input.files ?? [];
    if (file) await loading.run(file);
    input.value = ""; // so that the same file, once corrected, can be chosen again
  }
  const labels = Object.entries(parameters).map(([key, parameter]) => labelOf(key, parameter));
  const isRunning = table?.state === "running";
  return (
    <Card title={t("tableOfInputs")} description={t("tableHint", { inputs: labels.join(", ") })}>
      <input ref={chooser} type="file" name="rows" accept={ENDINGS} hidden onChange={choose} />
      <div class="row">
        <Button icon={Table} busy={loading.busy} disabled={isRunning} onClick={() => chooser.current?.click()}>
          {t("chooseTable")}
        </Button>
      </div>
      {loading.error && <Banner tone="danger">{loading.error}</Banner>}
      {table && !loading.error && (
        <LoadedTable name={name} parameters={parameters} values={values} table={table} reload={reload} />
      )}
    </Card>
  );
}

function LoadedTable({ name, parameters, values, table, reload }: TableProps & { table: TableView; reload(): void }) {
  const isRunning = table.state === "running";
  const formValue = (key: string) => (parameters[key] ? shownValue(key, parameters[key], values) : "");

  /** Inputs that are the same in every row follow the form above. So do secrets, which no view holds. */
  function withFormValues(choices: TableChoices): TableChoices {
    const hasNoColumn = table.inputs.filter(({ column }) => column === null).map((source) => source.name);
    const isOptional = (key: string) => (parameters[key]?.secret || parameters[key]?.composed) && values[key];
    const keys = [...Object.keys(choices.inputs ?? {}), ...hasNoColumn.filter(isOptional)];
    const unmatched = keys.filter((key) => parameters[key] && !choices.columns?.[key]);
    return { ...choices, inputs: Object.fromEntries(unmatched.map((key) => [key, formValue(key)])) };
  }

  const choosing = useAction(async (changes: TableChoices) => {
    await askHost("routines.preview_table", { name, choices: withFormValues({ ...table.choices, ...changes }) });
    reload();
  });
  const isStale = Object.entries(table.choices.inputs ?? {}).some(([key, value]) => value !== formValue(key));
  useEffect(() => {
    const timer = isStale && !isRunning ? setTimeout(() => choosing.run({}), TYPING_MS) : undefined;
    return () => clearTimeout(timer);
  }, [isStale, isRunning, JSON.stringify(values)]);

  const sound = table.rows.filter(({ problems }) => !problems.length);
  const held = sound.filter(({ is_held }) => is_held).length;
  const succeeded = sound.filter(({ state }) => state === "succeeded").length;
  const left = sound.length - succeeded - held;
  const hasProblems = table.problems.length > 0 || (sound.length < table.rows.length && !table.choices.skip_problems);
  const running = useAction(async (how: { repeat_unknown?: boolean; again?: boolean; first_only?: boolean }) => {
    const question = how.again ? t("runAllAgainQuestion") : t("repeatHeldQuestion", { count: held });
    if ((how.repeat_unknown || how.again) && !(await confirmAction(question, t("run")))) return;
    await askHost("routines.run_table", { name, choices: withFormValues(table.choices), ...how }).finally(reload);
  });
  const isBlocked = hasProblems || isStale || choosing.busy || running.busy;
  const error = choosing.error || running.error;
  return (
    <div class="stack routine-table">
      <strong>
        <bdi>{table.name}</bdi>
      </strong>
      {!isRunning && <Sources table={table} formValue={formValue} choose={choosing.run} />}
      <Notes table={table} />
      {!isRunning && <Problems table={table} choose={choosing.run} />}
      <Rows table={table} />
      <Progress table={table} />
      <div class="row">
        {isRunning ? (
          <RunningButtons table={table} reload={reload} />
        ) : (
          <>
            {left > 0 && (
              <Button kind="primary" icon={Play} disabled={isBlocked} onClick={() => running.run({})}>
                {t("runRows", { count: left })}
              </Button>
            )}
            {left > 1 && (
              <Button disabled={isBlocked} onClick={() => running.run({ first_only: true })}>
                {t("tryOneRow")}
              </Button>
            )}
            {held > 0 && (
              <Button disabled={isBlocked} onClick={() => running.run({ repeat_unknown: true })}>
                {t("repeatHeld")}
              </Button>
            )}
            {succeeded + held > 0 && <Button onClick={() => running.run({ again: true })}>{t("runAllAgain")}</Button>}
            <ReceiptButton table={table} />
          </>
        )}
      </div>
      {error && <Banner tone="danger">{error}</Banner>}
    </div>
  );
}

export function RunningButtons({ table: { routine: name, is_paused }, reload }: { table: TableView; reload(): void }) {
  const togglePause = () => askHost("routines.pause_table", { name, paused: !is_paused }).then(reload, toastError);
  return (
    <>
      <Button icon={is_paused ? Play : Pause} onClick={togglePause}>
        {t(is_paused ? "continue" : "pause")}
      </Button>
      <Button icon={Square} onClick={() => askHost("routines.stop_table", { name }).then(reload, toastError)}>
        {t("stopTable")}
      </Button>
    </>
  );
}

export function ReceiptButton({ table: { receipt } }: { table: TableView }) {
  if (!receipt) return null;
  return (
    <Button icon={ReceiptText} onClick={() => openChat(receipt).catch(toastError)}>
      {t("receipt")}
    </Button>
  );
}
