"""The rows and cells of a table in a PDF, once all of its pieces are known."""

import bisect
import itertools
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from tabwright.documents.bidi import right_to_left_share
from tabwright.documents.dates import date_in
from tabwright.documents.jobs import Area
from tabwright.documents.pdf_lines import Band, Page, Piece
from tabwright.documents.pdf_marks import LINE_END_HYPHEN
from tabwright.documents.pdf_tables import FIGURE, Grid, Span, rule_between

ROUNDING = 0.9  # in points: browsers put each line on a whole pixel
CURRENCY = re.compile(r"[A-Z]{0,2}[$€£¥₹₩₽₪₺]")
UNSPACED = re.compile("[\u0e00-\u0e7f\u3000-\u9fff\uff00-\uffef]")  # scripts that break a line anywhere


@dataclass
class _Row:
    page: int
    cells: dict[int, list[Piece]] = field(default_factory=dict)

    def add(self, cells: dict[int, list[Piece]]) -> None:
        self.cells |= {at: self.cells.get(at, []) + pieces for at, pieces in cells.items()}


class Cells:
    """A finished table's rows, and the pages on which something was guessed."""

    def __init__(self, grid: Grid) -> None:
        self._grid, self.doubted = grid, set[int]()
        self.pages = [page.number for page, _ in grid.parts]
        self._bands = [band for _, own in grid.parts for band in own]
        self._columns = self._joined_stacks()
        self._cells = {band: self._by_column(band) for band in self._bands}
        self._figures = {at for at in range(len(self._columns)) if self._holds_figures(at)}
        found: list[_Row] = []
        for page, bands in grid.parts:
            if own := self._without_header(bands) if found else bands:
                self._add_part(found, self._rows_of(page, own))
        self.rows = list(map(self._texts, found))
        self.merged: list[Area] = []
        if grid.groups:
            self._add_groups(grid.groups)
        share = right_to_left_share("".join(self.rows[0]))
        if share in (0, 1) and bool(share) != grid.parts[0][0].is_right_to_left and not self.merged:
            self.rows = [row[::-1] for row in self.rows]
        for row in found[1:]:
            if any(self._is_doubtful(at, pieces) for at, pieces in row.cells.items()):
                self.doubted.add(row.page)

    def _is_doubtful(self, column: int, pieces: list[Piece]) -> bool:
        """A figure with another in its cell, or with a line of words; or one that reaches into the next column."""
        figures = sum(bool(FIGURE.fullmatch(piece.text)) for piece in pieces)
        has_words = any(" " in piece.text and not FIGURE.fullmatch(piece.text) for piece in pieces)
        has_two = column in self._figures and figures > 0 and figures + has_words > 1
        has_two = has_two and not date_in(self._text(column, pieces))
        return has_two or any(
            re.search(r"\d", piece.text) and self._grid.stacks.is_spanning(piece.start, piece.end) for piece in pieces
        )

    def _joined_stacks(self) -> list[Span]:
        """A name that is aligned otherwise than its values makes a stack of its own, and so does a currency's sign."""
        page, (header, *_) = self._grid.parts[0]
        stacks = self._grid.stacks
        names = {piece.text for piece in header.pieces}
        contents: list[list[Piece]] = [[] for _ in stacks.spans]
        for piece in (piece for band in self._bands for piece in band.pieces):
            if len(under := stacks.under(piece.start, piece.end)) == 1:
                contents[under[0]].append(piece)
        is_named = [any(piece.overlaps(*span) for piece in header.pieces) for span in stacks.spans]
        values = [[piece for piece in pieces if piece.text not in names] for pieces in contents]
        is_bare_name = [named and not own for named, own in zip(is_named, values, strict=True)]
        walls = [rule.at for rule in page.down if rule.start < header.first_baseline < rule.end]
        parted = [any(a[1] <= x <= b[0] for x in walls) for a, b in itertools.pairwise(stacks.spans)]
        joins = {at for at, is_parted in enumerate(parted) if not is_parted and sum(parted) * 2 > len(parted)}
        joins = {at for at in joins if not (is_named[at] and is_named[at + 1])}  # each stack with the next
        for at, own in enumerate(values):
            if own and all(CURRENCY.fullmatch(piece.text) for piece in own) and at + 1 < len(values):
                joins |= {at} if not (is_named[at] and is_named[at + 1]) else set()
            elif not is_named[at] and own:
                sides = [side for side in (at - 1, at + 1) if 0 <= side < len(values) and is_bare_name[side]]
                sides = [side for side in sides if not parted[min(side, at)] and joins.isdisjoint((side - 1, side))]
                if len(sides) == 2:  # values that end in line stand after their name
                    starts, ends = ([getattr(piece, edge) for piece in own] for edge in ("start", "end"))
                    lean = (max(starts) - min(starts)) - (max(ends) - min(ends))
                    if abs(lean) < 1:
                        self.doubted.add(page.number)
                    sides = sides[1:] if lean < -1 else sides[:1]
                joins |= {min(side, at) for side in sides}
        columns = stacks.spans[:1]
        for at, span in enumerate(stacks.spans[1:]):
            columns[-1:] = [(columns[-1][0], span[1])] if at in joins else [columns[-1], span]
        return columns

    def _by_column(self, band: Band) -> dict[int, list[Piece]]:
        cells = defaultdict(list)
        ends = [end for _, end in self._columns]
        for piece in sorted(band.pieces, key=lambda piece: piece.line):
            cells[min(bisect.bisect(ends, piece.start), len(ends) - 1)].append(piece)
        return dict(cells)

    def _holds_figures(self, column: int) -> bool:
        texts = [piece.text for cells in self._cells.values() for piece in cells.get(column, ())]
        return sum(bool(FIGURE.fullmatch(text)) for text in texts) * 2 >= len(texts)

    def _figures_in(self, cells: dict[int, list[Piece]]) -> set[int]:
        return {at for at in self._figures & cells.keys() if any(FIGURE.fullmatch(piece.text) for piece in cells[at])}

    def _clash(self, upper: dict[int, list[Piece]], lower: dict[int, list[Piece]]) -> bool:
        """Whether both have a figure in the same column, which makes them two rows."""
        shared = self._figures_in(upper) & self._figures_in(lower)
        return any(not self._is_broken(at, upper[at][-1], lower[at][0]) for at in shared)

    def _is_broken(self, column: int, line: Piece, following: Piece) -> bool:
        """Whether a word or a figure that is wider than its column goes on in the next line."""
        if line.has_outer_space or " " in line.text or line.end - line.start < self._widest[column] - 0.6 * line.size:
            return False
        if not re.search(r"\d$|\d[.,]$", line.text):
            is_within_word = line.text[-1].islower() and following.text[0].islower()
            return is_within_word and self._draws_outer_spaces
        if date_in(line.text + following.text):
            return True
        is_close = 0 < following.baseline - line.baseline < 1.25 * line.size
        is_rest = bool(re.fullmatch(r"[.,]?\d{1,2}", following.text) and re.search("[.,]", line.text + following.text))
        return is_close and is_rest and not re.search(r"[.,]\d\d$", line.text)

    @cached_property
    def _widest(self) -> list[float]:
        cells = self._cells.values()
        columns = ([piece for own in cells for piece in own.get(at, ())] for at in range(len(self._columns)))
        return [max((piece.end - piece.start for piece in pieces), default=0) for pieces in columns]

    @cached_property
    def _draws_outer_spaces(self) -> bool:
        return any(piece.has_outer_space for page, _ in self._grid.parts for piece in page.pieces)

    @cached_property
    def _row_pitch(self) -> float:
        """The least distance from a row's last line to the next row's first."""
        pairs = [pair for _, bands in self._grid.parts for pair in itertools.pairwise(bands)]
        sure = [(upper, lower) for upper, lower in pairs if self._clash(self._cells[upper], self._cells[lower])]
        pitches = sorted(lower.first_baseline - upper.last_baseline for upper, lower in sure or pairs)
        return pitches[0 if sure else len(pitches) * 9 // 10] if pitches else 0

    def _rows_of(self, page: Page, bands: list[Band]) -> list[_Row]:
        """Whether a band begins a row is told by rules, by the order of drawing, by its figures and by the spacing."""
        width = (self._columns[0][0], self._columns[-1][1])
        pairs = list(itertools.pairwise(bands))
        rules = [rule_between(page, upper, lower, width) for upper, lower in pairs]
        is_ruled = sum(rule is not None for rule in rules) > 1
        # A program that draws cell by cell goes back up for the next cell of the same row.
        latest = list(itertools.accumulate((max(piece.order for piece in band.pieces) for band in bands), max))
        earliest = list(itertools.accumulate((min(piece.order for piece in band.pieces) for band in bands[::-1]), min))
        goes_back = [upper > lower for upper, lower in zip(latest, earliest[-2::-1], strict=False)]
        if all(goes_back[1:]) and sum(len(band.spans) > 1 for band in bands) > 2 and len(bands) > 3:
            goes_back = [back and not self._figures and len(bands) < 6 for back in goes_back]
        starts = [0, *(at + 1 for at, rule in enumerate(rules) if rule or not goes_back[at])]
        rows: list[_Row] = []
        for start, end in itertools.pairwise([*starts, len(bands)]):
            row = _Row(page.number)
            for band in bands[start:end]:
                row.add(self._cells[band])
            if start and rules[start - 1] is None and self._goes_on(rows[-1], row.cells, pairs[start - 1], is_ruled):
                rows[-1].add(row.cells)
            else:
                rows.append(row)
        return rows

    def _goes_on(self, row: _Row, cells: dict[int, list[Piece]], meeting: tuple[Band, Band], is_ruled: bool) -> bool:
        upper, lower = meeting
        above = self._cells[upper]
        if self._clash(row.cells, cells) or not self._grid.stacks.fits(lower):
            return False
        pitch = lower.first_baseline - upper.last_baseline
        is_close = pitch < self._row_pitch - ROUNDING
        if len(cells) > 1 and len(above) > 1 and (cells.keys() == above.keys() or (0 in cells and 0 in above)):
            return is_close and is_ruled
        if is_close or all(at in row.cells and self._is_broken(at, row.cells[at][-1], cells[at][0]) for at in cells):
            return True
        is_wrapped = 0 not in cells and cells.keys() <= above.keys() - self._figures and pitch < 1.6 * lower.size
        if is_wrapped and not is_ruled and not all(self._is_full(at, above[at][-1], cells[at][0]) for at in cells):
            self.doubted.add(row.page)
        return is_wrapped

    def _is_full(self, column: int, line: Piece, following: Piece) -> bool:
        start, end = self._columns[column]
        return line.end - line.start + line.size + following.first_word_width > end - start

    def _without_header(self, bands: list[Band]) -> list[Band]:
        """Of a later page, which may repeat it."""
        for at, (first, band) in enumerate(zip(self._bands, bands, strict=False)):
            if first.lines != band.lines or (at and self._figures_in(self._cells[band])):
                return bands[at:]
        return []

    def _add_part(self, rows: list[_Row], part: list[_Row]) -> None:
        """A page may end in the middle of a row. One half then has only the lines of a cell that wraps."""
        if len(rows) > 1:
            last, first = rows[-1].cells, part[0].cells
            for half, other in ((first, last), (last, first)):
                if (
                    half.keys() <= other.keys()
                    and self._may_be_half(half, other)
                    and all(self._wraps(at, last[at][-1], first[at][0]) for at in half)
                ):
                    self.doubted |= {part[0].page} if 0 in half.keys() - self._figures else set()
                    rows[-1].add(part.pop(0).cells)
                    break
        rows += part

    def _may_be_half(self, half: dict[int, list[Piece]], other: dict[int, list[Piece]]) -> bool:
        return len(half) < len(other) or bool(self._figures_in(half))

    def _wraps(self, column: int, line: Piece, following: Piece) -> bool:
        return (self._is_broken if column in self._figures else self._is_full)(column, line, following)

    def _texts(self, row: _Row) -> list[str]:
        return [self._text(at, row.cells.get(at, [])) for at in range(len(self._columns))]

    def _text(self, column: int, pieces: list[Piece]) -> str:
        text = pieces[0].text if pieces else ""
        for line, following in itertools.pairwise(pieces):
            is_unspaced = UNSPACED.match(text[-1]) and UNSPACED.match(following.text)
            is_one_word = is_unspaced or re.search(r"\w[-/\x02]$", text) or self._is_broken(column, line, following)
            text += following.text if is_one_word and line.line != following.line else f" {following.text}"
        return text.replace(LINE_END_HYPHEN, "-")

    def _add_groups(self, band: Band) -> None:
        """A group's name stands in the middle of its columns, or above the first."""
        names = [""] * len(self._columns)
        free = 0
        for piece, following in itertools.zip_longest(band.pieces, band.pieces[1:]):
            stop = sum(end <= following.start for _, end in self._columns) if following else len(names)
            choices = [(first, last) for first in range(free, stop) for last in range(first, stop)]
            covering = [
                (first, last)
                for first, last in choices
                if (not first or self._columns[first - 1][1] <= piece.start)
                and (last + 1 == len(names) or piece.end <= self._columns[last + 1][0])
            ]
            if not covering:
                self.doubted.add(self._grid.parts[0][0].number)
                continue
            first, last = min(covering, key=lambda pair: (self._off_centre(piece, *pair), pair[1] - pair[0]))
            names[first], free = piece.text, last + 1
            self.merged.append((0, first, 0, last))
        self.rows.insert(0, names)

    def _off_centre(self, piece: Piece, first: int, last: int) -> int:
        return int(abs(self._columns[first][0] + self._columns[last][1] - piece.start - piece.end) / 2 / piece.size)
