"""Some lines of a long text."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Lines:
    content: str  # without the break after its last line, unless the text ends there
    total: int
    last: int
    next_column: int | None = None  # if that line alone is too long, and was cut


def lines_of(lines: Iterable[str], *, first: int, limit: int, column: int, max_length: int) -> Lines:
    """`lines` keep their breaks. `first` counts from 1, and `column` characters of that line are skipped."""
    kept: list[str] = []
    total, room = 0, max_length
    is_full, next_column = False, None
    for total, line in enumerate(lines, 1):
        if total < first or is_full:
            continue
        if total == first:
            line = line[min(column, len(line.removesuffix("\n"))) :]
        if len(line.removesuffix("\n")) <= room:
            kept.append(line)
            room -= len(line)
            is_full = len(kept) == limit
            continue
        is_full = True
        if not kept:
            kept, next_column = [line[:room]], column + room
    last = min(first + len(kept) - 1, total)
    content = "".join(kept)
    return Lines(content.removesuffix("\n") if last < total else content, total, last, next_column)
