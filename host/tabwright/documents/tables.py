"""A table in a file, as people really save it."""

import asyncio
import itertools
import operator
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import msgspec

from tabwright.documents.cells import Clues, Column, settle_notation
from tabwright.documents.delimited import delimited_rows
from tabwright.documents.headers import header_of
from tabwright.documents.jobs import ALL_PLACES, NO_NUMBER, Sheet, check_cells, listed, may_be_document
from tabwright.documents.languages import require_locale
from tabwright.documents.reader import check_size, is_mail, read_attachment, read_sheet
from tabwright.documents.records import Oddity, odd_rows
from tabwright.documents.text import encoding_of, reported
from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase, verbatim

SHOWN_CHARS = 200

T = TypeVar("T")


@dataclass
class Table:
    """Rows are known by their index in `rows`."""

    columns: list[str]
    rows: list[list[str]]  # each as long as `columns`
    clues: Clues = field(default_factory=Clues)
    places: dict[int, list[int]] = field(default_factory=dict)  # by column: the decimals that stored numbers show
    warnings: list[Phrase] = field(default_factory=list)
    encoding: str | None = None
    sheet: str = ""
    sheets: list[str] = field(default_factory=list)  # if there are several
    other_sheets: list[str] = field(default_factory=list)  # that might have been meant, where none was named
    was_open: bool = False  # its sheet, when the workbook was saved
    numbers: list[int] = field(default_factory=list)  # of each row in its file, as a spreadsheet shows it
    hidden_rows: list[int] = field(default_factory=list)
    summing_rows: list[int] = field(default_factory=list)  # by their formulas
    overlong_rows: list[int] = field(default_factory=list)  # which have more cells than the header
    uncomputed: list[tuple[int, int]] = field(default_factory=list)  # the row and column of formulas without a value

    @cached_property
    def typed(self) -> list[Column]:
        columns = [
            Column(name, list(map(operator.itemgetter(at), self.rows)), self.places.get(at))
            for at, name in enumerate(self.columns)
        ]
        settle_notation(columns, self.clues)
        return columns

    @cached_property
    def odd_rows(self) -> dict[int, Oddity]:
        """Those that are no records."""
        backwards = range(len(self.numbers) - 1, 0, -1)
        last_block = next((row for row in backwards if self.numbers[row] > self.numbers[row - 1] + 1), 0)
        return odd_rows(self.rows, self.typed, set(self.summing_rows), last_block) if self.columns else {}

    def number_of(self, row: int) -> int:
        return self.numbers[row] if self.numbers else row + 1

    def notes(self, columns: Sequence[str] | None = None) -> list[Phrase]:
        """All that a reader of its rows should know, or of those columns."""

        def named(rows: Sequence[int]) -> str:
            return listed([self.number_of(row) for row in rows])

        notes = list(self.warnings)
        if self.other_sheets:
            notes.append(phrase("sheet_chosen", name=self.sheet))
        if self.hidden_rows:
            notes.append(phrase("rows_hidden", rows=named(self.hidden_rows)))
        if self.overlong_rows:
            notes.append(phrase("rows_overlong", rows=named(self.overlong_rows)))
        if totals := [row for row, oddity in self.odd_rows.items() if oddity == "total"]:
            notes.append(phrase("rows_total", rows=named(totals)))
        if others := [row for row, oddity in self.odd_rows.items() if oddity != "total"]:
            notes.append(phrase("rows_no_records", rows=named(others)))
        typed = self.with_columns(columns).typed if columns else self.typed
        return notes + [note for column in typed for note in column.notes()]

    def with_columns(self, names: Sequence[str]) -> "Table":
        """Only those, in that order. They keep the notation that the whole table showed."""
        known = {name.casefold().strip(): at for at, name in reversed(list(enumerate(self.columns)))}
        if missing := [name for name in names if name.casefold().strip() not in known]:
            raise TabwrightError("not_found", phrase("column_missing", name=missing[0], names=", ".join(self.columns)))
        kept = [self.columns.index(name) if name in self.columns else known[name.casefold().strip()] for name in names]
        narrow = Table([self.columns[at] for at in kept], _picked(self.rows, kept, ""))
        narrow.typed = [self.typed[at] for at in kept]
        return narrow


