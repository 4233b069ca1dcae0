"""The one writer of tables. Numbers stay numbers, codes keep their zeros, and no text becomes a formula."""

import io
import re
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import Any

import msgspec

from tabwright.documents.cells import MAX_DIGITS, numbers_in, with_formula_guard
from tabwright.documents.jobs import check_cells
from tabwright.documents.tables import as_cell
from tabwright.errors import TabwrightError

MAX_SHEET_ROWS = 1_048_576
MAX_SHEET_COLUMNS = 16_384
MAX_CELL_CHARS = 32_767
MAX_COLUMN_WIDTH = 60
PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
# A spreadsheet may split at any usual separator, whichever the file has.
NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^\s|\s$')

Rows = Sequence[Sequence[Any]]


def table_file(path: str, columns: Sequence[str], rows: Rows) -> bytes:
    """In the format that the path's ending names. A row may be shorter than `columns`."""
    write = writer_for(path)
    check_cells(len(columns) * len(rows))
    for number, row in enumerate(rows, 1):
        if len(row) > len(columns):
            raise TabwrightError(
                "invalid_arguments", f"Row {number} has {len(row)} cells, and there are {len(columns)} columns."
            )
    return write(columns, [[*row, *[None] * (len(columns) - len(row))] for row in rows])


def writer_for(path: str) -> Callable[[Sequence[str], Rows], bytes]:
    writers: dict[str, Callable[[Sequence[str], Rows], bytes]] = {
        ".csv": lambda columns, rows: _delimited([columns, *rows], ","),
        ".tsv": lambda columns, rows: _delimited([columns, *rows], "\t"),
        ".xlsx": _workbook,
        ".json": _records,
    }
    if not (write := writers.get(PurePosixPath(path).suffix.lower())):
        raise TabwrightError("invalid_arguments", f"A table's path must end in {', '.join(writers)}.")
    return write


def _delimited(rows: Rows, separator: str) -> bytes:
    def cell(value: object) -> str:
        text = with_formula_guard(as_cell(value))
        return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text

    text = "".join((separator.join(map(cell, row)) or '""') + "\n" for row in rows)
    # Excel needs the mark to read UTF-8. Commands trip over it, so plain ASCII goes without.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig", "replace")


def _records(columns: Sequence[str], rows: Rows) -> bytes:
    def cell(value: object) -> object:
        is_number = isinstance(value, str) and PLAIN_NUMBER.fullmatch(value) and len(value) <= MAX_DIGITS
        return msgspec.Raw(str(value)) if is_number else value

    keys: dict[str, None] = {}
    for name in columns:
        candidates = (name if number == 1 else f"{name} {number}" for number in range(1, len(columns) + 2))
        keys[next(one for one in candidates if one not in keys)] = None
    lines = (msgspec.json.encode(dict(zip(keys, map(cell, row), strict=True))) for row in rows)
    return b"[\n" + b",\n".join(lines) + b"\n]\n"


def _workbook(columns: Sequence[str], rows: Rows) -> bytes:
    import xlsxwriter

    if len(rows) >= MAX_SHEET_ROWS or len(columns) > MAX_SHEET_COLUMNS:
        limit = f"{MAX_SHEET_ROWS:,} rows of {MAX_SHEET_COLUMNS:,} columns"
        raise TabwrightError("too_large", f"A sheet holds at most {limit}. Write a .csv file.")
    book = xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True})
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
    formats: dict[str, object] = {}
    for column, name in enumerate(columns):
        texts = [as_cell(row[column]) for row in rows]
        if (longest := max(map(len, [name, *texts]))) > MAX_CELL_CHARS:
            limit = f"A sheet's cell holds at most {MAX_CELL_CHARS:,} characters"
            raise TabwrightError("too_large", f"{limit}, and one in {name!r:.80} has more. Write a .csv file.")
        sheet.set_column(column, column, min(longest + 2, MAX_COLUMN_WIDTH))
        sheet.write_string(0, column, name, bold)
        spelt = numbers_in([row[column] if isinstance(row[column], str) else "" for row in rows])
        for line, (row, text, number) in enumerate(zip(rows, texts, spelt, strict=True), 1):
            value = row[column]
            if number:
                if number.format not in formats:
                    formats[number.format] = book.add_format({"num_format": number.format})
                sheet.write_number(line, column, number.value, formats[number.format])
            elif isinstance(value, float | bool) or (isinstance(value, int) and abs(value) < 10**MAX_DIGITS):
                sheet.write(line, column, value)
            elif text:
                sheet.write_string(line, column, text)
    sheet.freeze_panes(1, 0)
    book.close()
    return file.getvalue()
