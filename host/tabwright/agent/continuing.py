"""Joins an answer that was cut at the model's length limit with its continuation.

`panel/continuing.ts` does the same while the answer arrives. Both must pass `tests/extension/continuations.json`.
"""

import re
from collections.abc import Sequence

from tabwright.events import Done, Event, Resumed, Text, ToolCalled, UserSaid

DELIMITER_ROW = re.compile(r"\s*\|?(\s*:?-+:?\s*\|)+\s*(:?-+:?)?\s*")


def with_whole_answers(events: Sequence[Event]) -> list[Event]:
    """A cut answer takes in its continuation, and loses the ending that told of the cut."""
    whole: list[Event] = []
    last_text: int | None = None  # its place, unless a message or a call has followed
    is_continued = False
    for event in events:
        match event:
            case Resumed() if last_text is not None and isinstance(whole[-1], Done) and whole[-1].reason == "length":
                whole.pop()
                is_continued = True
                continue
            case Text() if is_continued and last_text is not None and isinstance(cut := whole[last_text], Text):
                whole[last_text], is_continued = Text(continued(cut.delta, event.delta)), False
                continue
            case Text():
                last_text = len(whole)
            case UserSaid() | ToolCalled():
                last_text, is_continued = None, False
        whole.append(event)
    return whole


def continued(start: str, rest: str) -> str:
    """In a table, a model may go on in a cell, begin at the cut row or an earlier one, or repeat the header."""
    lines = start.rstrip().split("\n")
    delimiter = max((at for at, line in enumerate(lines) if DELIMITER_ROW.fullmatch(line)), default=0)
    if not delimiter or not all(map(_bars, lines[delimiter:])):
        return start + rest

    header, cut, more = lines[delimiter - 1], lines[-1], rest.lstrip().split("\n")
    repeated_header = next((at for at, line in enumerate(more) if _squeezed(line) == _squeezed(header)), None)
    first_barred = next((at for at, line in enumerate(more) if _bars(line)), len(more))
    first_row = first_barred if repeated_header is None else repeated_header + 2
    rows = more[first_row:]
    row = rows[0] if rows else ""
    ends_line = "\n" in start[len(start.rstrip()) :] + rest[: len(rest) - len(rest.lstrip())]
    is_cut_whole = _bars(cut) >= _bars(header) and (cut.endswith("|") or ends_line)
    if _bars(row) < _bars(header) or row.lstrip().startswith("|") != header.lstrip().startswith("|"):
        return f"{start.rstrip()}\n\n{rest.lstrip()}" if is_cut_whole and first_barred == len(more) else start + rest

    # A row that is only like the last whole one may be a record of its own.
    repeated = 0 if is_cut_whole and repeated_header is None else _count_repeated(lines[delimiter + 1 :], rows)
    if not is_cut_whole and not repeated:
        if first_row == 1:
            return start + rest
        lines[-1] += "…"
    del lines[len(lines) - repeated :]
    # Words before the rows, such as "Here is the rest", would split the table, so they go above it.
    if words := "\n".join(more[: first_row if repeated_header is None else repeated_header]).strip():
        lines[delimiter - 1 : delimiter - 1] = ["", words, ""]
    return "\n".join([*lines, *rows])


def _count_repeated(rows: list[str], more: list[str]) -> int:
    """How many of the last rows the continuation begins with. The very last may have been cut."""
    old, new = list(map(_squeezed, rows)), list(map(_squeezed, more))
    counts = range(min(len(old), len(new)), 0, -1)
    return next((count for count in counts if all(map(str.startswith, new, old[-count:]))), 0)


def _bars(line: str) -> int:
    return len(re.findall(r"(?<!\\)\|", line))


def _squeezed(line: str) -> str:
    return re.sub(r"[\s*_`]+", "", line)