async def read_table_file(
    data: bytes, name: str, sheet: str | None = None, encoding: str | None = None, locale: str = ""
) -> Table:
    """The content says what kind of file it is. A message's sheets are its attachments, as FILE or FILE/SHEET."""
    require_locale(locale)
    if is_mail(name):
        wanted, _, inner = (sheet or "").partition("/")
        attached = await read_attachment(data, wanted)
        table = await read_table_file(attached.data, attached.name, inner, encoding, locale)
        table.sheets = [f"{attached.name}/{own}" for own in table.sheets] or [attached.name]
        table.sheets += [other for other in attached.all_names if other != attached.name]
        table.sheet = f"{attached.name}/{table.sheet}" if len(table.sheets) > len(attached.all_names) else attached.name
        table.other_sheets = [] if sheet else [other for other in table.sheets if other != table.sheet]
        table.was_open &= len(attached.all_names) == 1
        return table
    if may_be_document(data):
        return await asyncio.to_thread(table_of, await read_sheet(data, sheet), name, Clues(locale=locale))
    if sheet:
        raise TabwrightError("invalid_arguments", phrase("table_has_no_sheets", name=name))
    return await asyncio.to_thread(_read_text, data, name, encoding, locale)


def table_of(sheet: Sheet, name: str, clues: Clues) -> Table:
    """Finds the header below any title, and drops empty rows and columns."""
    rows = sheet.rows
    for row in rows:
        row[:] = map(str.strip, row)
    if not any(map(any, rows)):
        raise TabwrightError("unreadable", phrase("table_empty", name=name))
    header = header_of(rows, sheet.merged)
    _fill_merged(rows, sheet, header.last_row)
    used = [index for index in range(header.last_row + 1, len(rows)) if any(rows[index])]
    body = [rows[index] for index in used]
    kept = _used_columns(header.names, body)
    table = Table(_names(header.names, kept), _picked(body, kept, ""), clues, numbers=[index + 1 for index in used])
    table.places = {
        at: list(map(sheet.places[column].__getitem__, used))
        for at, column in enumerate(kept)
        if column in sheet.places
    }
    table.sheet, table.other_sheets, table.was_open = sheet.name, sheet.other_tables, sheet.was_open
    table.sheets = sheet.all_names if len(sheet.all_names) > 1 else []
    if title := " / ".join(" ".join(filter(None, row)) for row in rows[: header.first_row] if any(row)):
        table.warnings.append(phrase("table_title_left_out", title=title[:SHOWN_CHARS]))
    table.warnings += sheet.warnings
    if hidden := [table.columns[kept.index(at)] for at in sheet.hidden_columns if at in kept]:
        table.warnings.append(phrase("columns_hidden", names=", ".join(hidden)))
    position = {index: at for at, index in enumerate(used)}
    table.hidden_rows = [position[index] for index in sheet.hidden_rows if index in position]
    table.summing_rows = [position[index] for index in sheet.summing_rows if index in position]
    table.uncomputed = [
        (position[row], kept.index(at)) for row, at in sheet.uncomputed if row in position and at in kept
    ]
    if clues.separator:
        table.overlong_rows = _overlong(header.names, body)
    return table


def tidied(header: Sequence[str], rows: list[list[str]]) -> Table:
    """A rectangle, without the columns that have neither a name nor a value."""
    kept = _used_columns(header, rows)
    return Table(_names(header, kept), _picked(rows, kept, ""))


def with_links(header: Sequence[str], rows: Sequence[Sequence[str]], links: Sequence[Sequence[str]]) -> Table:
    """After each column that holds links comes one with their addresses. `links` has the shape of `rows`."""
    linked = {index for row in links for index, link in enumerate(row) if link}
    width = max(map(len, [header, *rows]))

    def joined(cells: Sequence[str], addresses: Sequence[str]) -> list[str]:
        pairs = itertools.zip_longest(range(width), cells, addresses[:width], fillvalue="")
        return [str(cell) for index, *both in pairs for cell in (both if index in linked else both[:1])]

    names = [f"{name} URL".strip() for name in [*header, *[""] * (width - len(header))]]
    return tidied(joined(header, names), [joined(*pair) for pair in zip(rows, links, strict=True)])


def table_of_values(columns: Sequence[str], rows: Sequence[list[Any]], locale: str = "") -> Table:
    """Of JSON values, whose numbers are numbers whatever the notation. A row may be shorter than `columns`."""
    require_locale(locale)
    check_cells(len(columns) * len(rows))
    for number, row in enumerate(rows, 1):
        if len(row) > len(columns):
            said = phrase("row_too_long", row=number, cells=len(row), columns=len(columns))
            raise TabwrightError("invalid_arguments", said)
    texts = [row if {str}.issuperset(map(type, row)) else list(map(as_cell, row)) for row in rows]
    cells = _picked(texts, range(len(columns)), "")
    return Table(list(columns), cells, Clues(locale=locale), _places_of_numbers(rows, (int, float)))


