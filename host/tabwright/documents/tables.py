"""A table in a file, as people really save it."""

import asyncio
import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec

from tabwright.documents.cells import without_formula_guard
from tabwright.documents.jobs import MAX_CHARACTERS, check_cells
from tabwright.documents.reader import check_size, may_be_document, read_sheet
from tabwright.documents.text import encoding_of, reported
from tabwright.errors import TabwrightError

SEPARATORS = "\t;,|"  # of two that fit equally well, the first is less likely to be a part of the values
SAMPLE_CHARS = 200_000
SAMPLE_ROWS = 200
MAX_TITLE_ROWS = 30
SHOWN_CHARS = 200
TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|合计|总计|合計|المجموع|الإجمالي)\W*", re.IGNORECASE)
FIGURE = re.compile(r"\W*\d[\d\W]*")
QUOTED = re.compile(r'"((?:[^"]|"")*)"')
DECLARED_SEPARATOR = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(\r\n?|\n)', re.IGNORECASE)


@dataclass
class Table:
    columns: list[str]
    rows: list[list[str]]  # each as long as `columns`
    warnings: list[str] = field(default_factory=list)
    encoding: str | None = None
    sheets: list[str] = field(default_factory=list)


async def read_table_file(data: bytes, name: str, sheet: str | None = None, encoding: str | None = None) -> Table:
    """The content says what kind of file it is. `name` is for messages."""
    if not may_be_document(data):
        if sheet:
            raise TabwrightError("invalid_arguments", f"{name} is no workbook, and has no sheets. Leave out sheet.")
        return await asyncio.to_thread(_read_text, data, name, encoding)
    found = await read_sheet(data, sheet)
    table = with_header(found.rows, name)
    if found.warning:
        table.warnings.append(found.warning)
    if len(found.all_names) > 1:
        table.sheets = found.all_names
        if not sheet:
            table.warnings.append(f"This is the sheet {found.name!r}. sheet chooses another.")
    return table


def with_header(all_rows: list[list[str]], name: str) -> Table:
    """Finds the header below any title, and drops empty rows and columns."""
    rows = [[cell.strip() for cell in row] for row in all_rows]
    if not any(map(any, rows)):
        raise TabwrightError("unreadable", f"{name} holds no table: it is empty.")
    start = _header_position(rows)
    table = tidied(rows[start], [row for row in rows[start + 1 :] if any(row)])
    if title := " / ".join(" ".join(filter(None, row)) for row in rows[:start] if any(row)):
        table.warnings.append(f"Left out, above the header: {title[:SHOWN_CHARS]}")
    if len(table.rows) > 1 and TOTAL.fullmatch(next(filter(None, table.rows[-1]))):
        table.warnings.append("The last row may be a total of the others.")
    if any(any(row[len(rows[start]) :]) for row in rows[start + 1 :]):
        table.warnings.append("Some rows have more cells than the header. A separator in a value may lack its quotes.")
    return table


