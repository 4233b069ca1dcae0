/** What the user can settle in a table's preview. */
import { useState } from "preact/hooks";
import type { InputSource, Problem, TableChoices, TableView } from "../../protocol";
import { Banner, Button, phraseText, SelectField, SwitchField, t } from "../../ui";

const SHOWN_PROBLEMS = 10;
const SAME = "same";
/** One locale for each way of writing a number and a date. */
const NOTATIONS = {
  "en-US": "1,234.50 · 12/31/2026",
  "en-GB": "1,234.50 · 31/12/2026",
  de: "1.234,50 · 31.12.2026",
  ja: "1,234.50 · 2026/12/31",
};

interface Props {
  table: TableView;
  choose(changes: TableChoices): unknown;
}

/** The sheet, and the column that feeds each input. */
export function Sources({ table, formValue, choose }: Props & { formValue(key: string): string }) {
  const { columns: chosen = {}, inputs = {} } = table.choices;
  const columns = Object.fromEntries(table.columns.map((name, at) => [`#${at + 1}`, name]));

  function match({ name }: InputSource, column: string) {
    const { [name]: _, ...others } = inputs;
    const isSame = column === SAME;
    choose({
      columns: { ...chosen, [name]: isSame ? "" : column },
      inputs: isSame ? { ...others, [name]: formValue(name) } : others,
    });
  }

  return (
    <>
      {table.sheets.length > 1 && (
        <SelectField
          label={t("previewSheet")}
          name="sheet"
          value={table.problems.some(({ said }) => said.code === "table_sheet_unclear") ? "" : table.sheet}
          options={Object.fromEntries(table.sheets.map((name) => [name, name]))}
          onChange={(sheet) => choose({ sheet, columns: {}, include: [] })}
        />
      )}
      <div class="table-sources">
        {table.inputs.map((source) => {
          const value = source.is_secret ? "" : formValue(source.name);
          const same = value ? t("sameInEveryRow", { value }) : t("noColumn");
          return (
            <SelectField
              key={source.name}
              label={source.label}
              name={`column-${source.name}`}
              value={source.column !== null ? `#${source.column + 1}` : source.is_settled ? SAME : ""}
              options={{ ...(source.is_settled ? {} : { "": t("chooseColumn") }), ...columns, [SAME]: same }}
              onChange={(column) => match(source, column)}
            />
          );
        })}
      </div>
    </>
  );
}

export function Problems({ table, choose }: Props) {
  const [limit, setLimit] = useState(SHOWN_PROBLEMS);
  const { choices } = table;
  const faulty = table.rows.filter(({ problems }) => problems.length);
  const ofRows = faulty.flatMap(({ line, problems }) => problems.map((problem) => ({ line, problem })));
  const isOffered = (remedy: "locale" | "form_locale") =>
    choices[remedy] || ofRows.some(({ problem }) => problem.remedy === remedy);
  const hasOverruled = Boolean(choices.include?.length || choices.as_written?.length);
  return (
    <div class="stack table-problems">
      {table.problems.map(({ said }, at) => (
        <Banner key={at} tone="danger">
          {phraseText(said)}
        </Banner>
      ))}
      {ofRows.slice(0, limit).map(({ line, problem }, at) => (
        <Banner key={at} tone={choices.skip_problems ? "warning" : "danger"}>
          <span class="routine-line">
            <span>{t("lineProblem", { line: String(line), problem: phraseText(problem.said) })}</span>
            <Overrule line={line} problem={problem} table={table} choose={choose} />
          </span>
        </Banner>
      ))}
      {ofRows.length > limit && (
        <Button onClick={() => setLimit(limit * 5)}>{t("moreProblems", { count: ofRows.length - limit })}</Button>
      )}
      {(["locale", "form_locale"] as const).filter(isOffered).map((remedy) => (
        <SelectField
          key={remedy}
          label={t(remedy === "locale" ? "fileNotation" : "formNotation")}
          name={remedy}
          value={choices[remedy] ?? ""}
          options={{ "": t("notationUnknown"), ...NOTATIONS } as Record<string, string>}
          onChange={(locale) => choose({ [remedy]: locale })}
        />
      ))}
      {faulty.length > 0 && (
        <SwitchField
          label={t("skipProblems", { count: faulty.length })}
          name="skip_problems"
          value={Boolean(choices.skip_problems)}
          onChange={(skip_problems) => choose({ skip_problems })}
        />
      )}
      {hasOverruled && (
        <div class="row">
          <Button onClick={() => choose({ include: [], as_written: [] })}>{t("checkAllAgain")}</Button>
        </div>
      )}
    </div>
  );
}

function Overrule({ line, problem, table, choose }: Props & { line: number; problem: Problem }) {
  const { include = [], as_written = [] } = table.choices;
  const { remedy, input = "" } = problem;
  if (remedy !== "include" && remedy !== "as_written") return null;
  const changes = remedy === "include" ? { include: [...include, line] } : { as_written: [...as_written, input] };
  return (
    <span>
      <Button onClick={() => choose(changes)}>{t(remedy === "include" ? "sendAnyway" : "typeAsWritten")}</Button>
    </span>
  );
}
