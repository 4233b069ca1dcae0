"""A PDF's pages as lines of text and tables, in reading order."""

import re
from collections.abc import Sequence

from tabwright.documents.pdf_columns import flows_of
from tabwright.documents.pdf_lines import Band, Page
from tabwright.documents.pdf_tables import FIGURE, Grid, grid_at, is_set_off

MARGIN = 0.09  # of a page's height, in which its own heading and number stand
FOOT = 0.3  # of a page's height: a table that ends above that has ended
MAX_HEADING_BANDS = 12

Block = Band | Grid


class Layout:
    """It is given one page after another, so that a table can go on."""

    def __init__(self) -> None:
        self.doubted: set[int] = set()
        self._open: Grid | None = None  # the table with which the last page ended
        self._earlier_lines: set[str] = set()

    def blocks(self, page: Page) -> list[Block]:
        """A table stands whole on the page where it begins."""
        blocks: list[Block] = []
        going_on, self._open = self._open, None
        for flow in flows_of(page):
            if flow.is_guessed:
                self.doubted.add(page.number)
            bands = flow.bands
            if going_on and (start := self._where_it_goes_on(going_on, page, bands)) is not None:
                end = start + going_on.take(page, bands[start:])
                blocks += bands[:start]
                bands, self._open = bands[end:], going_on
            if not all(_is_in_margin(page, band) for band in flow.bands):
                going_on = None
            blocks += self._with_tables(page, bands)
        if self._open and not self._ends_page(self._open, page, blocks):
            self._open = None
        self._earlier_lines = {_without_figures(block) for block in blocks if isinstance(block, Band)}
        return blocks

    def _with_tables(self, page: Page, bands: Sequence[Band]) -> list[Block]:
        blocks: list[Block] = []
        at = done = 0
        while at < len(bands):
            if len(bands[at].spans) > 1 and (found := grid_at(page, bands[done:], at - done)):
                self._open, first, end = found
                blocks += [*bands[done : done + first], self._open]
                at = done = done + end
            else:
                at += 1
        return [*blocks, *bands[done:]]

    def _ends_page(self, grid: Grid, page: Page, blocks: list[Block]) -> bool:
        last = grid.parts[-1][1][-1].last_baseline
        below = [block for block in blocks if isinstance(block, Band) and block.first_baseline > last]
        return all(band.first_baseline > page.bottom - 2 * MARGIN * (page.bottom - page.top) for band in below)

    def _where_it_goes_on(self, grid: Grid, page: Page, bands: Sequence[Band]) -> int | None:
        """The first band after the page's own heading, if that repeats the header or is one more row."""
        (_, (header, *rows)), (before, (*_, last)) = grid.parts[0], grid.parts[-1]
        if before.is_right_to_left != page.is_right_to_left:
            return None
        for at, band in enumerate(bands[:MAX_HEADING_BANDS]):
            if band.lines == header.lines and grid.stacks.fits(band):
                return at
            is_group = grid.groups and band.lines == grid.groups.lines
            if not (is_group or _is_in_margin(page, band) or _without_figures(band) in self._earlier_lines):
                break
        if last.last_baseline < before.bottom - FOOT * (before.bottom - before.top):
            return None
        has_figures = any(FIGURE.fullmatch(piece.text) for row in rows for piece in row.pieces)
        for at, band in enumerate(bands[:MAX_HEADING_BANDS]):
            is_heading = _is_in_margin(page, band) and len(bands) > at + 2 and is_set_off(bands[at : at + 6])
            if is_heading or _without_figures(band) in self._earlier_lines:
                continue
            is_row = len(band.spans) > 1 or band.spans[0][0] > grid.stacks.spans[0][1]
            is_other_header = has_figures and len(band.spans) > 2 and not re.search(r"\d", "".join(band.lines))
            if is_row and grid.stacks.fits(band) and not (grid.stacks.crowds(band) or is_other_header):
                return at if band.size <= 1.1 * last.size else None
            if not _is_in_margin(page, band) or band.size > 1.1 * last.size:
                break
        return None


def _is_in_margin(page: Page, band: Band) -> bool:
    return band.last_baseline < page.top + MARGIN * (page.bottom - page.top)


def _without_figures(band: Band) -> str:
    return re.sub(r"\d+", "0", " ".join(band.lines))
