"""Finding a table's header, which may stand below a title and take up several rows."""

import re
from dataclasses import dataclass

from tabwright.documents.jobs import Area

SAMPLE_ROWS = 200
MAX_TITLE_ROWS = 30
FIGURE = re.compile(r"\W*\d[\d\W]*")


@dataclass
class Header:
    names: list[str]
    first_row: int
    last_row: int


def header_of(rows: list[list[str]], merged: list[Area]) -> Header:
    """`rows` has at least one cell. A group's name is put before the name of each of its columns."""
    first = next(index for index, row in enumerate(rows) if any(row))
    sample = [list(row) for row in rows[: first + SAMPLE_ROWS]]
    tops: dict[int, int] = {}  # the first row of the header that ends in each row
    for index in range(first, min(first + MAX_TITLE_ROWS, len(sample) - 1)):
        if groups := _groups(sample, index, merged):
            sample[index + 1] = _joined(sample[index], sample[index + 1], groups)
            sample[index], tops[index + 1] = [], tops.get(index, index)
        elif sum(map(bool, sample[index])) > 2 or index in tops:
            break
    last = max(tops) if tops else _position(sample)
    return Header(sample[last], tops.get(last, last), last)


def _groups(rows: list[list[str]], index: int, merged: list[Area]) -> list[range]:
    """The columns that each name of this row spans, if the next row names them one by one."""
    upper, lower = rows[index], rows[index + 1]
    named = [at for at, cell in enumerate(upper) if cell]
    lower_named = [at for at, cell in enumerate(lower) if cell]
    if not named or len(lower_named) < 2 or (len(named) == 1 and named[0] <= lower_named[0]):  # a title
        return []

    def has_names(span: range) -> bool:
        return len(span) > 1 and span.stop <= len(lower) and sum(bool(lower[at]) for at in span) > 1

    spans = [range(left, right + 1) for top, left, _, right in merged if top == index and left in named]
    if any(map(has_names, spans)):
        is_merged_down = any(top <= index < bottom for top, _, bottom, _ in merged)
        return spans if is_merged_down or not any(map(FIGURE.fullmatch, lower)) else []
    # A CSV file has no merged cells. There, a group is a name with gaps after it, over names that are over figures.
    if any(map(FIGURE.fullmatch, lower)) or len(upper) < len(lower):
        return []
    spans = [range(at, end) for at, end in zip(named, [*named[1:], lower_named[-1] + 1], strict=True)]
    spans = [span for span in spans if has_names(span)]
    below = rows[index + 2] if index + 2 < len(rows) else []
    is_over_figures = all(any(map(FIGURE.fullmatch, below[span.start : span.stop])) for span in spans)
    is_staggered = len(spans) > 1 or named[0] != lower_named[0]
    are_all_names = all(lower) and len(set(lower)) == len(lower) > 2
    return spans if is_over_figures and (is_staggered or are_all_names) else []


def _joined(upper: list[str], lower: list[str], groups: list[range]) -> list[str]:
    width = max(len(upper), len(lower))
    above = upper + [""] * (width - len(upper))
    for group in groups:
        for at in range(group.start, min(group.stop, width)):
            above[at] = above[group.start]
    below = lower + [""] * (width - len(lower))
    return [" ".join(dict.fromkeys(filter(None, pair))) for pair in zip(above, below, strict=True)]


def _position(rows: list[list[str]]) -> int:
    """The first row, unless a later one looks like a header and all above that like a title."""
    first = next(index for index, row in enumerate(rows) if any(row))
    used = [index for index, row in enumerate(rows[: first + SAMPLE_ROWS]) if any(row)]
    counts = {index: sum(map(bool, rows[index])) for index in used}
    figures = {index: sum(bool(FIGURE.fullmatch(cell)) for cell in rows[index]) for index in used}

    def is_title(index: int, header: int) -> bool:
        if counts[index] == 1 and rows[index][0]:
            return True
        is_set_apart = not all(map(any, rows[index:header]))
        is_narrow = counts[index] < counts[header] or figures[index] > 0
        return is_set_apart and is_narrow and counts[index] <= max(2, counts[header] // 2)

    def is_header(index: int, above: list[int]) -> bool:
        below = sorted(counts[later] for later in used if later > index)
        # Under a plain title, a header may name years.
        has_names = not figures[index] or (counts[index] > 2 and all(counts[title] == 1 for title in above))
        is_wide = counts[index] > 1 and bool(below) and counts[index] + 1 >= below[len(below) // 2]
        return has_names and is_wide and all(is_title(title, index) for title in above)

    return next(
        (index for at, index in reversed(list(enumerate(used[:MAX_TITLE_ROWS]))) if is_header(index, used[:at])), first
    )