def tidied(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    """A rectangle, without the columns that have neither a name nor a value."""
    used = {index for row in (header, *rows) for index, cell in enumerate(row) if cell}
    check_cells(len(used) * len(rows))
    kept = sorted(used)

    def cells(row: Sequence[str]) -> list[str]:
        return [row[index] if index < len(row) else "" for index in kept]

    columns = [name or f"Column {number}" for number, name in enumerate(cells(header), 1)]
    return Table(columns, [cells(row) for row in rows])


def with_links(header: Sequence[str], rows: Sequence[Sequence[str]], links: Sequence[Sequence[str]]) -> Table:
    """After each column that holds links comes one with their addresses. `links` has the shape of `rows`."""
    linked = {index for row in links for index, link in enumerate(row) if link}
    width = max(map(len, [header, *rows]))

    def joined(cells: Sequence[str], addresses: Sequence[str]) -> list[str]:
        pairs = itertools.zip_longest(range(width), cells, addresses[:width], fillvalue="")
        return [str(one) for index, *both in pairs for one in (both if index in linked else both[:1])]

    names = [f"{name} URL".strip() for name in [*header, *[""] * (width - len(header))]]
    return tidied(joined(header, names), [joined(*pair) for pair in zip(rows, links, strict=True)])


def records_as_rows(value: Any) -> list[list[Any]] | None:
    """A list of objects, or of lists, with its header first. None for any other value."""
    if not isinstance(value, list) or not value:
        return None
    if all(isinstance(one, dict) for one in value):
        columns = list(dict.fromkeys(name for one in value for name in one))
        check_cells(len(columns) * len(value))
        return [columns, *([one.get(name) for name in columns] for one in value)]
    return value if all(isinstance(one, list) for one in value) else None


def as_cell(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return msgspec.json.encode(value).decode()


def _read_text(data: bytes, name: str, given_encoding: str | None) -> Table:
    check_size(len(data))
    encoding = encoding_of(data, given_encoding)
    text = data.decode(encoding, "replace").lstrip("\ufeff").rstrip("\x1a")
    if "\0" in text:
        raise TabwrightError("unsupported_type", f"{name} is no CSV, TSV, JSON or spreadsheet file.")
    if re.match(r"\s*<(!doctype|html|head|table|\?xml)", text, re.IGNORECASE):
        raise TabwrightError("unsupported_type", f"{name} is a web page or XML, not a table. It may be a login page.")
    table = with_header(_json_rows(text, name) if name.lower().endswith(".json") else _delimited_rows(text, name), name)
    table.encoding = reported(encoding)
    if "\ufffd" in text:
        table.warnings.append("\ufffd stands for bytes that this encoding lacks. encoding names another.")
    return table


def _json_rows(text: str, name: str) -> list[list[str]]:
    try:
        rows = records_as_rows(msgspec.json.Decoder(float_hook=str).decode(text))
    except (msgspec.DecodeError, RecursionError) as error:
        raise TabwrightError("unreadable", f"{name} can't be read: {error}.") from None
    if rows is None:
        raise TabwrightError("unreadable", f"{name} holds no table, which is a list of objects or of lists.")
    return [[as_cell(cell) for cell in row] for row in rows]


def _delimited_rows(text: str, name: str) -> list[list[str]]:
    csv.field_size_limit(MAX_CHARACTERS)
    if declared := DECLARED_SEPARATOR.match(text):
        separator, text = declared[1], "\n" + text[declared.end() :]
    else:
        separator = max(SEPARATORS, key=lambda one: _fit(text[:SAMPLE_CHARS], one))
        if not _fit(text[:SAMPLE_CHARS], separator):  # one column, whose values may hold commas
            separator = "\t"
    if separator == "\t" and (plain := _plain_tab_rows(text)):
        return plain
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    rows, count, line = [], 0, 1
    try:
        for row in reader:
            check_cells(count := count + len(row) + 1)
            rows.append([without_formula_guard(cell) for cell in row])
            line = reader.line_num + 1
    except csv.Error:
        cause = "a quotation mark that is never closed, or text after a closing one"
        raise TabwrightError("unreadable", f"The row at line {line} of {name} has {cause}.") from None
    return rows


def _plain_tab_rows(text: str) -> list[list[str]] | None:
    """Where each line is one row. Many programs that write tabs quote nothing, so a quotation mark is only text."""
    lines = re.split(r"\r\n?|\n", text)
    widths = {line.count("\t") for line in lines if line}
    if len(widths) != 1 or widths == {0}:
        return None
    check_cells(len(lines) * (widths.pop() + 1))

    def cell(written: str) -> str:
        quoted = QUOTED.fullmatch(written)
        return without_formula_guard(quoted[1].replace('""', '"') if quoted else written)

    return [[cell(one) for one in line.split("\t")] for line in lines]


def _fit(sample: str, separator: str) -> float:
    """The share of rows that have the usual number of cells. Zero if it separates none, or too few."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    rows = list(itertools.islice((row for row in reader if "".join(row).strip()), SAMPLE_ROWS))
    counts = Counter(len(row) for row in rows if len(row) > 1)
    if not counts:
        return 0
    usual, count = counts.most_common(1)[0]
    first = next(row for row in rows if len(row) > 1)
    # Right under a header of one name, "12,50" is a number and "King, Ada" a name.
    is_prose = sample.count(",") == sample.count(", ") and "\n\n" not in sample.replace("\r", "").strip()
    is_value = len(rows[0]) == 1 and separator == "," and (is_prose or (usual == 2 and _is_one_number(first)))
    return 0 if is_value or counts.total() * 3 < len(rows) else count / len(rows)


def _is_one_number(halves: list[str]) -> bool:
    return halves[0][-1:].isdigit() and halves[1][:1].isdigit()


def _header_position(rows: list[list[str]]) -> int:
    """The first row, unless a later one looks like a header and all above that like a title."""
    first = next(index for index, row in enumerate(rows) if any(row))
    used = [index for index, row in enumerate(rows[: first + SAMPLE_ROWS]) if any(row)]
    counts = {index: sum(map(bool, rows[index])) for index in used}
    figures = {index: sum(bool(FIGURE.fullmatch(cell)) for cell in rows[index]) for index in used}

    def is_title(index: int, header: int) -> bool:
        if counts[index] == 1 and rows[index][0]:
            return True
        is_set_apart = not all(map(any, rows[index:header]))
        is_narrow = counts[index] < counts[header] or figures[index] > 0
        return is_set_apart and is_narrow and counts[index] <= max(2, counts[header] // 2)

    def is_header(index: int, above: list[int]) -> bool:
        below = sorted(counts[one] for one in used if one > index)
        # Under a plain title, a header may name years.
        has_names = not figures[index] or (counts[index] > 2 and all(counts[one] == 1 for one in above))
        is_wide = counts[index] > 1 and bool(below) and counts[index] + 1 >= below[len(below) // 2]
        return has_names and is_wide and all(is_title(one, index) for one in above)

    return next(
        (index for at, index in reversed(list(enumerate(used[:MAX_TITLE_ROWS]))) if is_header(index, used[:at])), first
    )