def records_as_rows(value: Any) -> list[list[Any]] | None:
    """A list of objects, or of lists, with its header first. None for any other value."""
    if not isinstance(value, list) or not value:
        return None
    if all(isinstance(record, dict) for record in value):
        columns = list(dict.fromkeys(name for record in value for name in record))
        check_cells(len(columns) * len(value))
        return [columns, *([record.get(name) for name in columns] for record in value)]
    return value if all(isinstance(record, list) for record in value) else None


def as_cell(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return msgspec.json.encode(value).decode()


def _places_of_numbers(rows: Sequence[Sequence[Any]], kinds: tuple[type, ...]) -> dict[int, list[int]]:
    places: dict[int, list[int]] = defaultdict(lambda: [NO_NUMBER] * len(rows))
    for index, row in enumerate(rows):
        for at, cell in enumerate(row):
            if type(cell) in kinds:
                places[at][index] = ALL_PLACES
    return dict(places)


def _used_columns(header: Sequence[str], rows: list[list[str]]) -> list[int]:
    width = max(map(len, [header, *rows]))
    unnamed = {at for at in range(width) if at >= len(header) or not header[at]}
    empty = unnamed - {at for row in rows for at, cell in enumerate(row) if cell} if unnamed else unnamed
    kept = [at for at in range(width) if at not in empty]
    check_cells(len(kept) * len(rows))
    return kept


def _names(header: Sequence[str], kept: Sequence[int]) -> list[str]:
    return [name or f"Column {number}" for number, name in enumerate(_picked([list(header)], kept, "")[0], 1)]


def _picked(rows: list[list[T]], kept: Sequence[int], blank: T) -> list[list[T]]:
    width = len(kept)
    if all(map(operator.eq, kept, itertools.count())):
        return [row if len(row) == width else (row + [blank] * width)[:width] for row in rows]
    return [[row[at] if at < len(row) else blank for at in kept] for row in rows]


def _fill_merged(rows: list[list[str]], sheet: Sheet, header_row: int) -> None:
    """Downwards only, since a label is merged across."""
    for top, left, bottom, _ in sheet.merged:
        if header_row < top < len(rows) and left < len(rows[top]):
            for index in range(top + 1, min(bottom + 1, len(rows))):
                if any(rows[index]):
                    rows[index][left] = rows[top][left]
                    if left in sheet.places:
                        sheet.places[left][index] = sheet.places[left][top]


def _overlong(header: list[str], rows: list[list[str]]) -> list[int]:
    """A separator in a value without quotes moves the cells after it, even if the last of them is empty."""
    width = len(header)
    has_exact_rows = Counter(map(len, rows))[width] > 0

    def is_split(row: list[str]) -> bool:
        pairs = itertools.pairwise(row)
        return any(left[-1:].isdigit() and re.fullmatch(r"\d{3}\.\d+|0\d+", right) for left, right in pairs)

    return [
        at for at, row in enumerate(rows) if len(row) > width and (any(row[width:]) or has_exact_rows or is_split(row))
    ]


def _read_text(data: bytes, name: str, given_encoding: str | None, locale: str = "") -> Table:
    check_size(len(data))
    encoding = encoding_of(data, given_encoding)
    text = data.decode(encoding, "replace").lstrip("\ufeff").rstrip("\x1a")
    if "\0" in text:
        raise TabwrightError("unsupported_type", phrase("table_unknown_kind", name=name))
    if re.match(r"\s*<(!doctype|html|head|table|\?xml)", text, re.IGNORECASE):
        raise TabwrightError("unsupported_type", phrase("table_is_page", name=name))
    if name.lower().endswith(".json"):
        table = table_of(_json_sheet(text, name), name, Clues(locale=locale))
        table.numbers = []
    else:
        rows, separator = delimited_rows(text, name)
        table = table_of(Sheet(rows), name, Clues(separator, locale=locale))
    table.encoding = reported(encoding)
    if "\ufffd" in text:
        table.warnings.append(phrase("text_bytes_replaced"))
    return table


class _JsonFigure(str):
    """A number with the digits that were written."""


def _json_sheet(text: str, name: str) -> Sheet:
    try:
        rows = records_as_rows(msgspec.json.Decoder(float_hook=_JsonFigure).decode(text))
    except (msgspec.DecodeError, RecursionError) as error:
        raise TabwrightError("unreadable", phrase("table_unreadable", name=name, cause=verbatim(str(error)))) from None
    if rows is None:
        raise TabwrightError("unreadable", phrase("table_not_in_json", name=name))
    encoder = msgspec.json.Encoder(enc_hook=lambda figure: msgspec.Raw(figure.encode()))
    texts = [
        [cell if isinstance(cell, str) else "" if cell is None else encoder.encode(cell).decode() for cell in row]
        for row in rows
    ]
    return Sheet(texts, places=_places_of_numbers(rows, (int, _JsonFigure)))
