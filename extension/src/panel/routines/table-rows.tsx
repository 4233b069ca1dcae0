/** A table's rows, with their values as they are typed, and how each has ended. */
import "../../files/preview.css";
import { useState } from "preact/hooks";
import type { InputSource, RowResult, TableView } from "../../protocol";
import { Badge, Button, eventText, phraseText, t, toastError } from "../../ui";
import { openChat } from "../conversation";
import { FileChip } from "../made-files";
import { ConfirmRun } from "./confirm";
import { StateBadge } from "./runs";

const PAGE_ROWS = 200;
const MAX_CELL_CHARS = 200;

export const Notes = ({ table }: { table: TableView }) => (
  <>
    {table.notes.map((note, at) => (
      <p key={at} class="hint">
        {phraseText(note)}
      </p>
    ))}
  </>
);

export function Rows({ table }: { table: TableView }) {
  const [limit, setLimit] = useState(PAGE_ROWS);
  const fed = table.inputs.filter(({ column, is_secret }) => column !== null && !is_secret);
  if (!fed.length || !table.rows.length) return null;
  const isLeftOut = Boolean(table.choices.skip_problems);
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <section class="table-preview routine-rows" aria-label={t("rowsAsTyped")} tabIndex={0}>
        <table>
          <thead>
            <tr>
              <th>{t("tableLine")}</th>
              {fed.map(({ name, label }) => (
                <th key={name} dir="auto">
                  {label}
                </th>
              ))}
            </tr>
          </thead>
          {table.rows.slice(0, limit).map((row) => (
            <Row key={row.number} row={row} fed={fed} isLeftOut={isLeftOut} />
          ))}
        </table>
      </section>
      {table.rows.length > limit && <Button onClick={() => setLimit(limit + PAGE_ROWS)}>{t("moreRows")}</Button>}
    </>
  );
}

function Row({ row, fed, isLeftOut }: { row: RowResult; fed: InputSource[]; isLeftOut: boolean }) {
  const { line, values, problems, state, message, conversation } = row;
  const badge = problems.length ? (
    <Badge tone={isLeftOut ? undefined : "danger"}>{t(isLeftOut ? "rowLeftOut" : "rowProblem")}</Badge>
  ) : (
    state !== "not_run" && <StateBadge state={state} />
  );
  return (
    <tbody>
      <tr>
        <td>
          <button type="button" disabled={!conversation} onClick={() => openChat(conversation).catch(toastError)}>
            {line} {badge}
          </button>
        </td>
        {fed.map(({ name }) => (
          <td key={name} class={problems.some(({ input }) => input === name) ? "has-problem" : undefined}>
            <bdi>{values[name]?.slice(0, MAX_CELL_CHARS)}</bdi>
          </td>
        ))}
      </tr>
      {Object.entries(row.kept).map(([column, value]) => (
        <tr key={column}>
          <td colSpan={fed.length + 1}>
            <bdi class="hint">{`${column}: ${value}`}</bdi>
          </td>
        </tr>
      ))}
      {state !== "succeeded" && message && (
        <tr>
          <td colSpan={fed.length + 1}>
            <div class="row-message">
              <span class="hint">{eventText(row)}</span>
              {state === "unknown" && conversation && <ConfirmRun conversation={conversation} />}
            </div>
          </td>
        </tr>
      )}
    </tbody>
  );
}

export function Progress({ table }: { table: TableView }) {
  const rows = table.rows.filter(({ problems }) => !problems.length);
  const count = (state: RowResult["state"]) => rows.filter((row) => row.state === state).length;
  const [succeeded, failed, unknown] = [count("succeeded"), count("failed"), count("unknown")];
  if (table.state === "preview" && !(succeeded + failed + unknown)) return <p class="hint">{t("nothingSentYet")}</p>;
  return (
    <>
      <progress aria-label={table.name} max={rows.length} value={succeeded + failed + unknown} />
      <p role="status">
        {table.state === "stopped" && <StateBadge state="stopped" />}{" "}
        {t("tableCounts", { succeeded, failed, unknown, total: rows.length })}
      </p>
      <div class="chips">
        <FileChip path={table.path} />
      </div>
    </>
  );
}
