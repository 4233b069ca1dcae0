"""Telling a table's records from its other rows: totals, repeated headers, units and rules."""

import itertools
import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import Literal

from tabwright.documents.cells import Column

Oddity = Literal["total", "header", "units", "rule", "remark"]

RULE = re.compile(r"[-–—=_`*.:+ ]{2,}")
BRACKETED = re.compile(r"[(\[].*[)\]]")
# A word never makes a row a total. It only decides where the sum might be chance, as 30 is after 10 and 20.
SUM_WORD = re.compile(
    r"total|totaal|\bsum(?:me|ma|a)?\b|summe\b|\bsomm?[ae]\b|gesamt|razem|итог|всего|合计|总计|合計|합계|مجموع|إجمالي"
)
USUAL_SHARE = 0.75
SAMPLE_ROWS = 10
MAX_SURCHARGES = 3


def odd_rows(
    rows: Sequence[Sequence[str]], columns: Sequence[Column], summing: Collection[int], last_block: int
) -> dict[int, Oddity]:
    """`summing` are the rows whose formulas show them to be totals. `last_block` is the row after the last gap."""
    odd: dict[int, Oddity] = dict.fromkeys(_remarks(rows, columns, last_block), "remark")
    odd |= dict.fromkeys(summing, "total")
    names = [column.name.casefold() for column in columns]
    for index, row in enumerate(rows):
        first = row[0].casefold()
        if first == names[0] and [cell.casefold() for cell in row] == names:
            odd[index] = "header"
        elif not first[:1].isalnum() and RULE.fullmatch("".join(row)):
            odd[index] = "rule"
    typed = [column for column in columns if column.kind != "text"]
    if len(rows) > 1 and odd.get(0, "remark") == "remark" and _is_units(columns, typed):
        odd[0] = "units"
    records = [index for index in range(len(rows)) if index not in odd or odd[index] == "total"]
    if len(records) > 1:
        odd |= _Sums(columns, records, summing).totals()
    return dict(sorted(odd.items()))


def _remarks(rows: Sequence[Sequence[str]], columns: Sequence[Column], last_block: int) -> list[int]:
    """Headings and notes: a lone cell of words, in a row that lacks what every record has."""
    lone = [index for index, row in enumerate(rows) if row.count("") == len(columns) - 1]
    if not lone or len(rows) - len(lone) < max(2, len(lone)):
        return []
    required = [column for column in columns if column.texts.count("") == sum(not column.texts[row] for row in lone)]
    is_footer = last_block > 0 and set(lone).issuperset(range(last_block, len(rows)))
    return [
        row
        for row in lone
        if not any(column.number(row) for column in columns)
        and sum(not column.texts[row] for column in required) >= (1 if is_footer and row >= last_block else 2)
    ]


def _is_units(columns: Sequence[Column], typed: Sequence[Column]) -> bool:
    cells = [column.texts[0] for column in columns if column.texts[0]]
    if all(map(BRACKETED.fullmatch, cells)):
        return not all(BRACKETED.fullmatch(column.texts[1]) for column in columns if column.texts[0])
    if not any(column.texts[0] for column in typed) or any(re.search(r"\d", column.texts[0]) for column in typed):
        return False
    return not any(
        column.texts[0] and not BRACKETED.fullmatch(column.texts[0]) for column in columns if column not in typed
    )


