import { ArrowDown, ArrowUp, CircleDot, Crosshair, Plus } from "lucide-preact";
import { askHost } from "../../bridge/client";
import type { Routine, RoutineStep } from "../../protocol";
import { Button, t, toastError } from "../../ui";
import { record, showWatched } from "./record";

interface Props {
  name: string;
  routine: Routine;
  index: number;
  step: RoutineStep;
  onMoved(index: number): void;
}

/** A read whose value the user can point at anew. */
export const isWatched = ({ keep, tool, arguments: given }: RoutineStep) =>
  Boolean(keep) || (tool === "get_tab_content" && !given?.save_to);

export function StepChanges({ name, routine, index, step, onMoved }: Props) {
  const move = (by: -1 | 1) =>
    askHost("routines.move_step", { name, index, step, by }).then(() => onMoved(index + by), toastError);
  const amendment = (replaces: boolean) => ({ name, index, step, replaces });
  async function pointAgain() {
    await showWatched(routine, step);
    await record({ amendment: amendment(true), is_watch: true });
  }
  return (
    <div class="stack step-changes">
      <div class="row">
        {isWatched(step) ? (
          <Button icon={Crosshair} onClick={pointAgain}>
            {t("pointAgain")}
          </Button>
        ) : (
          <Button icon={CircleDot} onClick={() => record({ amendment: amendment(true) })}>
            {t("recordAgain")}
          </Button>
        )}
        <Button icon={Plus} onClick={() => record({ amendment: amendment(false) })}>
          {t("recordAfter")}
        </Button>
        <Button icon={ArrowUp} idle={index === 0} onClick={() => move(-1)}>
          {t("moveStepUp")}
        </Button>
        <Button icon={ArrowDown} idle={index === routine.steps.length - 1} onClick={() => move(1)}>
          {t("moveStepDown")}
        </Button>
      </div>
      <p class="hint">{t("changeStepHint")}</p>
    </div>
  );
}
