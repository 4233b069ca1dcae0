"""Tables in a PDF. Columns are stacks of pieces with blank strips between them, which go on from page to page."""

import bisect
import itertools
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field

from tabwright.documents.pdf_lines import Band, Page, merged_spans

MAX_PITCH = 3.6  # from one row to the next, in font sizes
MAX_SPANNING_BANDS = 2  # in a row, within a table
FIGURE = re.compile(r"\W*\d[\d\W]*(?:\w{1,3}\.?)?")

Span = tuple[float, float]


@dataclass
class Stacks:
    """The spans that a table's pieces cover so far, each with the bands that have a piece in it."""

    spans: list[Span] = field(default_factory=list)
    users: list[frozenset[Band]] = field(default_factory=list)

    def under(self, start: float, end: float) -> list[int]:
        return [at for at, span in enumerate(self.spans) if span[0] < end and start < span[1]]

    def is_spanning(self, start: float, end: float) -> bool:
        """Whether it covers two stacks that are known to be two columns."""
        pairs = itertools.combinations(self.under(start, end), 2)
        return any(not self.users[left].isdisjoint(self.users[right]) for left, right in pairs)

    def fits(self, band: Band) -> bool:
        return not any(self.is_spanning(*span) for span in band.spans)

    def crowds(self, band: Band) -> bool:
        """Whether it has two pieces under one."""
        under = [at for span in band.spans for at in self.under(*span)]
        return len(set(under)) < len(under)

    def add(self, band: Band) -> None:
        for start, end in [span for span in band.spans if not self.is_spanning(*span)]:
            under = self.under(start, end)
            at = under[0] if under else bisect.bisect(self.spans, (start, end))
            place = slice(at, at + len(under))
            covered = [(start, end), *self.spans[place]]
            self.spans[place] = [(min(span[0] for span in covered), max(span[1] for span in covered))]
            # A few are evidence enough, and a long table stays quick.
            users = frozenset().union(*self.users[place])
            self.users[place] = [users | {band} if len(users) < 200 or len(under) != 1 else users]


class Grid:
    """One table, on one page or several."""

    def __init__(self) -> None:
        self.stacks = Stacks()
        self.parts: list[tuple[Page, list[Band]]] = []
        self.groups: Band | None = None  # names above the header, each for several columns

    def take(self, page: Page, bands: Sequence[Band]) -> int:
        """Adds as many of these bands as go on with it, and gives their count."""
        taken: list[Band] = []
        while count := self._going_on(page, taken, bands[len(taken) :]):
            for band in bands[len(taken) : len(taken) + count]:
                self.stacks.add(band)
                taken.append(band)
        if taken:
            self.parts.append((page, taken))
        return len(taken)

    def _going_on(self, page: Page, taken: list[Band], bands: Sequence[Band]) -> int:
        """How many bands belong to it for the first one's sake. A line across it counts only if rows follow."""
        for at, band in enumerate(bands[: MAX_SPANNING_BANDS + 1]):
            above = [*taken[-12:], *bands[:at]]
            if above and not _is_near(page, above, band):
                return 0
            if (
                taken
                and (band.size > 1.1 * taken[0].size or _is_boxed(page, taken[-1]))
                and _is_past(page, above, band)
            ):
                return 0
            is_row = len(band.spans) > 1
            if not self.stacks.fits(band):
                if is_row and not at and self._has_a_cell_in_line(band) and len(taken) > 1:
                    return 1
            elif is_row:
                is_new_table = self.stacks.crowds(band) and (at > 0 or (len(taken) < 3 and not self.parts))
                return 0 if is_new_table or (at and len(taken) == 1) else at + 1
            elif not at and (not above or self._is_cell(page, above, band)):
                return 1
        return 0

    def _has_a_cell_in_line(self, band: Band) -> bool:
        """As the figure beside a label that spans columns."""
        alone = [(span, under[0]) for span in band.spans if len(under := self.stacks.under(*span)) == 1]
        edges = [(span[side], self.stacks.spans[at][side]) for span, at in alone for side in (0, 1)]
        return any(abs(own - usual) < 1 for own, usual in edges)

    def _is_cell(self, page: Page, above: list[Band], band: Band) -> bool:
        """A piece by itself may also be a short line below the table."""
        pitch = band.first_baseline - above[-1].last_baseline
        if band.size > 1.1 * above[-1].size:
            return False
        return pitch < 1.3 * band.size or band.spans[0][0] > self.stacks.spans[0][1] or _is_boxed(page, band)

    @property
    def is_table(self) -> bool:
        bands = [band for _, own in self.parts for band in own]
        rows = sum(len(band.spans) > 1 and self.stacks.fits(band) for band in bands)
        is_wide = len(self.stacks.spans) > 2 or _is_boxed(self.parts[0][0], bands[0])
        return rows >= (2 if is_wide else 3) and sum(map(self.stacks.fits, bands)) * 3 >= len(bands) * 2


