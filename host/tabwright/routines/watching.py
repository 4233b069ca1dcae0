"""The values that a routine reads, and how they have changed since its last run."""

import difflib
import hashlib
import re
from collections.abc import Mapping, Sequence

import msgspec

from tabwright.agent.witness import STAMP
from tabwright.routines import lines
from tabwright.routines.calls import reads
from tabwright.routines.progress import Reading
from tabwright.routines.provenance import PARTLY_SHOWN
from tabwright.store.routines import Routine, RoutineStep
from tabwright.store.runs import ChangedValue, Runs

MAX_QUOTED_LINES = 3
MAX_CHANGES = 10
MAX_SHOWN_CHARS = 300
FIGURE = re.compile(r"\d+(?:[.,]\d+)*")


def lines_quoted(text: str, answer: str) -> list[str]:
    """The few lines whose figures the answer gave. They are the value, and a clock beside them is not."""
    figures = set(FIGURE.findall(answer))
    quoted = [line for line in _lines(text) if figures & set(FIGURE.findall(line))]
    return quoted if len(quoted) <= MAX_QUOTED_LINES else []


def value_of(step: RoutineStep, text: str) -> str:
    """All that was read, if a watched line is no longer there."""
    read = _lines(text)
    found = [[line for line in read if _label(line) == _label(watched)] for watched in step.watch]
    return "\n".join(dict.fromkeys(line for same in found for line in same) if found and all(found) else read)


def begin(name: str, routine: Routine, read: Sequence[tuple[str, str]], runs: Runs) -> None:
    """The first run is compared with the recording. `read` has the tool and the result of each recorded call."""
    left = list(read)
    readings = []
    for index, step in reversed(list(enumerate(routine.steps))):
        while left and reads(step):
            tool, text = left.pop()
            if tool == step.tool:
                if PARTLY_SHOWN not in text:
                    readings.append(Reading(index, tool, text))
                break
    values = {key: one.default for key, one in routine.parameters.items() if one.default and not one.composed}
    changes_in(name, routine, values, readings, runs)


def changes_in(
    name: str, routine: Routine, values: Mapping[str, str], readings: Sequence[Reading], runs: Runs
) -> list[ChangedValue]:
    """Stores the new values. Runs with other inputs are not compared with each other."""
    given = {key: value for key, value in values.items() if value and not routine.parameters[key].composed}
    changes = []
    for reading in readings:
        if reads(step := routine.steps[reading.step]):
            same_before = sum(one.tool == step.tool for one in routine.steps[: reading.step])
            key = hashlib.sha256(msgspec.json.encode([step.tool, same_before, given], order="sorted")).hexdigest()
            new = value_of(step, reading.text)
            if (old := runs.swap_value(name, key, new)) is not None:
                changes += _differences(old.splitlines(), new.splitlines())
    return changes[:MAX_CHANGES]


def _differences(old: list[str], new: list[str]) -> list[ChangedValue]:
    changes = []
    for kind, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            changes.append(ChangedValue(_shown(old[old_start:old_end]), _shown(new[new_start:new_end])))
    return changes


def _shown(changed: list[str]) -> str:
    text = " / ".join(changed)
    return text if len(text) <= MAX_SHOWN_CHARS else text[:MAX_SHOWN_CHARS] + "…"


def _lines(text: str) -> list[str]:
    """Without selectors, which differ from visit to visit."""
    bare = re.sub(r"\{#[\w-]+\}", "{}", STAMP.sub("", text))
    return [line for line in map(lines.plain, bare.splitlines()) if line]


def _label(line: str) -> str:
    return FIGURE.sub("#", line)
