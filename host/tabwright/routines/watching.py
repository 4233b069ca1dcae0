"""The values that a routine reads, and how they have changed since its last run."""

import difflib
import hashlib
import re
from collections.abc import Mapping, Sequence

import msgspec

from tabwright.agent.witness import STAMP
from tabwright.routines.calls import Call, reads
from tabwright.routines.figures import readings
from tabwright.routines.progress import Reading
from tabwright.routines.provenance import is_partly_shown, reading_of
from tabwright.routines.volatile import volatile
from tabwright.routines.words import lasting_words, tokens_of
from tabwright.store.routines import Routine, RoutineStep
from tabwright.store.runs import ChangedValue, Runs

MAX_QUOTED_LINES = 3
MAX_CHANGES = 10
MAX_SHOWN_CHARS = 300
NOTATION = re.compile(r"^(?:#+|-|>) |\s*\{(?:#[\w-]+)?\}|\*\*|(?<!\\)[\[\]]|\\(?=\W)")  # of a read


def lines_quoted(text: str, answer: str) -> list[str]:
    """The few lines whose figures the answer gave. They are the value, and a clock beside them is not."""
    figures = _figures_in(answer)
    quoted = [line for line in _lines(text) if figures & _figures_in(line)]
    return quoted if len(quoted) <= MAX_QUOTED_LINES else []


def lines_around(text: str, watched: Sequence[str]) -> list[str]:
    """They tell a bare price from other products', and give the place of a value whose words have changed."""
    read = _lines(text)
    at = read.index(watched[0]) if len(watched) == 1 else 0
    return [read[at - 1], "".join(read[at + 1 : at + 2])] if at else []


def watched_lines(step: RoutineStep, text: str) -> list[str]:
    """Empty if a watched line is no longer there."""
    read = _lines(text)
    found = [_lines_like(watched, read) for watched in step.watch]
    like = list(dict.fromkeys(line for same in found for line in same)) if all(found) else []
    if not step.watch_between or not (place := _lines_between(read, *step.watch_between[:2])):
        return like
    if _lines_like(step.watch[0], place):  # with a sale price beside it
        return [line for line in place if line in like or volatile("money").search(line)]
    # A line that has words of its own may only have moved. Otherwise something stands in its place.
    return like if like and lasting_words(step.watch[0]) else place


def value_of(step: RoutineStep, text: str) -> str:
    """All that was read, if a watched line is no longer there."""
    read = _lines(text)
    if step.keep:
        labels = "|".join(re.escape(value.context) for value in step.elements.values())
        return re.sub(rf"^(?:{labels})\s*[:：]\s*", "", " ".join(read))
    return "\n".join(watched_lines(step, text) or read)


def begin(name: str, routine: Routine, calls: Sequence[Call], runs: Runs) -> None:
    """The first run is compared with the recording."""
    left = list(calls)
    first = []
    for index, step in reversed(list(enumerate(routine.steps))):
        while left and reads(step.tool):
            if (call := left.pop()).step.tool == step.tool:
                if not is_partly_shown(call):
                    first.append(Reading(index, step.tool, reading_of(call)))
                break
    values = {key: given.default for key, given in routine.parameters.items() if given.default and not given.composed}
    changes_in(name, routine, values, first, runs)


def changes_in(
    name: str, routine: Routine, values: Mapping[str, str], read: Sequence[Reading], runs: Runs
) -> list[ChangedValue]:
    """Stores the new values. Runs with other inputs are not compared with each other."""
    given = {key: value for key, value in values.items() if value and not routine.parameters[key].composed}
    changes = []
    for reading in read:
        if reads((step := routine.steps[reading.step]).tool):
            same_before = sum(earlier.tool == step.tool for earlier in routine.steps[: reading.step])
            key = hashlib.sha256(msgspec.json.encode([step.tool, same_before, given], order="sorted")).hexdigest()
            new = value_of(step, reading.text)
            if (old := runs.swap_value(name, key, new)) is not None and _steady(old) != _steady(new):
                changes += _differences(old.splitlines(), new.splitlines())
    return changes[:MAX_CHANGES]


def _figures_in(text: str) -> set[object]:
    """An answer may give "1.299,00" as "1,299.00"."""
    return {worth for figure in volatile("number").findall(text) for worth in readings(figure) or [figure]}


def _lines_like(line: str, read: Sequence[str]) -> list[str]:
    return [other for other in read if lasting_words(other) == lasting_words(line)]


def _lines_between(read: Sequence[str], before: str, after: str = "") -> list[str]:
    if len(starts := _lines_like(before, read)) != 1:
        return []
    rest = [*read[read.index(starts[0]) + 1 :], ""][: MAX_QUOTED_LINES + 1]
    # A bare figure can't be told from a new price, so it marks no end.
    ends = [after] if not after else _lines_like(after, rest) if lasting_words(after) else []
    return rest[: rest.index(ends[0])] if ends and ends[0] in rest else list(filter(None, rest[:1]))


def _steady(value: str) -> list[str]:
    """Without the time at which a figure was taken. A value that is only a date is that date."""
    tokens = tokens_of(value)
    has_figure = any(token.values and not token.is_date for token in tokens)
    return [token.text for token in tokens if not (has_figure and token.is_date)] + re.findall("~~", value)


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
    lines = (NOTATION.sub("", line).strip() for line in STAMP.sub("", text).splitlines())
    return [line for line in lines if any(map(str.isalnum, line))]
