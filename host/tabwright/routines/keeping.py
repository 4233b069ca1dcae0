"""The values that the user pointed at: a run's results, and the figures that a watch compares with its limits."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.routines import watching
from tabwright.routines.figures import readings
from tabwright.routines.progress import Progress
from tabwright.routines.volatile import volatile
from tabwright.store.routines import Routine
from tabwright.store.runs import Run

STRUCK_OUT = re.compile(r"~~.*?~~")


def columns_of(routine: Routine) -> list[str]:
    return [step.keep for step in routine.steps if step.keep]


def kept_in(progress: Progress) -> dict[str, str]:
    steps = progress.routine.steps
    read = ((steps[reading.step], reading.text) for reading in progress.readings)
    return {step.keep: watching.value_of(step, text) for step, text in read if step.keep}


def watched_in(progress: Progress) -> dict[str, str]:
    """The one line that a chat's answer was about, which is plotted and held to limits as a kept value is."""
    steps = progress.routine.steps
    read = ((steps[reading.step], reading.text) for reading in progress.readings)
    values = [" ".join(watching.watched_lines(step, text)) for step, text in read if len(step.watch) == 1]
    return {"": values[-1]} if values else {}


def figure_of(value: str) -> Decimal | None:
    """Of several prices, the lowest is the one to pay."""
    text = volatile("date", "age").sub(" ", STRUCK_OUT.sub(" ", value))
    figures = [volatile("number").search(amount) for amount in volatile("money").findall(text) or [text]]
    return min((max(worths) for figure in figures if figure and (worths := readings(figure[0]))), default=None)


def figures_in(runs: Sequence[Run]) -> list[tuple[float, float]]:
    """From the earliest run on."""
    figures = ((run.time, figure_of(list(run.kept.values())[-1])) for run in reversed(runs) if run.kept)
    return [(time, float(figure)) for time, figure in figures if figure is not None]


def meets_condition(routine: Routine, kept: Mapping[str, str]) -> bool:
    """The limits are about the last value that it keeps."""
    below, above = routine.notify_below, routine.notify_above
    if (below is None and above is None) or not any(kept.values()):
        return True
    figure = figure_of(list(kept.values())[-1])
    return figure is not None and ((below is not None and figure < below) or (above is not None and figure > above))


def limit_in(typed: str) -> float | None:
    if not typed.strip():
        return None
    worths = readings(typed.strip())
    if len(worths) != 1:
        raise TabwrightError("invalid_arguments", phrase("limit_no_figure", text=typed))
    return float(max(worths))
