"""Filtering a table, and computing from all of the rows that are left."""

import operator
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from tabwright.agent.guided.text import numbers_in, unique_names, words_in

if TYPE_CHECKING:
    from tabwright.documents.tables import Table

MAX_FIGURE_CHARS = 40
_FIGURE = re.compile(r"[-−]?\d(?:[\d.,'’٫٬]|[ \xa0\u202f]\d{3}\b)*(?<![.,'’])")
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "≠": operator.ne,
    "<": operator.lt,
    "≤": operator.le,
    ">": operator.gt,
    "≥": operator.ge,
}

Measure = Literal["count", "sum", "mean"]


@dataclass(eq=False)
class Series:
    """A column, with the number or the ISO date of each cell that has one."""

    name: str
    texts: list[str]
    values: list[Decimal | None] | list[str | None]
    kind: Literal["number", "date", "text"]

    @cached_property
    def distinct(self) -> list[str]:
        return list(dict.fromkeys(filter(None, self.texts)))

    @cached_property
    def words(self) -> list[str]:
        """What stands in place of a number or a date, such as "Sold out"."""
        pairs = zip(self.texts, self.values, strict=False)
        return list(dict.fromkeys(text for text, value in pairs if text and value is None))

    def is_comparable(self, rows: Iterable[int]) -> bool:
        """Not with both "900 g" and "2 kg". Figures that stayed text sort rightly only if they have one shape."""
        if self.kind == "text":
            texts = (self.texts[row] for row in rows)
            return len({re.sub(r"\d", "0", text) for text in texts if _FIGURE.search(text)}) <= 1
        texts = (self.texts[row] for row in rows if self.values[row] is not None)
        return self.kind == "date" or len(set(map(unit_of, set(texts))) - {""}) <= 1


@dataclass(frozen=True)
class Condition:
    series: Series
    sign: str  # one of `COMPARISONS`
    value: str

    def holds(self, row: int) -> bool:
        """A text that is no cell's whole text is looked for inside the cells."""
        series, compare = self.series, COMPARISONS[self.sign]
        if series.kind == "text" or self.value in series.words:
            cell = series.texts[row]
            is_whole = self.value in series.distinct
            return (cell == self.value if is_whole else _is_within(self.value, cell)) == (self.sign == "=")
        if (own := series.values[row]) is None:
            return False
        return (
            compare(own[: len(self.value)], self.value) if isinstance(own, str) else compare(own, Decimal(self.value))
        )


def series_of(table: "Table") -> list[Series]:
    """Without totals and repeated headers, which would be counted twice."""
    rows = [row for row in range(len(table.rows)) if row not in table.odd_rows]
    found = []
    for name, column in zip(unique_names(table.columns), table.typed, strict=True):
        texts = [column.texts[row] for row in rows]
        if column.kind == "date":
            dates = [date.isoformat() if (date := column.date(row)) else None for row in rows]
            found.append(Series(name, texts, dates, "date"))
        elif column.kind == "number":
            found.append(Series(name, texts, [(own := column.number(row)) and own.value for row in rows], "number"))
        elif numbers := figures_among_words(texts, table.clues.language):
            found.append(Series(name, texts, numbers, "number"))
        else:
            found.append(Series(name, texts, [], "text"))
    return found


def figures_among_words(texts: Sequence[str], language: str = "") -> list[Decimal | None]:
    """Of cells such as "From $12.99" or "4 kg". Empty unless most have one figure amid few different words."""
    from tabwright.documents.cells import Clues, Column, settle_notation

    found = [_FIGURE.findall(text) if len(text) <= MAX_FIGURE_CHARS else [] for text in texts]
    figures = [own[0] if len(set(own)) == 1 else "" for own in found]
    wordings = {_FIGURE.sub("", text) for text, figure in zip(texts, figures, strict=True) if figure}
    count = sum(map(bool, figures))
    if 2 * count <= sum(map(bool, texts)) or len(wordings) > max(count // 3, 1):
        return []
    if len(set(figures) - {""}) == count and not any(
        re.search(r"^\W*$|^ ?\w{1,4}$|[^\w\s#-]", one) for one in wordings
    ):
        return []  # names that are numbered, such as "Room 12"
    column = Column("", figures)
    settle_notation([column], Clues(language=language))
    return [(own := column.number(row)) and own.value for row in range(len(texts))] if column.kind == "number" else []


def figures_in(text: str) -> list[float]:
    """In any notation, where 1.200 has thousands. A dash may be a minus or not, and a comma may part two numbers."""
    from tabwright.documents.figures import figure_of, plain_texts

    found: list[float] = []
    for written, shape in zip(*plain_texts(_FIGURE.findall(text)), strict=True):
        if figure := figure_of(shape):
            value = float(figure.number(written, figure.mark_if_whole or figure.marks[0]).value)
            found += [value, abs(value)]
    return [int(value) if value % 1 == 0 else value for value in dict.fromkeys([*found, *sorted(numbers_in(text))])]


def unit_of(text: str) -> str:
    """Its currency signs, and all words after its last figure, since "a month" and "a year" both begin with "a"."""
    from babel.numbers import is_currency

    codes = filter(is_currency, re.findall(r"\b[A-Z]{3}(?= ?\d)", text))
    signs = sorted({*codes, *(sign for sign in text if unicodedata.category(sign) == "Sc")})
    return " ".join([*signs, *words_in(_FIGURE.split(text)[-1])]).removesuffix("s")


def quantities_in(sentences: Sequence[str], titles: Sequence[str]) -> list[Decimal]:
    """Empty unless each has one figure, in one unit and a clear notation. A figure of its title is part of a name."""
    from tabwright.documents.cells import Clues, Column, settle_notation

    figures = []
    for sentence, title in zip(sentences, titles, strict=True):
        found = _FIGURE.findall(sentence)
        if not found or not set(found[:-1]) <= set(_FIGURE.findall(title)):
            return []
        is_money = any(unicodedata.category(sign) == "Sc" for sign in sentence)
        figures.append(found[-1] + "¤" * is_money)  # money seldom has three decimals
    column = Column("", figures)
    settle_notation([column], Clues())
    values = [number.value for row in range(len(figures)) if (number := column.number(row))]
    return values if len(values) == len(figures) and len(set(map(unit_of, sentences))) == 1 else []


def measured(measure: Measure, series: Series | None, rows: Sequence[int]) -> Decimal | None:
    """None if no row has a number."""
    if measure == "count" or series is None:
        return Decimal(len(rows))
    if not (numbers := [value for row in rows if isinstance(value := series.values[row], Decimal)]):
        return None
    return sum(numbers, Decimal(0)) / (len(numbers) if measure == "mean" else 1)


def grouped(series: Series, rows: Sequence[int]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for row in rows:
        groups[series.texts[row]].append(row)
    return groups


def ranked(series: Series, rows: Sequence[int], *, most_first: bool) -> list[int]:
    """Without those that have no value."""
    keys: Sequence[Any] = series.values or [text.casefold() or None for text in series.texts]
    return sorted((row for row in rows if keys[row] is not None), key=keys.__getitem__, reverse=most_first)


def _is_within(part: str, text: str) -> bool:
    return f" {' '.join(words_in(part))}" in f" {' '.join(words_in(text))}"