class _Sums:
    """Finds totals by their arithmetic."""

    def __init__(self, columns: Sequence[Column], records: list[int], known: Collection[int]) -> None:
        self._columns, self._records, self._known = columns, records, known
        self._running: dict[Column, list[Decimal]] = {}
        self._unlike = self._unlike_the_others()

    def totals(self) -> dict[int, Oddity]:
        """With the rows that belong to them."""
        backwards = reversed(range(len(self._records)))
        last = next((at for at in backwards if any(column.number(self._records[at]) for column in self._columns)), 0)
        found: list[int] = []  # positions among the records
        for at, row in enumerate(self._records):
            if row in self._known or (at and (at == last or row in self._unlike) and self._sums_above(at, found)):
                found.append(at)
        if not found and last > 1 and self._records[0] in self._unlike and self._sums_below():
            found.append(0)
        odd: dict[int, Oddity] = {self._records[at]: "total" for at in found}
        if found[-1:] == [last]:
            odd |= dict.fromkeys(self._surcharges(found) + self._records[last + 1 :], "remark")
        return odd

    def _surcharges(self, totals: list[int]) -> list[int]:
        """Such as a tax, which stands between a subtotal and the total of both."""
        *earlier, at = totals
        start = earlier[-1] + 1 if earlier else at
        if at - start > MAX_SURCHARGES or self._is_total(at, start, at, []):
            return []
        return self._records[start:at] if self._is_total(at, 0, at, earlier) else []

    def _sums_above(self, at: int, totals: list[int]) -> bool:
        """Of the rows since the last total, or of all rows."""
        start = totals[-1] + 1 if totals else 0
        return self._is_total(at, start, at, []) or (bool(totals) and self._is_total(at, 0, at, totals))

    def _sums_below(self) -> bool:
        return self._is_total(0, 1, len(self._records), [])

    def _is_total(self, at: int, start: int, end: int, skipped: list[int]) -> bool:
        row, count = self._records[at], end - start - len(skipped)
        figures = {column: number for column in self._columns if (number := column.number(row)) and number.value}
        if not figures or count < 1:
            return False
        is_unlike = row in self._unlike
        labels = [column.texts[row] for column in self._columns if column not in figures and column.texts[row]]
        is_named = any(SUM_WORD.search(label.lower()) for label in labels)

        def adds_up(column: Column) -> bool:
            number = figures[column]
            nearest = (
                column.number(self._records[other])
                for other in range(start, end)[-SAMPLE_ROWS:]
                if other not in skipped
            )
            if not column.has_negatives and sum(near.value for near in nearest if near) > number.value + 1:
                return False  # without adding up a long column
            sums = self._running_sums(column)
            total = sums[end] - sums[start] - sum(sums[other + 1] - sums[other] for other in skipped)
            # Each figure may have been rounded by itself.
            slack = Decimal(min(count, 10) // 2).scaleb(-number.places) if is_unlike and number.places > 1 else 0
            return abs(total - number.value) <= slack

        if is_named or (is_unlike and not labels):
            return any(map(adds_up, figures))
        if count < 2:
            return False
        if is_unlike:
            return any(adds_up(column) and not self._may_be_chance(column, at, count) for column in figures) or (
                self._unlike[row] > 1 and any(map(adds_up, figures))
            )
        return all(map(adds_up, figures)) and not all(self._may_be_chance(column, at, count) for column in figures)

    def _may_be_chance(self, column: Column, at: int, count: int) -> bool:
        """As in 1, 2, 3 and in 100, 100, 200."""
        sums = self._running_sums(column)
        if count > 2 or at < 2:
            return sums[at + 1] - sums[at] < 10
        first, second = sums[at - 1] - sums[at - 2], sums[at] - sums[at - 1]
        return second in (first, 2 * first) or (abs(first + second) < 10 and (first + second) % 1 == 0)

    def _running_sums(self, column: Column) -> list[Decimal]:
        if column not in self._running:
            values = (number.value if number else 0 for number in map(column.number, self._records))
            self._running[column] = list(itertools.accumulate(values, initial=Decimal(0)))  # type: ignore[arg-type]
        return self._running[column]

    def _unlike_the_others(self) -> dict[int, int]:
        """For each row, how many of its cells are empty, or are words, where nearly all rows have a value."""
        counts: dict[int, int] = {}
        for column in self._columns:
            lacking = column.rows_without_value()
            if len(lacking) <= max(1, len(self._records) * (1 - USUAL_SHARE)) or column is self._columns[0]:
                for row in lacking:
                    counts[row] = counts.get(row, 0) + (2 if column is self._columns[0] else 1)
        # A subtotal may have its label where the records have theirs.
        for column in self._columns[:2]:
            if column.kind == "text" and SUM_WORD.search(" ".join(set(column.texts)).lower()):
                for row in itertools.compress(itertools.count(), map(SUM_WORD.search, map(str.lower, column.texts))):
                    counts.setdefault(row, 1)
        return counts
