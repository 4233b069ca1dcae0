/** A routine as it is shown before the user takes it. */
import "./routines.css";
import "../styles/reuse.css";
import type { RoutineOutline, RoutineStep } from "../../protocol";
import { Banner, CodeBlock, phraseText, t } from "../../ui";
import { grantInWords } from "../../ui/grants";
import { revealed } from "../review";
import { labelOf } from "./inputs";
import { inWords, withLabels } from "./steps";

/** A step's words say all about these, as long as they are short and hide nothing. */
const PLAIN_ARGUMENTS = ["url", "value", "submit", "key", "to", "active"];
const MAX_PLAIN_CHARS = 100;

export function Outline({ outline, showsInputs = true }: { outline: RoutineOutline; showsInputs?: boolean }) {
  const { routine, sites, checks, remarks } = outline;
  // A default may be an address or a command.
  const defaults = Object.entries(routine.parameters).flatMap(([key, parameter]) =>
    showsInputs && parameter.default ? [`${labelOf(key, parameter)}: ${parameter.default}`] : [],
  );
  const tied = Object.entries(routine.parameters).filter(([, { detail }]) => detail);
  const { grants, mode } = routine.permissions;
  const allowed = [
    ...(mode === "auto" ? sites.map((site) => t("mayAct", { site })) : []),
    ...grants.filter(({ kind }) => kind !== "scope" && kind !== "local").map(grantInWords),
  ];
  return (
    <div class="outline">
      <h3>{t("outlineSites")}</h3>
      <p dir={sites.length ? "ltr" : undefined}>{revealed(sites.join(", ")) || t("outlineNoSites")}</p>
      <h3>{t("steps")}</h3>
      <ol class="routine-steps">
        {routine.steps.map((step, index) => (
          <li key={index}>
            <div class="grow routine-line">
              <span>{inWords(step, routine)}</span>
              {!isPlain(step) && <CodeBlock text={revealed(argumentsOf(step))} />}
              {checks[index]?.map((said, at) => (
                <span key={at} class="hint routine-checked">
                  {phraseText(withLabels(said, routine))}
                </span>
              ))}
            </div>
          </li>
        ))}
      </ol>
      {defaults.length > 0 && <h3>{t("outlineInputs")}</h3>}
      {defaults.map((line) => (
        <p key={line} dir="auto">
          {revealed(line)}
        </p>
      ))}
      {tied.map(([key, parameter]) => (
        <p key={key}>{t("outlineDetail", { input: labelOf(key, parameter), detail: parameter.detail ?? "" })}</p>
      ))}
      {allowed.length > 0 && (
        <>
          <h3>{t("mayDo")}</h3>
          <ul class="routine-allowed">
            {[...new Set(allowed)].map((line) => (
              <li key={line}>{line}</li>
            ))}
          </ul>
        </>
      )}
      {remarks.map((remark) => (
        <Banner key={phraseText(remark)}>{phraseText(remark)}</Banner>
      ))}
    </div>
  );
}

function isPlain({ arguments: given = {} }: RoutineStep): boolean {
  const isShown = (text: string) => text.length <= MAX_PLAIN_CHARS && revealed(text) === text;
  return Object.entries(given).every(([name, value]) => PLAIN_ARGUMENTS.includes(name) && isShown(String(value)));
}

function argumentsOf({ arguments: given = {} }: RoutineStep): string {
  const lines = Object.entries(given).map(
    ([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
  return lines.join("\n");
}
