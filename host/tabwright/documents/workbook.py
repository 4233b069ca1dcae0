"""XLSX, row by row, through openpyxl."""

import datetime
import io
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from tabwright.documents.jobs import DocumentText, Sheet, check_cells, check_length, sheet_named
from tabwright.errors import TabwrightError

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
SIGNIFICANT_DIGITS = 15  # as a spreadsheet keeps
MERGED = re.compile(rb'<mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
UNCOMPUTED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(<v ?/>|<v></v>)?</c>')
UNCOMPUTED_WARNING = (
    "Some formulas have no stored value, and read as empty. Saving the file in a spreadsheet adds them."
)
LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')


def read(data: bytes) -> DocumentText:
    lines = []
    length = 0
    for sheet in _sheets(data):
        lines += ["", f"## {sheet.title}{'' if sheet.sheet_state == 'visible' else ' (hidden)'}", ""]
        if UNCOMPUTED.search(_markup(sheet)):
            lines += [f"({UNCOMPUTED_WARNING})", ""]
        rows = [row for row in _rows(sheet) if row]
        width = max(map(len, rows), default=0)
        for number, row in enumerate(rows):
            cells = [" ".join(cell.split()).replace("|", r"\|") for cell in row] + [""] * (width - len(row))
            lines.append(f"|{'|'.join(cells)}|")
            check_length(length := length + len(lines[-1]))
            if not number:
                lines.append("|-" * width + "|")
    return DocumentText("\n".join(lines).strip(), MEDIA_TYPE)


def read_sheet(data: bytes, name: str | None) -> Sheet:
    sheets = {sheet.title: sheet for sheet in _sheets(data)}
    names = list(sheets)
    shown_first = sorted(names, key=lambda one: sheets[one].sheet_state != "visible")
    for candidate in [sheet_named(name, names)] if name else shown_first:
        if any(rows := list(_rows(sheets[candidate]))) or name:
            markup = _markup(sheets[candidate])
            _fill_merged(rows, markup)
            return Sheet(candidate, rows, names, UNCOMPUTED_WARNING if UNCOMPUTED.search(markup) else "")
    raise TabwrightError("not_found", "Every sheet of this workbook is empty.")


def _sheets(data: bytes) -> list[Any]:
    return list(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False).worksheets)


def _markup(sheet: Any) -> bytes:
    """Reading row by row, openpyxl tells neither of merged cells nor of formulas."""
    markup: bytes = sheet._get_source().read()
    return markup


def _fill_merged(rows: list[list[str]], markup: bytes) -> None:
    """Downwards only, since a title is merged across."""
    for merged in MERGED.findall(markup):
        left, top, _, bottom = (one or 1 for one in range_boundaries(merged.decode()))
        if top <= len(rows) and left <= len(rows[top - 1]):
            for row in filter(any, rows[top:bottom]):
                row += [""] * (left - len(row))
                row[left - 1] = rows[top - 1][left - 1]


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs declare a wrong size
    count = 0
    for cells in sheet.iter_rows():
        row = ["" if cell.value is None else _text(cell.value, cell.number_format or "") for cell in cells]
        while row and not row[-1]:
            row.pop()
        check_cells(count := count + len(row))
        yield row


def _text(value: object, number_format: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, LITERALS.sub("", number_format).partition(";")[0])
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return unescape(str(value))


def _number(value: float, pattern: str) -> str:
    """Never rounded, and without currency or grouping. Zeros that the format adds stay, since a code needs them."""
    number = Decimal(value) if isinstance(value, int) else Decimal(f"{value:.{SIGNIFICANT_DIGITS}g}")
    sign = "%" if "%" in pattern else ""
    whole, _, decimals = f"{(number * 100).normalize() if sign else number:f}".partition(".")
    if re.fullmatch("0+", pattern):
        whole = whole.zfill(len(pattern))
    if places := re.search(r"\.(0+)(?![0#]*[Ee])", pattern):
        decimals = decimals.ljust(len(places[1]), "0")
    return f"{whole}.{decimals}{sign}" if decimals else whole + sign
