"""Numbers as they are written. A text is judged by its shape, so that a long column costs few judgements."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from tabwright.documents.languages import currency_signs

MAX_DIGITS = 15  # a spreadsheet keeps no more, so a longer one is a code
MAX_FLOAT_DIGITS = 17  # as programs write one with decimals: 0.30000000000000004
MAX_CHARS = 50
GROUPING = " \u00a0\u202f'’٬"
_SIGN = r"[A-Z]{0,3}\p{Sc}[A-Z]{0,2}|\p{L}[\p{L}.]{0,3}"
NUMBER = regex.compile(
    rf"(?P<open>\()?(?P<sign>[-+]?)(?P<before>(?:{_SIGN}|%)\s?)?(?P<late_sign>-?)"
    rf"(?P<figure>[0-9.,٫{GROUPING}]*[0-9])(?P<last_sign>-?)(?P<after>\s?(?:{_SIGN}|%))?(?(open)\))"
)
# By decimal mark. The other one groups thousands, in threes or as in India.
FIGURES = {
    mark: re.compile(
        rf"(0|[1-9]\d*|[1-9]\d{{0,2}}([{other}{GROUPING}])\d{{3}}(?:\2\d{{3}})*|[1-9]\d?(?:,\d\d)+,\d{{3}}|)"
        rf"(?:[{mark}٫](\d+))?"
    )
    for mark, other in ((".", ","), (",", "."))
}
EXPONENT = re.compile(r"(?<![^\0])-?\d([.,])\d+[Ee][+-]\d\d?(?![^\0])")
_NONZERO = bytes.maketrans(b"23456789", b"11111111")
_TO_PLAIN = {mark: str.maketrans(f"{mark}٫", "..", GROUPING + other) for mark, other in ((".", ","), (",", "."))}


class Number(NamedTuple):
    value: Decimal  # with the decimals that were written, and 25 for 25%
    before: str = ""  # a currency, with its space
    after: str = ""  # the same, or a percent sign
    is_grouped: bool = False

    @property
    def is_percent(self) -> bool:
        return "%" in self.before + self.after

    @property
    def places(self) -> int:
        return max(0, -int(self.value.as_tuple().exponent))


@dataclass(frozen=True)
class Figure:
    """What all texts of one shape have in common."""

    marks: str  # the decimal marks with which it can be read
    is_grouped: dict[str, bool]  # by mark
    has_marks: bool
    start: int
    end: int
    sign: str
    before: str
    after: str
    is_spaced: bool  # by plain spaces, as a phone number is too

    @property
    def is_ambiguous(self) -> bool:
        return self.has_marks and len(self.marks) == 2

    @property
    def mark_if_whole(self) -> str:
        """The decimal mark with which an ambiguous figure has thousands, and no decimals."""
        return next((mark for mark in self.marks if self.is_grouped[mark]), "") if self.is_ambiguous else ""

    @property
    def is_money(self) -> bool:
        return (self.before + self.after).strip() not in ("", "%")

    @property
    def mark_by_currency(self) -> str:
        """$5 is how languages with a decimal point write it, and 5 € how those with a comma do."""
        if self.before and unicodedata.category(self.before[-1]) == "Sc":
            return "."
        return "," if self.after[:1].isspace() and unicodedata.category(self.after[-1]) == "Sc" else ""

    @property
    def is_plain(self) -> bool:
        return not (self.before or self.after or self.sign == "-")

    def number(self, text: str, mark: str) -> Number:
        digits = text[self.start : self.end].translate(_TO_PLAIN[mark])
        return Number(Decimal(self.sign + digits), self.before, self.after, self.is_grouped[mark])


def plain_texts(texts: Sequence[str]) -> tuple[Sequence[str], list[str]]:
    """Each with ASCII digits and without marks of direction, and its shape, in which every digit but 0 is 1."""
    if not texts:
        return [], []
    whole = "\0".join(texts)
    if whole.count("\0") >= len(texts):
        whole = "\0".join(text.replace("\0", "?") for text in texts)
    if not whole.isascii() and (plain := whole.translate(_plain_characters())) != whole:
        whole, texts = plain, plain.split("\0")
    if ("+" in whole or "-" in whole) and any(sign in whole for sign in ("E+", "E-", "e+", "e-")):
        texts = (whole := EXPONENT.sub(_written_out, whole)).split("\0")
    shapes = whole.encode(errors="replace").translate(_NONZERO).decode().split("\0")
    shared = {shape: shape if len(shape) <= MAX_CHARS else "?" for shape in set(shapes)}
    return texts, list(map(shared.__getitem__, shapes))


def _written_out(found: re.Match[str]) -> str:
    """Unless digits are missing, as when a spreadsheet has made 1.23457E+11 of a long code."""
    number = Decimal(found[0].replace(",", "."))
    return found[0] if int(number.as_tuple().exponent) > 0 else unmistakable(number, found[1])


def unmistakable(number: Decimal, mark: str) -> str:
    """Three decimals could be taken for thousands, so they get a fourth."""
    return written(number, mark) + "0" * (number.as_tuple().exponent == -3)


def has_digit(shape: str) -> bool:
    return "1" in shape or "0" in shape


@lru_cache(maxsize=4096)
def figure_of(shape: str) -> Figure | None:
    if not (match := NUMBER.fullmatch(shape.strip())) or shape != shape.strip():
        return None
    before, after, written = match["before"] or "", match["after"] or "", match["figure"]
    signs = match["sign"] + match["late_sign"] + match["last_sign"] + ("-" if match["open"] else "")
    fits = {mark: fit for mark, pattern in FIGURES.items() if (fit := pattern.fullmatch(written))}
    has_marks = "." in written or "," in written
    most = MAX_FLOAT_DIGITS if all(fit[3] for fit in fits.values()) else MAX_DIGITS
    if not fits or len(signs) > 1 or (before and after) or len(re.sub(r"\D", "", written).lstrip("0")) > most:
        return None
    # Without a currency or decimals, brackets may hold a note's number or an area code, and letters may begin a code.
    if (match["open"] or match["last_sign"]) and not (has_marks or before or after):
        return None
    if (unit := (before + after).strip()) and not _is_currency_or_percent(
        unit, is_whole=written.isdigit() and not after
    ):
        return None
    grouped = {mark: not fit[1].isdigit() and bool(fit[1]) for mark, fit in fits.items()}
    is_spaced = " " in written and not has_marks
    return Figure("".join(fits), grouped, has_marks, *match.span("figure"), signs, before, after, is_spaced)


def written(number: Decimal, mark: str) -> str:
    """Without grouping, which every form accepts."""
    return f"{number:f}".replace(".", mark)


def _is_currency_or_percent(unit: str, *, is_whole: bool) -> bool:
    if unit == "%" or any(unicodedata.category(character) == "Sc" for character in unit):
        return True
    return not is_whole and unit.rstrip(".") in currency_signs()


@cache
def _plain_characters() -> dict[int, int | None]:
    """Arabic, Persian, Indian, Thai and full-width digits."""
    zeros = (0x660, 0x6F0, 0x966, 0x9E6, 0xE50, 0xFF10)
    digits: dict[int, int | None] = {zero + digit: ord("0") + digit for zero in zeros for digit in range(10)}
    return digits | str.maketrans("−－＋．，٪％", "--+.,%%", "\u200e\u200f\u061c\u202a\u202b\u202c")
