"""Text that is set in columns, which is read one column after another."""

import itertools
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tabwright.documents.pdf_lines import Band, Page, Piece, bands_of, merged_spans

MAX_GUTTERS = 12  # that are tried on one part of a page
MAX_DEPTH = 8
MIN_GUTTER = 0.5  # in font sizes, as are the next two
MIN_COLUMN_WIDTH = 7
MAX_BLANK = 4
MANY_LINES = 8
ONE_GO = 0.7  # the share of a column's lines that are drawn one after another


@dataclass
class Flow:
    """A part of a page that is read from top to bottom."""

    bands: list[Band]
    is_guessed: bool = False


def flows_of(page: Page) -> list[Flow]:
    return _flows(page.pieces, page, 0)


def _flows(pieces: Sequence[Piece], page: Page, depth: int) -> list[Flow]:
    if not (bands := bands_of(pieces)):
        return []
    for middle, beside in itertools.islice(_gutters(bands), MAX_GUTTERS if depth < MAX_DEPTH else 0):
        found = _drawn_in_turn(beside, middle, page)
        inside = found or _alike_in_shape(beside, middle, page)
        if not inside or _is_row_of_grid(inside, middle, page):
            continue
        top, bottom = min(piece.baseline for piece in inside), max(piece.baseline for piece in inside)
        parts: list[list[Piece]] = [[], [], [], []]
        for piece in pieces:
            is_inside = top <= piece.baseline <= bottom
            parts[1 + (piece.start > middle) if is_inside else 0 if piece.baseline < top else 3].append(piece)
        flows = [flow for part in parts for flow in _flows(part, page, depth + 1)]
        flows[0].is_guessed |= not found
        return flows
    return [Flow(bands)]


def _gutters(bands: list[Band]) -> Iterator[tuple[float, list[Piece]]]:
    """The blank strips that run down between pieces, the longest first, each with the pieces on its two sides."""
    found: list[tuple[float, range]] = []
    for at, band in enumerate(bands):
        for (_, start), (end, _) in itertools.pairwise(band.spans):
            if end - start < MIN_GUTTER * band.size or any(start < x < end and at in run for x, run in found):
                continue
            reach = {}
            for step in (1, -1):
                last = at
                while 0 <= last + step < len(bands) and (left := _still_blank(start, end, bands, last, last + step)):
                    (start, end), last = left, last + step
                reach[step] = last
            found.append(((start + end) / 2, range(reach[-1], reach[1] + 1)))
    sides = [(middle, [piece for at in run for piece in bands[at].pieces]) for middle, run in found]
    return iter(sorted(sides, key=lambda side: (-len(side[1]), side[0])))


def _still_blank(start: float, end: float, bands: list[Band], last: int, at: int) -> tuple[float, float] | None:
    upper, lower = bands[min(last, at)], bands[max(last, at)]
    if lower.first_baseline - upper.last_baseline > MAX_BLANK * lower.size:
        return None
    edges = [start, *(edge for span in bands[at].spans if span[0] < end and start < span[1] for edge in span), end]
    widest = max(zip(edges[::2], edges[1::2], strict=True), key=lambda blank: blank[1] - blank[0])
    return widest if widest[1] - widest[0] >= MIN_GUTTER * bands[last].size else None


def _drawn_in_turn(pieces: list[Piece], middle: float, page: Page) -> list[Piece]:
    """A program draws a whole column before the next, and a table row by row."""
    drawn = sorted(pieces, key=lambda piece: piece.order)
    runs = [list(run) for _, run in itertools.groupby(drawn, lambda piece: piece.start > middle)]
    counts = {side: sum((piece.start > middle) == side for piece in pieces) for side in (False, True)}
    for pair in sorted(itertools.pairwise(runs), key=lambda pair: -len(pair[0]) - len(pair[1]))[:1]:
        first, second = sorted(pair, key=lambda run: run[0].start)
        tops, bottoms = ([pick(piece.baseline for piece in run) for run in pair] for pick in (min, max))
        is_whole = len(first) >= ONE_GO * counts[False] and len(second) >= ONE_GO * counts[True]
        is_long = min(len(first), len(second)) >= MANY_LINES and not _is_ruled(page, middle, min(tops), max(bottoms))
        is_beside = max(tops) <= min(bottoms) + first[0].size and len({piece.line for piece in pair[0]}) > 1
        # Some programs draw a table column by column. Its cells are short, and in line with one another.
        is_in_line = {piece.line for piece in second} <= {piece.line for piece in first}
        is_text = _width(_nearest(first, -1)) and (_width(_nearest(second, 0)) or len(second) == 1)
        if (is_whole or is_long) and is_beside and (is_text or not is_in_line):
            return first + second
    return []


def _alike_in_shape(pieces: list[Piece], middle: float, page: Page) -> list[Piece]:
    """Columns that are drawn line by line across the page are known only by their even width and their full lines."""
    first = _nearest([piece for piece in pieces if piece.start < middle], -1)
    second = _nearest([piece for piece in pieces if piece.start > middle], 0)
    widths = _width(first), _width(second)
    if min(len(first), len(second)) < 3 or min(widths) <= 0.8 * max(widths):
        return []
    top, bottom = (pick(piece.baseline for piece in second) for pick in (min, max))
    is_prose = all(map(_runs_on, (first, second))) and all(_width(_nearest(pieces, at)) for at in (0, -1))
    return pieces if is_prose and not _is_ruled(page, middle, top, bottom) else []


def _runs_on(column: list[Piece]) -> bool:
    """Its lines follow closely, and most end only because the next word has no room."""
    end = max(piece.end for piece in column)
    pairs = list(itertools.pairwise(sorted(column, key=lambda piece: piece.baseline)))
    full = sum(
        upper.end + upper.size + lower.first_word_width > end
        and lower.baseline - upper.baseline < 1.6 * upper.size
        and not (lower.text[0].isupper() or lower.text[0].isdigit())
        for upper, lower in pairs
    )
    return full >= 0.6 * len(pairs) and statistics.median(len(piece.text) for piece in column) > 15


def _nearest(pieces: list[Piece], at: int) -> list[Piece]:
    """Those of the first or the last stack among them."""
    span = merged_spans((piece.start, piece.end) for piece in pieces)[at]
    return [piece for piece in pieces if piece.overlaps(*span)]


def _width(column: list[Piece]) -> float:
    """Zero if it is too narrow for running text."""
    width = max(piece.end for piece in column) - min(piece.start for piece in column)
    return width if width >= MIN_COLUMN_WIDTH * min(piece.size for piece in column) else 0


def _is_row_of_grid(pieces: list[Piece], middle: float, page: Page) -> bool:
    """Its cells are drawn one after another too, but they stand between upright lines that other rows share."""
    top, bottom = (pick(piece.baseline for piece in pieces) for pick in (min, max))
    walls = [rule for rule in page.down if rule.is_line and rule.start < top and bottom < rule.end]
    shared = [wall for wall in walls if _is_ruled(page, middle, wall.start + pieces[0].size, wall.end - pieces[0].size)]
    return len({round(wall.at / 4) for wall in shared}) > 2 and len({piece.line for piece in pieces}) < MANY_LINES


def _is_ruled(page: Page, middle: float, top: float, bottom: float) -> bool:
    return any(top < rule.at < bottom and rule.start < middle < rule.end for rule in page.across)
