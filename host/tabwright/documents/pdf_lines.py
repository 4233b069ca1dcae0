"""A PDF page's words as pieces of lines. On a right-to-left page x is mirrored, so that reading begins at its least."""

import bisect
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from tabwright.documents.bidi import in_reading_order, is_right_to_left, right_to_left_share
from tabwright.documents.pdf_marks import TOUCHING, Marks, Rule, Word

# In font sizes.
SAME_LINE = 0.48
WIDEST_SPACE = 0.75
WIDEST_JUSTIFIED_SPACE = 5
ASCENT, DESCENT = 0.7, 0.1
LONGEST_LINE = 150  # in characters
RULE_GAP = 0.5  # in points
LIST_MARKER = re.compile(r"[^\w\s]|o|\(?\w{1,2}[.)]|\[\d+\]")


@dataclass(slots=True, eq=False)
class Piece:
    """Words that stand together in one line: all of it, or its part in one column or cell."""

    text: str
    start: float
    end: float
    baseline: float
    size: float
    order: int
    line: int
    first_word_width: float
    has_outer_space: bool  # which some programs draw where they break a line between two words

    def overlaps(self, start: float, end: float) -> bool:
        return self.start < end and start < self.end


@dataclass(eq=False)
class Band:
    """Pieces between two blank strips that cross the page."""

    pieces: list[Piece]  # by their start

    @cached_property
    def first_baseline(self) -> float:
        return min(piece.baseline for piece in self.pieces)

    @cached_property
    def last_baseline(self) -> float:
        return max(piece.baseline for piece in self.pieces)

    @cached_property
    def size(self) -> float:
        return min(piece.size for piece in self.pieces)

    @cached_property
    def spans(self) -> list[tuple[float, float]]:
        return merged_spans((piece.start, piece.end) for piece in self.pieces)

    @cached_property
    def lines(self) -> list[str]:
        by_line = itertools.groupby(sorted(self.pieces, key=lambda piece: piece.line), lambda piece: piece.line)
        return [" ".join(piece.text for piece in pieces) for _, pieces in by_line]


@dataclass
class Page:
    number: int
    pieces: list[Piece]
    across: list[Rule]  # from the top
    down: list[Rule]
    top: float
    bottom: float
    is_right_to_left: bool


def page_of(marks: Marks, number: int, *, was_right_to_left: bool) -> Page:
    share = right_to_left_share("".join(glyph.parts[0][1] for word in marks.words for glyph in word.glyphs))
    is_mirrored = was_right_to_left if share is None else share > (0.3 if was_right_to_left else 0.5)
    lines, spaces = _lines(marks.words), sorted(marks.spaces)
    pieces = [
        _piece(words, line, spaces, is_mirrored=is_mirrored)
        for line, groups in enumerate(_Gaps(marks, lines).groups())
        for words in groups
    ]
    across, down = marks.across, _unbroken(marks.down)
    if is_mirrored:
        across = [rule._replace(start=-rule.end, end=-rule.start) for rule in across]
        down = [rule._replace(at=-rule.at) for rule in down]
    return Page(number, _with_markers_joined(pieces), sorted(across), down, marks.top, marks.bottom, is_mirrored)


def bands_of(pieces: Iterable[Piece]) -> list[Band]:
    bands: list[Band] = []
    bottom = float("-inf")
    for piece in sorted(pieces, key=lambda piece: piece.baseline - ASCENT * piece.size):
        if piece.baseline - ASCENT * piece.size >= bottom:
            bands.append(Band([]))
        bands[-1].pieces.append(piece)
        bottom = max(bottom, piece.baseline + DESCENT * piece.size)
    for band in bands:
        band.pieces.sort(key=lambda piece: piece.start)
    return bands


