/** A kept value over time, and the limits past which a change is told. */
import { askHost } from "../../bridge/client";
import type { ListedRoutine, Routine } from "../../protocol";
import { Card, TextField, t, useAction } from "../../ui";
import { formatMoment } from "./runs";

const [WIDTH, HEIGHT, MARGIN] = [300, 80, 5];

/** The last step that reads one value. */
export const watchedStep = ({ steps, notify }: Routine) =>
  notify === "changes" ? steps.findLast(({ keep, watch }) => keep || watch?.length === 1) : undefined;

export function Plot({ figures, name }: { figures: ListedRoutine["figures"]; name: string }) {
  const [times, values] = [figures.map(([time]) => time), figures.map(([, value]) => value)];
  const scaled = (all: number[], length: number) => {
    const [least, range] = [Math.min(...all), Math.max(...all) - Math.min(...all)];
    return all.map((one) => MARGIN + (range ? (one - least) / range : 0.5) * (length - 2 * MARGIN));
  };
  const [across, up] = [scaled(times, WIDTH), scaled(values, HEIGHT)];
  const points = across.map((x, at) => ({ x, y: HEIGHT - (up[at] ?? 0) }));
  const summary = t("figuresSummary", {
    last: values.at(-1) ?? 0,
    lowest: Math.min(...values),
    highest: Math.max(...values),
  });
  return (
    <Card title={t("figuresOverTime", { column: name })} description={summary}>
      <svg class="routine-plot" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={summary}>
        <polyline points={points.map(({ x, y }) => `${x},${y}`).join(" ")} />
        {points.map(({ x, y }, at) => (
          <circle key={times[at]} cx={x} cy={y} r={3}>
            <title>{`${formatMoment(times[at] ?? 0)}: ${values[at]}`}</title>
          </circle>
        ))}
      </svg>
      <div class="row hint" dir="ltr">
        <span class="grow">{formatMoment(times[0] ?? 0)}</span>
        <span>{formatMoment(times.at(-1) ?? 0)}</span>
      </div>
    </Card>
  );
}

export function Condition({ name, routine, reload }: { name: string; routine: Routine; reload(): void }) {
  const limits = { below: String(routine.notify_below ?? ""), above: String(routine.notify_above ?? "") };
  const setting = useAction((changed: Partial<typeof limits>) =>
    askHost("routines.condition", { name, ...limits, ...changed }).then(reload),
  );
  return (
    <>
      <TextField
        name="below"
        label={t("notifyBelow")}
        value={limits.below}
        onChange={(below) => setting.run({ below })}
      />
      <TextField
        name="above"
        label={t("notifyAbove")}
        value={limits.above}
        error={setting.error}
        onChange={(above) => setting.run({ above })}
      />
    </>
  );
}
