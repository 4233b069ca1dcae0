"""What a table's cells mean. One notation is decided for the whole table, and one type for each column."""

import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from typing import Literal

import regex

from tabwright.documents import languages
from tabwright.documents.dates import ANY_ORDER, Date, WrittenDate, date_in, languages_of, may_be_date
from tabwright.documents.figures import Figure, Number, figure_of, has_digit, plain_texts
from tabwright.documents.jobs import NO_NUMBER
from tabwright.phrases import Phrase, phrase

# As spreadsheets show them, in any language: #N/A, #NV, #DIV/0!, #WERT!, Err:502, and a column that was too narrow.
ERROR = re.compile(
    r"#[¡¿]?[^\W\d][\w/. ]*[!?]|#[^\W\d]/[^\W\d]( .*)?|#(N[ABDV]|YOK|HIÁNYZIK|NEDOSTUPNÝ|NENÍ_K_DISPOZICI)"
    r"|#{3,}|(Err|Fehler) ?:5\d\d"
)
EAST_ASIAN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")

Kind = Literal["number", "date", "text"]


@dataclass(frozen=True)
class Clues:
    """What is known of a table's notation apart from its cells."""

    separator: str = ""
    language: str = ""  # of its page
    locale: str = ""  # as the user gave it, which overrules the rest


