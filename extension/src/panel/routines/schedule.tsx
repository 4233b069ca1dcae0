import { askHost } from "../../bridge/client";
import type { ListedRoutine, Routine } from "../../protocol";
import { Button, Card, SwitchField, TextField, t, toastError, useAction } from "../../ui";
import { labelOf, shownValue, type Values } from "./inputs";
import { formatMoment } from "./runs";
import { Condition, watchedStep } from "./watch";

const SCHEDULES = ["0 * * * *", "0 9 * * *", "0 9 * * MON-FRI", "0 9 * * MON"];
const TICKS = new Map([
  ["true", "☑"],
  ["false", "☐"],
]);

export function Schedule(props: { listed: ListedRoutine; routine: Routine; values: Values; reload(): void }) {
  const { listed, routine, values, reload } = props;
  const { name, next_run } = listed;
  const setting = useAction(async (text: string) => {
    await askHost("routines.schedule", { name, schedule: text.trim() || null, inputs: values });
    reload();
  });
  const inputs = Object.entries(routine.parameters);
  const scheduled = inputs
    .filter(([, parameter]) => !parameter.secret)
    .map(([key, parameter]) => [labelOf(key, parameter), shownValue(key, parameter, routine.scheduled_inputs)])
    .filter(([, value]) => value);
  const differs = inputs.some(
    ([key, one]) => shownValue(key, one, values) !== shownValue(key, one, routine.scheduled_inputs),
  );
  const watch = (isOn: boolean) =>
    askHost("routines.notify", { name, notify: isOn ? "changes" : "always" }).then(reload, toastError);
  return (
    <Card
      title={t("schedule")}
      description={next_run ? t("nextRun", { time: formatMoment(next_run) }) : t("noNextRun")}
    >
      <TextField
        code
        name="schedule"
        label={t("scheduleWhen")}
        hint={t("scheduleHint")}
        placeholder="0 9 * * *"
        suggestions={SCHEDULES}
        error={setting.error}
        value={routine.schedule}
        onChange={setting.run}
      />
      {routine.schedule && scheduled.length > 0 && (
        <dl class="routine-values" aria-label={t("scheduledInputs")}>
          {scheduled.map(([label, value]) => (
            <div key={label}>
              <dt dir="auto">{label}</dt>
              <dd dir="auto">{TICKS.get(value ?? "") ?? value}</dd>
            </div>
          ))}
        </dl>
      )}
      {routine.schedule && differs && (
        <div class="row">
          <Button busy={setting.busy} onClick={() => setting.run(routine.schedule)}>
            {t("scheduleTheseInputs")}
          </Button>
        </div>
      )}
      {listed.can_watch && (
        <SwitchField
          name="notify"
          label={t("notifyOnChange")}
          hint={t("notifyOnChangeHint")}
          value={routine.notify === "changes"}
          onChange={watch}
        />
      )}
      {watchedStep(routine) && <Condition name={name} routine={routine} reload={reload} />}
    </Card>
  );
}
