import { Play, Square, Table } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { askHost } from "../../bridge/client";
import type { Routine, RowResult, TableView } from "../../protocol";
import { Banner, Button, Card, confirmAction, formatBytes, phraseText, t, toastError, useAction } from "../../ui";
import { openChat } from "../conversation";
import { ConfirmRun } from "./confirm";
import { labelOf, type Values } from "./inputs";
import { useLive } from "./live";
import { StateBadge } from "./runs";

const MAX_BYTES = 20_000_000;
const PAGE_ROWS = 200;

interface TableProps {
  name: string;
  parameters: Routine["parameters"];
  values: Values;
}

export function TableOfInputs({ name, parameters, values }: TableProps) {
  const chooser = useRef<HTMLInputElement>(null);
  const { value: table, reload } = useLive((abort) => askHost("routines.table", { name }, abort));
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
  return (
    <Card title={t("tableOfInputs")} description={t("tableHint", { inputs: Object.keys(parameters).join(", ") })}>
      <input ref={chooser} type="file" name="rows" accept=".csv,.tsv,.txt,.xlsx" hidden onChange={choose} />
      <div class="row">
        <Button icon={Table} busy={loading.busy} disabled={table?.is_running} onClick={() => chooser.current?.click()}>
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
  const [limit, setLimit] = useState(PAGE_ROWS);
  const { rows, unused_columns, fixed_inputs } = table;
  const count = (state: RowResult["state"]) => rows.filter((row) => row.state === state).length;
  const [succeeded, failed, unknown] = [count("succeeded"), count("failed"), count("unknown")];
  const held = rows.filter(({ is_held }) => is_held).length;
  const left = rows.length - succeeded - held;
  const running = useAction(async (repeat_unknown: boolean, again: boolean) => {
    const question = again ? t("runAllAgainQuestion") : t("repeatHeldQuestion", { count: held });
    if ((repeat_unknown || again) && !(await confirmAction(question, t("run")))) return;
    await askHost("routines.run_table", { name, inputs: values, repeat_unknown, again });
    reload();
  });
  return (
    <div class="stack routine-table">
      <strong>
        <bdi>{table.name}</bdi>
      </strong>
      {table.warnings.length > 0 && <Banner tone="warning">{table.warnings.join(" ")}</Banner>}
      {unused_columns.length > 0 && <p class="hint">{t("unusedColumns", { columns: unused_columns.join(", ") })}</p>}
      {fixed_inputs.length > 0 && (
        <p class="hint">
          {t("fixedInputs", { inputs: fixed_inputs.map((key) => labelOf(key, parameters[key])).join(", ") })}
        </p>
      )}
      <progress aria-label={table.name} max={rows.length} value={succeeded + failed + unknown} />
      <p role="status">{t("tableCounts", { succeeded, failed, unknown, total: rows.length })}</p>
      <div class="row">
        {table.is_running ? (
          <Button icon={Square} onClick={() => askHost("routines.stop_table", { name }).then(reload, toastError)}>
            {t("stopTable")}
          </Button>
        ) : (
          <>
            {left > 0 && (
              <Button kind="primary" icon={Play} busy={running.busy} onClick={() => running.run(false, false)}>
                {t("runRows", { count: left })}
              </Button>
            )}
            {held > 0 && <Button onClick={() => running.run(true, false)}>{t("repeatHeld")}</Button>}
            {succeeded > 0 && <Button onClick={() => running.run(false, true)}>{t("runAllAgain")}</Button>}
          </>
        )}
      </div>
      {running.error && <Banner tone="danger">{running.error}</Banner>}
      <div class="routine-rows">
        {rows.slice(0, limit).map((row) => (
          <Row key={row.number} row={row} />
        ))}
      </div>
      {rows.length > limit && <Button onClick={() => setLimit(limit + PAGE_ROWS)}>{t("moreRows")}</Button>}
      {succeeded + failed + unknown > 0 && <p class="hint">{t("tableResults", { path: table.path })}</p>}
    </div>
  );
}

function Row({ row: { number, label, state, message, phrase, conversation } }: { row: RowResult }) {
  return (
    <div class="entry">
      <button type="button" disabled={!conversation} onClick={() => openChat(conversation).catch(toastError)}>
        <span class="grow routine-line">
          <span class="row nowrap">
            <span class="hint">{number}</span>
            <bdi class="clip">{label}</bdi>
            <span class="grow" />
            <StateBadge state={state} />
          </span>
          {state !== "succeeded" && message && <bdi class="hint">{phrase ? phraseText(phrase) : message}</bdi>}
        </span>
      </button>
      {state === "unknown" && conversation && <ConfirmRun conversation={conversation} />}
    </div>
  );
}
