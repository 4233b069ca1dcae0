import { Circle, CircleCheck, CircleDot, ListChecks } from "lucide-preact";
import type { Task } from "../protocol";
import { t } from "../ui";

const ICONS = { pending: Circle, in_progress: CircleDot, completed: CircleCheck };

export function Tasks({ tasks }: { tasks: Task[] }) {
  if (!tasks.length) return null;
  const done = tasks.filter(({ status }) => status === "completed").length;
  return (
    <details class="tasks" open={done < tasks.length}>
      <summary>
        <ListChecks /> {t("tasksDone", { done, total: tasks.length })}
      </summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <ul tabIndex={0}>
        {tasks.map(({ id, subject, description, status }) => {
          const Icon = ICONS[status];
          return (
            <li key={id} data-status={status} title={description}>
              <Icon /> <bdi>{subject}</bdi> <span class="visually-hidden">{t(`task_${status}`)}</span>
            </li>
          );
        })}
      </ul>
    </details>
  );
}