def merged_spans(spans: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    merged: list[tuple[float, float]] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _unbroken(rules: list[Rule]) -> list[Rule]:
    """A browser draws a table's lines cell by cell."""
    by_place = itertools.groupby(sorted(rules, key=_place_of), _place_of)
    return [
        Rule(at, start + RULE_GAP, end - RULE_GAP, is_line)
        for (at, is_line), own in by_place
        for start, end in merged_spans((rule.start - RULE_GAP, rule.end + RULE_GAP) for rule in own)
    ]


def _place_of(rule: Rule) -> tuple[float, bool]:
    return round(rule.at * 2) / 2, rule.is_line


def _lines(words: Sequence[Word]) -> list[list[Word]]:
    lines: list[list[Word]] = []
    largest = None
    for word in sorted(words, key=lambda word: word.baseline):
        if largest and word.baseline - largest.baseline < SAME_LINE * max(
            min(word.size, largest.size), word.size * 0.9
        ):
            lines[-1].append(word)
            largest = word if word.size > largest.size else largest
        else:
            lines.append([largest := word])
    return [sorted(line, key=lambda word: word.left) for line in lines]


class _Gaps:
    """Tells a space from the gap between two cells, which may be the narrower. A space is usually drawn."""

    def __init__(self, marks: Marks, lines: list[list[Word]]) -> None:
        self._lines, self._spaces, self._swallowed = lines, sorted(marks.spaces), sorted(marks.swallowed)
        self._down = sorted(rule for rule in marks.down if rule.is_line)
        pairs = [pair for line in lines for pair in itertools.pairwise(line)]
        wide = [(left, right) for left, right in pairs if right.left - left.right >= WIDEST_SPACE * left.size]
        apart = sum(right.left - left.right > TOUCHING * left.size for left, right in pairs)
        self._draws_spaces = len(self._spaces) * 4 > apart - len(wide)
        self._edges, self._wide_edges = (
            Counter(edge for pair in own for edge in _edges(*pair)) for own in (pairs, wide)
        )

    def groups(self) -> Iterable[list[list[Word | None]]]:
        """For each line, the words of each of its pieces. None stands for a space."""
        for line in self._lines:
            spaces, swallowed = _on_line(self._spaces, line), _on_line(self._swallowed, line)
            gaps = [right.left - left.right for left, right in itertools.pairwise(line)]
            groups: list[list[Word | None]] = [[line[0]]]
            for at, (left, right) in enumerate(itertools.pairwise(line)):
                count = bisect.bisect(spaces, right.left + 0.5) - bisect.bisect(spaces, left.right - 1)
                if not count and not _are_right_to_left(left, right):
                    count = int(bisect.bisect(swallowed, right.left - 1) > bisect.bisect(swallowed, left.right))
                if gaps[at] < TOUCHING * min(left.size, right.size) and not count:
                    groups[-1].append(right)
                elif self._is_space(left, right, count, gaps[max(0, at - 1) : at] + gaps[at + 1 : at + 2]):
                    groups[-1] += [None, right]
                else:
                    groups.append([right])
            yield groups

    def _is_space(self, left: Word, right: Word, drawn: int, beside: list[float]) -> bool:
        size, gap = max(left.size, right.size), right.left - left.right
        between = self._down[bisect.bisect(self._down, (left.right,)) : bisect.bisect(self._down, (right.left,))]
        if any(rule.start < left.baseline - size / 2 and left.baseline < rule.end for rule in between):
            return False
        if gap > 0.45 * size and abs(left.order - right.order) > LONGEST_LINE:  # two columns with a narrow gutter
            return False
        is_justified = gap < WIDEST_JUSTIFIED_SPACE * size and any(abs(gap - other) < 0.12 * size for other in beside)
        if drawn:
            return gap < WIDEST_SPACE * size or (is_justified and drawn == 1)
        if self._is_column_edge(left, right):
            return False
        # Firefox draws no spaces between words whose font is a stand-in.
        if not self._draws_spaces or _are_right_to_left(left, right):
            return gap < WIDEST_SPACE * size or (is_justified and gap < 1.5 * size)
        if _is_right_to_left(left) or _is_right_to_left(right):
            return gap < 0.4 * size and all(self._edges[edge] == 1 for edge in _edges(left, right))
        # Chinese and Japanese are set a little apart from Latin letters, and so are formulas and raised figures.
        is_set_apart = max(left.glyphs[-1].text, right.glyphs[0].text) > "\u2000" or left.size != right.size
        return gap < 0.3 * size and is_set_apart

    def _is_column_edge(self, left: Word, right: Word) -> bool:
        """Whether wide gaps in other lines begin or end where this one does, or gaps in most lines."""
        most = max(3, len(self._lines) / 2)
        return any(self._wide_edges[edge] > 2 or self._edges[edge] >= most for edge in _edges(left, right))


def _edges(left: Word, right: Word) -> list[tuple[str, int]]:
    return [("end", round(left.right * 3)), ("start", round(right.left * 3))]


def _are_right_to_left(left: Word, right: Word) -> bool:
    return _is_right_to_left(left) and _is_right_to_left(right)


def _is_right_to_left(word: Word) -> bool:
    return any(is_right_to_left(glyph.parts[0][1]) for glyph in word.glyphs[:2])


def _on_line(places: list[tuple[float, float]], line: list[Word]) -> list[float]:
    low = bisect.bisect(places, (min(word.baseline for word in line) - 1,))
    high = bisect.bisect(places, (max(word.baseline for word in line) + 1,))
    return sorted({round(x, 1) for _, x in places[low:high]})


def _piece(group: list[Word | None], line: int, spaces: list[tuple[float, float]], *, is_mirrored: bool) -> Piece:
    glyphs: list[str] = []
    for word in group:
        glyphs += [glyph.text for glyph in sorted(word.glyphs, key=lambda glyph: glyph.origin)] if word else [" "]
    words = [word for word in group if word]
    left, right = words[0].left, max(word.right for word in words)
    largest, first = max(words, key=lambda word: word.size), words[-1 if is_mirrored else 0]
    return Piece(
        in_reading_order(glyphs, is_page_right_to_left=is_mirrored),
        *((-right, -left) if is_mirrored else (left, right)),
        largest.baseline,
        largest.size,
        min(word.order for word in words),
        line,
        first.right - first.left,
        any(-0.4 * largest.size < side < 0 for x in _on_line(spaces, words) for side in (x - left, right - x)),
    )


def _with_markers_joined(pieces: list[Piece]) -> list[Piece]:
    """A list is no table of bullets and texts."""
    joined: list[Piece] = []
    for _, found in itertools.groupby(pieces, lambda piece: piece.line):
        line = sorted(found, key=lambda piece: piece.start)
        marker = line[0]
        if len(line) == 2 and LIST_MARKER.fullmatch(marker.text) and line[1].start - marker.end < 3 * marker.size:
            line = line[1:]
            line[0].text, line[0].start = f"{marker.text} {line[0].text}", marker.start
        joined += line
    return joined
