"""A PDF page's words, spaces and rules, with their places. x runs to the right and y down, as the page is read."""

import ctypes
import math
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from tabwright.documents.bidi import is_right_to_left, ligature_text

LINE_END_HYPHEN = "\x02"  # PDFium's mark for a hyphen at which a word goes on in the next line
TOUCHING = 0.12  # of the font's size: letters that are closer belong to one word
MAX_RULE_WIDTH = 3
MAX_PATH_POINTS = 40_000  # a page with more is a drawing
MAX_FORM_DEPTH = 8

Turn = Callable[[float, float], tuple[float, float]]
# By the quarter turns of the text on its page.
TURNS: list[Turn] = [lambda x, y: (x, -y), lambda x, y: (y, x), lambda x, y: (-x, y), lambda x, y: (-y, -x)]


@dataclass(slots=True)
class Glyph:
    origin: float
    right: float
    parts: list[tuple[float, str]]  # its characters, each with its right edge
    accents: str = ""

    @property
    def text(self) -> str:
        return (self.parts[0][1] if len(self.parts) == 1 else ligature_text(self.parts)) + self.accents


@dataclass(slots=True)
class Word:
    left: float
    right: float
    baseline: float
    size: float
    order: int  # in which the page draws it
    glyphs: list[Glyph]


class Rule(NamedTuple):
    at: float
    start: float
    end: float
    is_line: bool  # or else the edge of a shaded area


@dataclass
class Marks:
    top: float
    bottom: float
    words: list[Word] = field(default_factory=list)
    spaces: list[tuple[float, float]] = field(default_factory=list)  # the baseline and x of those that are drawn
    swallowed: list[tuple[float, float]] = field(default_factory=list)  # those that may have been, in justified text
    across: list[Rule] = field(default_factory=list)
    down: list[Rule] = field(default_factory=list)
    slanted: str = ""  # text in another direction, such as a watermark
    has_unknown_letters: bool = False


