"""Fitting a table that a person made to a routine's inputs."""

import difflib
import re
from collections.abc import Mapping, Sequence

from tabwright.errors import TabwrightError
from tabwright.store.routines import Routine

TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|合计|总计|المجموع|الإجمالي):?", re.IGNORECASE)


def require_records(rows: Sequence[Sequence[str]], file_name: str) -> None:
    """A row of totals or of dashes would be entered like any other."""
    for number, row in enumerate(rows, 1):
        first, *others = [cell for cell in row if cell] or [""]
        is_total = TOTAL.fullmatch(first) and not any(re.search(r"[^\W\d]{4}", cell) for cell in others)
        if is_total or re.fullmatch(r"[-–—=_`*.]+", "".join(row)):
            cause = f"Row {number} of {file_name}, which begins {first!r}, seems to be no record. Remove it."
            raise TabwrightError("invalid_arguments", cause)


def matched_columns(
    columns: list[str], name: str, routine: Routine, given: Mapping[str, str], file_name: str
) -> dict[str, int]:
    """Each input's column. A column is named as the input is, or else as its label."""

    def wrong(cause: str) -> TabwrightError:
        inputs = ", ".join(routine.parameters) or "none"
        return TabwrightError("invalid_arguments", f"{cause} The inputs of {name} are: {inputs}.")

    by_title = {_plain(one.label): key for key, one in reversed(routine.parameters.items()) if one.label}
    by_title |= {_plain(key): key for key in routine.parameters}
    matched: dict[str, int] = {}
    for at, column in enumerate(columns):
        if (key := by_title.get(_plain(column))) is None:
            continue
        if key in matched:
            raise wrong(f"{file_name} has two columns for the input {key}.")
        if key in given:
            raise wrong(f"The input {key} is given, and is a column of {file_name} too.")
        matched[key] = at
    if not matched:
        raise wrong(f"No column of {file_name} is named as an input. Its columns are: {', '.join(columns[:20])}.")
    # Passed over, a misspelt column would put the recorded value into every row.
    without_column = [_plain(key) for key in routine.parameters if key not in matched and key not in given]
    for column in (one for at, one in enumerate(columns) if at not in matched.values()):
        for near in difflib.get_close_matches(_plain(column), without_column, 1, 0.75):
            raise wrong(f"{file_name} has a column {column!r}. If it is the input {by_title[near]}, name it so.")
    return matched


def _plain(title: str) -> str:
    return re.sub(r"[\W_]+", "", title.casefold())
