import { ListChecks, Pencil, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { askHost } from "../../bridge/client";
import type { Expect, Phrase, Routine, RoutineStep } from "../../protocol";
import { Card, confirmAction, hasText, IconButton, phraseText, t, toastError } from "../../ui";
import { CheckEditor } from "./check-editor";
import { labelOf } from "./inputs";
import { isWatched, StepChanges } from "./step-changes";

const MAX_CHARS = 100;
/** The argument that says what a step is about, for each tool whose step names one. */
const SUBJECTS: Record<string, string> = {
  open_tab: "url",
  web_fetch: "url",
  web_search: "query",
  press_key: "key",
  type_text: "text",
  wait_for: "text",
  shell: "command",
  agent: "description",
};

interface StepsProps {
  name: string;
  routine: Routine;
  /** Of each step, in words. */
  checks: Phrase[][];
  reload(): void;
}

export function Steps({ name, routine, checks, reload }: StepsProps) {
  const [edited, setEdited] = useState<{ index: number; step: RoutineStep; call: number | null; expect: Expect }>();
  // What a chat's answer was about is a guess, so the way to move it is on show at once.
  const [changed, setChanged] = useState(routine.steps.findIndex((step) => step.watch?.length && isWatched(step)));
  const onMoved = (index: number) => {
    setChanged(index);
    reload();
  };
  async function remove(index: number, step: RoutineStep) {
    if (!(await confirmAction(t("removeStepQuestion", { step: inWords(step, routine) }), t("remove")))) return;
    await askHost("routines.remove_step", { name, index, step }).then(reload, toastError);
  }
  return (
    <Card title={t("steps")}>
      <ol class="routine-steps">
        {routine.steps.map((step, index) => (
          <li key={index}>
            <span class="grow routine-line">
              <span>{inWords(step, routine)}</span>
              {notesOn(step, routine.steps[index - 1], routine).map((note) => (
                <span key={note} class="hint">
                  {note}
                </span>
              ))}
              {checks[index]?.map((said, at) => (
                <span key={at} class="hint routine-checked">
                  {phraseText(withLabels(said, routine))}
                </span>
              ))}
            </span>
            {checkedIn(step).map(({ call, expect }) => (
              <IconButton
                key={call}
                icon={ListChecks}
                label={t("editCheck", { number: index + 1 })}
                onClick={() => setEdited({ index, step, call, expect })}
              />
            ))}
            <IconButton
              icon={Pencil}
              label={t("changeStep", { number: index + 1 })}
              aria-expanded={changed === index}
              onClick={() => setChanged(changed === index ? -1 : index)}
            />
            <IconButton icon={X} label={t("removeStep", { number: index + 1 })} onClick={() => remove(index, step)} />
            {changed === index && (
              <StepChanges name={name} routine={routine} index={index} step={step} onMoved={onMoved} />
            )}
          </li>
        ))}
      </ol>
      {edited && (
        <CheckEditor
          title={t("editCheck", { number: edited.index + 1 })}
          expect={edited.expect}
          save={(expect) => askHost("routines.set_expect", { name, ...edited, expect }).then(reload)}
          close={() => setEdited(undefined)}
        />
      )}
    </Card>
  );
}

/** A script is checked by its calls. */
function checkedIn({ expect, calls = [], tab }: RoutineStep) {
  const all = calls.length ? calls.map(({ expect }, call) => ({ call, expect })) : tab ? [{ call: null, expect }] : [];
  return all.flatMap(({ call, expect }) => (expect?.commits || expect?.checks?.length ? [{ call, expect }] : []));
}

export function withLabels(said: Phrase, routine: Routine): Phrase {
  const text = said.parameters?.text;
  return typeof text === "string" ? { ...said, parameters: { text: readable(text, routine) } } : said;
}

export function inWords(step: RoutineStep, routine?: Routine): string {
  if (step.keep) return t("step_keep", { column: step.keep });
  const { tool, arguments: given = {}, find: [element] = [] } = step;
  const shown = (text: unknown) => readable(String(text ?? ""), routine);
  const named = /^(?:text|label)=(.*)/s.exec(String(given.selector ?? ""))?.[1];
  const target = shown(element?.name || named).replace(/[\s*:：]+$/, "");
  if (tool === "fill" && target)
    return t(given.submit ? "step_fill_submit" : "step_fill", { target, value: shown(given.value) });
  if (tool === "click" && target) return t("step_click", { target });
  if (tool === "open_tab") return t("step_open", { url: shown(given.url) });
  if (tool === "navigate") return t(`step_${given.to}`);
  const title = hasText(`step_${tool}`) ? t(`step_${tool}`) : hasText(`tool_${tool}`) ? t(`tool_${tool}`) : tool;
  const subject = shown(given[SUBJECTS[tool] ?? "path"]) || target;
  return subject && !step.compose?.includes(SUBJECTS[tool] ?? "") ? t("step_other", { title, subject }) : title;
}

const placeOf = (step?: RoutineStep) => step?.find?.[0]?.row?.[0] ?? step?.find?.[0]?.context;

function notesOn(step: RoutineStep, before: RoutineStep | undefined, routine: Routine): string[] {
  const { arguments: given = {} } = step;
  const where = placeOf(step) !== placeOf(before) && placeOf(step);
  const input = /^\{\{([\p{L}\p{N}_]+)\}\}$/u.exec(String(given.value))?.[1] ?? "";
  const notes = [
    where && t("stepWhere", { where: readable(where, routine) }),
    given.save_to && t("stepSaves", { path: readable(String(given.save_to), routine) }),
    (step.compose?.length || routine.parameters[input]?.composed) && t("stepComposed"),
    step.watch?.[0] && t("stepWatches", { text: readable(step.watch[0], routine) }),
  ];
  return notes.filter((note) => typeof note === "string" && note !== "") as string[];
}

/** An input goes by its label. */
function readable(text: string, routine?: Routine): string {
  const plain = text
    .replace(
      /\{\{([\p{L}\p{N}_]+)(?:\|url|\|file)?\}\}/gu,
      (_, key: string) => `‹${labelOf(key, routine?.parameters[key])}›`,
    )
    .replaceAll("{{*}}", "…")
    .replaceAll("{{!", "{{")
    .replace(/\s+/g, " ")
    .trim();
  return plain.length > MAX_CHARS ? `${plain.slice(0, MAX_CHARS)}…` : plain;
}