def marks_of(page: Any) -> Marks:
    text_page = page.get_textpage()
    count = text_page.count_chars()
    sampled = range(0, count, count // 40 + 1)
    turns = Counter(_style(text_page, at)[1] for at in sampled if not raw.FPDFText_IsGenerated(text_page, at))
    quarters = next((turn for turn, _ in turns.most_common() if turn is not None), 0)
    left, bottom, right, top = page.get_bbox()
    edges = [TURNS[quarters](*corner)[1] for corner in ((left, bottom), (right, top))]
    marks = Marks(min(edges), max(edges))
    _add_words(marks, text_page.raw, count, quarters)
    _add_drawings(marks, page, TURNS[quarters])
    return marks


def _add_words(marks: Marks, text_page: Any, count: int, quarters: int) -> None:
    turn, box, x, y = TURNS[quarters], raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    word: Word | None = None
    accents: list[tuple[int, float, float, str]] = []
    for index, character in _characters(text_page, count):
        raw.FPDFText_GetLooseCharBox(text_page, index, box)
        raw.FPDFText_GetCharOrigin(text_page, index, x, y)
        origin, baseline = turn(x.value, y.value)
        left, right = sorted((turn(box.left, box.top)[0], turn(box.right, box.bottom)[0]))
        if character.isspace():
            if right > left and character not in "\r\n":  # PDFium's own guesses have no width
                marks.spaces.append((baseline, (left + right) / 2))
                word = None
            elif word and character == " " and raw.FPDFText_GetTextObject(text_page, index):
                # A guess within a run of text stands where the next glyph does, and replaces it if that is a space.
                marks.swallowed.append((baseline, origin))
            if marks.slanted[-1:].strip() and not word:
                marks.slanted += " "
            continue
        is_on_line = word is not None and abs(baseline - word.baseline) < 0.1
        is_same_glyph = word and is_on_line and abs(origin - word.glyphs[-1].origin) < 0.01
        if not character.isascii() or character < " ":
            category = unicodedata.category(character)
            if category == "Mn" and marks.words:
                accents.append((len(marks.words), (left + right) / 2, baseline, character))
                continue
            if category in ("Cc", "Cs", "Cn") and character != LINE_END_HYPHEN:
                character = "\ufffd"
            marks.has_unknown_letters |= character == "\ufffd"
        if word and is_same_glyph:
            word.glyphs[-1].parts.append((right, character))
            word.right = max(word.right, right)
            continue
        glyph = Glyph(origin, right, [(right, character)])
        if word and is_on_line and _touches(word, origin, right):
            word.glyphs.append(glyph)
            word.left, word.right = min(word.left, origin), max(word.right, right)
            continue
        size, own_quarters = _style(text_page, index)
        if own_quarters == quarters:
            marks.words.append(word := Word(origin, right, baseline, size, index, [glyph]))
        else:
            word, marks.slanted = None, marks.slanted + character
    for accent in accents:
        _put_accent(marks.words, *accent)


def _characters(text_page: Any, count: int) -> Iterator[tuple[int, str]]:
    high = 0
    for index in range(count):
        code = raw.FPDFText_GetUnicode(text_page, index)
        if 0xD800 <= code < 0xDC00:
            high = code
            continue
        if high and 0xDC00 <= code < 0xE000:
            code = 0x10000 + ((high - 0xD800) << 10) + code - 0xDC00
        high = 0
        if code:
            yield index, chr(min(code, 0x10FFFF))


def _touches(word: Word, left: float, right: float) -> bool:
    slack = TOUCHING * word.size
    return -3 * slack < left - word.right < slack or -3 * slack < word.left - right < slack


def _style(text_page: Any, index: int) -> tuple[float, int | None]:
    """A character's size on the page, and its quarter turns. None for any other angle."""
    raw.FPDFText_GetMatrix(text_page, index, matrix := raw.FS_MATRIX())
    size = abs(raw.FPDFText_GetFontSize(text_page, index)) * math.hypot(matrix.c, matrix.d)
    turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
    return max(size, 1), round(turns) % 4 if abs(turns - round(turns)) < 0.05 else None


def _put_accent(words: list[Word], position: int, x: float, y: float, accent: str) -> None:
    """On the letter under it, which in right-to-left text may be drawn before or after it."""
    if not is_right_to_left(words[position - 1].glyphs[-1].parts[0][1]) and accent < "\u0590":
        position, reach = position - 1, 0
    else:
        reach = 4
    near = [(word, glyph) for word in words[max(0, position - reach) : position + reach + 1] for glyph in word.glyphs]

    def distance(pair: tuple[Word, Glyph]) -> float:
        word, glyph = pair
        return max(glyph.origin - x, x - glyph.right, 0) + max(abs(word.baseline - y) - word.size * 0.6, 0) * 10

    min(near, key=distance)[1].accents += accent


def _add_drawings(marks: Marks, page: Any, turn: Turn) -> None:
    edges = [ctypes.c_float() for _ in range(4)]
    points_left = MAX_PATH_POINTS
    objects = (raw.FPDFPage_GetObject(page, at) for at in range(raw.FPDFPage_CountObjects(page)))
    for drawn, kind, outer in _leaves(objects, pypdfium2.PdfMatrix(), 0):
        raw.FPDFPageObj_GetBounds(drawn, *edges)
        left, bottom, right, top = (edge.value for edge in edges)
        is_thin = min(right - left, top - bottom) <= MAX_RULE_WIDTH
        if kind == raw.FPDF_PAGEOBJ_TEXT and min(right - left, top - bottom) < 0.01:
            # PDFium leaves a space that is drawn by itself out of the page's text.
            x, y = turn(*_matrix(drawn).multiply(outer).on_point(0, 0))
            marks.spaces.append((y, x + 1))
        elif kind == raw.FPDF_PAGEOBJ_PATH and is_thin:
            corners = [turn(*outer.on_point(*corner)) for corner in ((left, bottom), (right, top))]
            _add_rule(marks, *corners, is_line=True, slack=MAX_RULE_WIDTH)
        elif kind == raw.FPDF_PAGEOBJ_PATH and (points_left := points_left - raw.FPDFPath_CountSegments(drawn)) > 0:
            _add_outline(marks, drawn, _matrix(drawn).multiply(outer), turn)


def _leaves(objects: Iterator[Any], outer: Any, depth: int) -> Iterator[tuple[Any, int, Any]]:
    for drawn in objects:
        kind = raw.FPDFPageObj_GetType(drawn)
        if kind != raw.FPDF_PAGEOBJ_FORM:
            yield drawn, kind, outer
        elif depth < MAX_FORM_DEPTH:
            inner = [raw.FPDFFormObj_GetObject(drawn, at) for at in range(raw.FPDFFormObj_CountObjects(drawn))]
            yield from _leaves(iter(inner), _matrix(drawn).multiply(outer), depth + 1)


def _matrix(drawn: Any) -> Any:
    raw.FPDFPageObj_GetMatrix(drawn, matrix := raw.FS_MATRIX())
    return pypdfium2.PdfMatrix.from_raw(matrix)


def _add_outline(marks: Marks, path: Any, matrix: Any, turn: Turn) -> None:
    x, y, fill, is_stroked = ctypes.c_float(), ctypes.c_float(), ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, is_stroked)
    before = (0.0, 0.0)
    for at in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, at)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        point = turn(*matrix.on_point(x.value, y.value))
        if raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO:
            _add_rule(marks, before, point, is_line=bool(is_stroked.value), slack=0.5)
        before = point


def _add_rule(marks: Marks, start: tuple[float, ...], end: tuple[float, ...], *, is_line: bool, slack: float) -> None:
    (left, right), (top, bottom) = sorted((start[0], end[0])), sorted((start[1], end[1]))
    if bottom - top <= slack < right - left:
        marks.across.append(Rule((top + bottom) / 2, left, right, is_line))
    elif right - left <= slack < bottom - top:
        marks.down.append(Rule((left + right) / 2, top, bottom, is_line))