class Column:
    """`places` has, for each cell that a workbook stores as a number, the decimals that it shows."""

    def __init__(self, name: str, texts: Sequence[str], places: Sequence[int] | None = None) -> None:
        self.name, self.texts = name, texts
        self._places = places or [NO_NUMBER] * len(texts)
        self._plain, self._shapes = plain_texts(texts)
        self._distinct_shapes = set(self._shapes)
        shapes = self._distinct_shapes - {""}
        self._figures = {shape: figure_of(shape) for shape in shapes if has_digit(shape)}
        self._has_many_words = len(self._figures) < len(shapes) and (
            sum(map(self._figures.__contains__, self._shapes)) * 2 < len(texts) - self._shapes.count("")
        )
        if places:
            shapes = set(itertools.compress(self._shapes, map(NO_NUMBER.__eq__, places)))
        self._written = [figure for shape, figure in self._figures.items() if figure and shape in shapes]
        self.mark = ""
        self.orders = ANY_ORDER
        self.is_mark_assumed = self.is_order_assumed = False

    @cached_property
    def kind(self) -> Kind:
        """Cells without a digit, such as "n/a", don't count against a type while they are the fewer."""
        if not self._figures or self._has_many_words:
            return "text"
        if not self._codes:
            return "text" if self.unclear_number else "number"
        is_all_dates = self._dates and all(self._dates.values()) and all(map(may_be_date, self._figures))
        return "date" if is_all_dates and not self.unclear_date else "text"

    def values(self) -> Iterable[Number | Date | None]:
        """None for text. Among codes, only a figure with a sign or a currency is still a number."""
        if self.kind == "date":
            dates = {text: self._reading(found) for text, found in self._dates.items() if found}
            return map(dates.get, self._plain)
        if self.kind == "number":
            return map(self.number, range(len(self.texts)))
        if self.unclear_number or not any(self._figures.values()):
            return [None] * len(self.texts)
        return (self.number(row) if shape in self._amounts else None for row, shape in enumerate(self._shapes))

    def number(self, row: int) -> Number | None:
        """Whatever the column's type. None if the cell is no number, or can be read in two ways."""
        if not (figure := self._figures.get(self._shapes[row])):
            return None
        mark = self.mark if figure.is_ambiguous else figure.marks[0]
        if self._places[row] != NO_NUMBER:
            mark = "."
        return figure.number(self._plain[row], mark) if mark in figure.is_grouped else None

    def shown_number(self, row: int) -> Number | None:
        """Rounded as its workbook shows it."""
        number, places = self.number(row), self._places[row]
        if number is None or places < 0 or number.places <= places:
            return number
        return number._replace(value=number.value.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP) + 0)

    def date(self, row: int) -> Date | None:
        """Whatever the column's type. None if the cell is no date, or can be read in two ways."""
        found = self._dates.get(self._plain[row])
        return self._reading(found) if found else None

    def rows_without_value(self) -> list[int]:
        """Those that are empty or, in a column of numbers or dates, hold words."""
        shapes = self._distinct_shapes
        lacking = shapes & {""} if self.kind == "text" else shapes - self._figures.keys()
        return list(itertools.compress(itertools.count(), map(lacking.__contains__, self._shapes))) if lacking else []

    def is_stored_number(self, row: int) -> bool:
        return self._places[row] != NO_NUMBER

    def depends_on_mark(self, row: int) -> bool:
        figure = self._figures.get(self._shapes[row])
        return bool(figure and figure.is_ambiguous and not self.is_stored_number(row))

    def depends_on_order(self, row: int) -> bool:
        found = self._dates.get(self._plain[row])
        return bool(found and len(set(found.readings.values())) > 1)

    @property
    def unclear_number(self) -> str:
        """The first figure that can be read in two ways."""
        return "" if self.mark or self._codes_outnumber_figures else self._first_ambiguous_figure

    @property
    def unclear_date(self) -> str:
        return next((text for text, found in self._dates.items() if found and not self._reading(found)), "")

    def notes(self) -> list[Phrase]:
        """What stays text for lack of evidence, and what was read on little."""
        notes = []
        if self.unclear_number:
            notes.append(phrase("table_number_unclear", column=self.name, text=self.unclear_number))
        elif self.is_mark_assumed and self.kind == "number" and (text := self._first_ambiguous_figure):
            number = self.number(self.texts.index(text))
            value = f"{number.value.normalize():f}" if number else ""
            notes.append(phrase("table_value_assumed", column=self.name, text=text, value=value))
        if self.unclear_date and all(map(may_be_date, self._figures)):
            notes.append(phrase("table_date_unclear", column=self.name, text=self.unclear_date))
        elif self.kind == "date":
            for text, found in self._dates.items():
                if found and (
                    found.has_short_year or (self.is_order_assumed and len(set(found.readings.values())) > 1)
                ):
                    value = str(self._reading(found))
                    return [*notes, phrase("table_value_assumed", column=self.name, text=text, value=value)]
        return notes

    @cached_property
    def own_marks(self) -> set[str]:
        """The decimal marks that its cells prove."""
        return {figure.marks for figure in self._written if len(figure.marks) == 1 and figure.has_marks}

    @cached_property
    def mark_if_whole(self) -> str:
        """The mark that makes thousands of its ambiguous figures, where they are money or among whole numbers."""
        ambiguous = [figure for figure in self._written if figure.is_ambiguous]
        is_likely = any(figure.is_money or not figure.has_marks for figure in self._written)
        return _only({figure.mark_if_whole for figure in ambiguous}) if is_likely else ""

    @cached_property
    def prices(self) -> list[Figure]:
        """Its ambiguous sums of money."""
        return [figure for figure in self._written if figure.is_ambiguous and figure.is_money]

    @cached_property
    def own_orders(self) -> frozenset[str]:
        """The orders that fit all of its dates."""
        orders = ANY_ORDER
        for found in self._dates.values():
            if found and found.tells_order:
                orders &= found.readings.keys() - ({"MDY"} if found.is_dotted and "DMY" in found.readings else set())
        return frozenset(orders)

    @property
    def is_evidence(self) -> bool:
        """Figures among codes may be versions or times."""
        return not self._codes_outnumber_figures

    @property
    def holds_numbers(self) -> bool:
        """Also where a few cells, such as "about 100", make text of a column of amounts."""
        return self.kind == "number" or bool(self.unclear_number) or (self.is_evidence and bool(self._amounts))

    @cached_property
    def has_negatives(self) -> bool:
        return any(figure and figure.sign == "-" for figure in self._figures.values())

    @property
    def has_dotted_dates(self) -> bool:
        return any(found and found.is_dotted for found in self._dates.values())

    @cached_property
    def _codes(self) -> set[str]:
        """The shapes that have digits and are no numbers, such as postcodes and phone numbers."""
        figures = list(filter(None, self._figures.values()))
        has_short_ones = any(figure.has_marks or figure.end - figure.start < 4 for figure in figures)

        def is_code(shape: str, figure: Figure | None) -> bool:
            if figure is None:
                return not ERROR.fullmatch(shape)
            is_bare = figure.is_plain and not figure.has_marks
            return is_bare and (
                (figure.sign == "+" and not self.has_negatives) or (figure.is_spaced and not has_short_ones)
            )

        return {shape for shape, figure in self._figures.items() if is_code(shape, figure)}

    @cached_property
    def _amounts(self) -> set[str]:
        """The shapes that are numbers even among codes."""
        has_versions = any(re.fullmatch(r"[01]+([.,][01]+)+", shape) for shape in self._codes)
        return {
            shape
            for shape, figure in self._figures.items()
            if figure and (not figure.is_plain or (figure.has_marks and not has_versions))
        }

    @cached_property
    def _codes_outnumber_figures(self) -> bool:
        if not self._codes:
            return False
        return sum(map(self._codes.__contains__, self._shapes)) * 2 >= sum(
            map(self._figures.__contains__, self._shapes)
        )

    @cached_property
    def _first_ambiguous_figure(self) -> str:
        if not any(figure.is_ambiguous for figure in self._written):
            return ""
        return next(text for row, text in enumerate(self.texts) if self.depends_on_mark(row))

    @cached_property
    def _dates(self) -> dict[str, WrittenDate | None]:
        shapes = {shape for shape, figure in self._figures.items() if not figure and may_be_date(shape)}
        texts = itertools.compress(self._plain, map(shapes.__contains__, self._shapes)) if shapes else ()
        distinct = dict.fromkeys(texts)
        known = languages_of(distinct)
        return {text: date_in(text, known) for text in distinct}

    def _reading(self, found: WrittenDate) -> Date | None:
        fitting = {date for order, date in found.readings.items() if order in self.orders}
        dates = fitting or set(found.readings.values())
        return dates.pop() if len(dates) == 1 else None