def grid_at(page: Page, bands: Sequence[Band], at: int) -> tuple[Grid, int, int] | None:
    """The table whose first row of several cells is that band, with its first band and the one after its last."""
    grid = Grid()
    count = grid.take(page, bands[at:])
    if count < 2 or not grid.is_table or is_set_off(bands[at : at + count]):
        return None
    first = at
    while first and _is_in_header(page, grid, bands[first - 1], bands[first]):
        first -= 1
        grid.stacks.add(bands[first])
        grid.parts[0][1].insert(0, bands[first])
    if first and _names_groups(page, grid, bands[first - 1], bands[first]):
        first -= 1
        grid.groups = bands[first]
    return grid, first, at + count


def is_set_off(bands: Sequence[Band]) -> bool:
    """Whether the first is a page's own heading, such as the title and address that a browser prints."""
    first, *others = (lower.first_baseline - upper.last_baseline for upper, lower in itertools.pairwise(bands))
    is_narrower = len(bands[0].spans) < max(3, *(len(band.spans) for band in bands))
    return bool(others) and is_narrower and first > statistics.median(others) + bands[0].size


def _is_in_header(page: Page, grid: Grid, upper: Band, lower: Band) -> bool:
    """The first line of a name that takes several."""
    is_close = lower.first_baseline - upper.last_baseline < 1.3 * lower.size and upper.size <= 1.1 * lower.size
    is_drawn_within = upper.pieces[0].order > min(piece.order for piece in lower.pieces)
    is_ruled_off = rule_between(page, upper, lower, upper.spans[0]) is not None
    return grid.stacks.fits(upper) and is_close and not is_ruled_off and (is_drawn_within or _is_boxed(page, upper))


def _names_groups(page: Page, grid: Grid, upper: Band, lower: Band) -> bool:
    is_close = lower.first_baseline - upper.last_baseline < 2.4 * lower.size and upper.size <= 1.1 * lower.size
    is_inside = upper.spans[-1][0] > grid.stacks.spans[0][1] and len(upper.pieces) < len(grid.stacks.spans)
    has_names = not any(FIGURE.fullmatch(piece.text) for piece in lower.pieces)
    is_label = len(upper.spans) > 1 or _is_boxed(page, upper)
    is_sentence = any(re.search(r":|\w{3}\.$", piece.text) for piece in upper.pieces)
    return is_close and is_inside and has_names and is_label and not is_sentence


def _is_near(page: Page, above: list[Band], band: Band) -> bool:
    pitch = band.first_baseline - above[-1].last_baseline
    pitches = [lower.first_baseline - upper.last_baseline for upper, lower in itertools.pairwise(above)]
    if pitch < (max(pitches) + 1.3 * band.size if len(pitches) > 1 else MAX_PITCH * band.size):
        return True
    return _has_wall(page, above[-1].last_baseline, band.first_baseline)


def _is_past(page: Page, above: list[Band], band: Band) -> bool:
    """Whether it stands outside any frame, and further down than a row would."""
    pitches = [lower.first_baseline - upper.last_baseline for upper, lower in itertools.pairwise([*above, band])]
    is_framed = any(rule.start < band.first_baseline < rule.end for rule in page.down if rule.is_line)
    return not is_framed and pitches[-1] > max(pitches[:-1], default=0) + 2


def _is_boxed(page: Page, band: Band) -> bool:
    return _has_wall(page, band.first_baseline - band.size / 2, band.last_baseline, after=band.spans[0][0])


def _has_wall(page: Page, top: float, bottom: float, after: float = float("-inf")) -> bool:
    """Two upright lines, since one may be a frame around the whole page."""
    crossing = {round(rule.at / 4) for rule in page.down if rule.is_line and rule.start < top and bottom < rule.end}
    return sum(at * 4 > after for at in crossing) > (1 if after > float("-inf") else 2)


def rule_between(page: Page, upper: Band, lower: Band, width: Span) -> bool | None:
    """True for a line across most of the width, False for the edge of a shading, None for neither."""
    low, high = (bisect.bisect(page.across, (y,)) for y in (upper.last_baseline, lower.first_baseline - lower.size / 2))
    for is_line in (True, False):
        spans = merged_spans((rule.start, rule.end) for rule in page.across[low:high] if rule.is_line == is_line)
        if sum(max(0, min(end, width[1]) - max(start, width[0])) for start, end in spans) > 0.7 * (width[1] - width[0]):
            return is_line
    return None