def settle_notation(columns: Sequence[Column], clues: Clues) -> None:
    """Gives each column its decimal mark and its order of dates, as far as the evidence goes."""
    marks = {mark for column in columns if column.is_evidence for mark in column.own_marks}
    proven, hinted = _only(marks), ""
    if unclear := [column for column in columns if column.unclear_number and not column.own_marks]:
        by_language = languages.decimal_mark(clues.language)
        hinted = by_language or _mark_by_separator(clues.separator, columns)
        # A price seldom has three decimals, but fuel's has. So it proves a mark only together with another clue.
        prices = [figure for column in unclear for figure in column.prices]
        by_currency = _only({figure.mark_by_currency for figure in prices})
        if not marks and (if_whole := _only({figure.mark_if_whole for figure in prices})):
            hinted = by_language or by_currency or hinted
            proven, hinted = if_whole if hinted == if_whole else "", hinted or if_whole
    for column in columns:
        if clues.locale:
            column.mark = languages.decimal_mark(clues.locale)
        elif column.own_marks:
            column.mark = _only(column.own_marks)
        else:
            column.mark = proven or (hinted if column.mark_if_whole in ("", hinted) else "")
            is_contradicted = proven == "." and hinted == ","
            column.is_mark_assumed = not proven or is_contradicted
    _settle_order(columns, clues, proven)


def _only(marks: set[str]) -> str:
    return min(marks) if len(marks) == 1 else ""


def _mark_by_separator(separator: str, columns: Sequence[Column]) -> str:
    """A spreadsheet separates by semicolons where the comma is taken. Some use commas in every language."""
    if separator == "," and not any(column.has_dotted_dates for column in columns):
        return "."
    return "," if separator == ";" else ""


def _settle_order(columns: Sequence[Column], clues: Clues, mark: str) -> None:
    dated = [column for column in columns if column.own_orders != ANY_ORDER or column.unclear_date]
    if not dated:
        return
    shared = ANY_ORDER.intersection(*(column.own_orders for column in dated))
    hinted = languages.date_order(clues.language) or ("DMY" if mark == "," else "")
    # Only East Asia begins with a year of two digits.
    may_begin_with_year = hinted == "YMD" or any(EAST_ASIAN.search(column.name) for column in columns)
    for column in dated:
        orders = shared or column.own_orders
        if clues.locale and (given := languages.date_order(clues.locale) or "MDY") in column.own_orders:
            orders = frozenset({given})
        if not may_begin_with_year:
            orders = orders - {"YMD"} or orders
        if len(orders) > 1 and hinted in orders:
            orders, column.is_order_assumed = frozenset({hinted}), True
        column.orders = orders
