"""XLSX. calamine reads the values, and formualizer works out the formulas that have none."""

import datetime
import importlib.util
import io
import itertools
import operator
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from tabwright.documents.headers import header_of
from tabwright.documents.jobs import (
    NO_NUMBER,
    DocumentText,
    Sheet,
    check_cells,
    check_length,
    column_letters,
    listed,
    markdown_table,
    sheet_named,
)
from tabwright.documents.number_formats import GENERAL, NumberFormat, text_of_date
from tabwright.documents.sheet_markup import Package, Place
from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def read(data: bytes) -> DocumentText:
    book = _Book(data)
    lines = []
    warnings = book.warnings()
    for name in book.names:
        sheet = book.sheet(name)
        notes = sheet.warnings + _hidden_parts(sheet)
        warnings += [phrase("sheet_note", sheet=name, note=note) for note in notes]
        lines += ["", f"## {name}{' (hidden)' if name in book.hidden else ''}", ""]
        lines += markdown_table([row for row in _with_one_header_row(sheet) if any(row)])
        check_length(sum(map(len, lines)))
    return DocumentText("\n".join(lines).strip(), MEDIA_TYPE, warnings=warnings)


def read_sheet(data: bytes, name: str | None) -> Sheet:
    book = _Book(data)
    sheet = book.sheet(sheet_named(name, book.names) if name else book.likeliest())
    sheet.all_names, sheet.was_open = book.names, sheet.name == book.open_sheet
    sheet.warnings += book.warnings()
    if not name:
        sheet.other_tables = [other for other in book.names if other != sheet.name and other not in book.hidden]
    return sheet


class _Book:
    def __init__(self, data: bytes) -> None:
        self._data, self._package = data, Package(data)
        try:
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        except CalamineError:
            raise TabwrightError("unreadable", phrase("document_damaged")) from None
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.names = [sheet.name for sheet in sheets]
        self.hidden = [sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible]
        self.open_sheet = "".join(self._book.sheet_names[self._package.active_sheet :][:1])
        self._loaded: dict[str, list[list[Any]]] = {}
        is_1904 = self._package.counts_from_1904
        self._epoch = datetime.datetime(1904, 1, 1) if is_1904 else datetime.datetime(1899, 12, 30)

    def warnings(self) -> list[Phrase]:
        return [phrase("sheets_hidden", names=", ".join(self.hidden))] if self.hidden else []

    def likeliest(self) -> str:
        """The sheet that was open when the file was saved, unless that is only notes and another holds a table."""
        names = sorted(self.names, key=lambda name: (name in self.hidden, name != self.open_sheet))
        for least_width, candidates in ((2, [name for name in names if name not in self.hidden]), (1, names)):
            for name in candidates:
                wide = (row for row in self._values(name) if len(row) - row.count("") >= least_width)
                if next(wide, None) and (least_width == 1 or next(wide, None)):
                    return name
        raise TabwrightError("not_found", phrase("sheets_empty"))

    def sheet(self, name: str) -> Sheet:
        values, markup = self._values(name), self._package.sheet(name)
        del self._loaded[name]
        missing = markup.formulas_without_value(distrusts_zero=self._package.asks_for_calculation)
        computed = {place: self._computed(name, place) for place in missing}
        _put(values, markup.errors() | {place: "" if value is None else value for place, value in computed.items()})
        places: dict[int, list[int]] = {}
        columns = []
        formats = markup.formats_by_column(len(values))
        for at in range(len(values[0]) if values else 0):
            cells = list(map(operator.itemgetter(at), values))
            if {str}.issuperset(map(type, cells)):
                columns.append(cells)
                continue
            texts, shown = self._texts(cells, formats.get(at))
            columns.append(texts)
            places[at] = shown
        rows = list(map(list, zip(*columns, strict=True)))
        sheet = Sheet(rows, name, places=places, merged=markup.merged())
        sheet.hidden_rows = [row for row in markup.hidden_rows() if row < len(rows) and any(rows[row])]
        sheet.hidden_columns = [at for at in markup.hidden_columns() if rows and at < len(rows[0])]
        sheet.summing_rows = markup.summing_rows(sum(map(any, rows)))
        sheet.uncomputed = [place for place, value in computed.items() if value is None]
        if sheet.uncomputed:
            named = ", ".join(f"{column_letters(column)}{row + 1}" for row, column in sheet.uncomputed[:10])
            sheet.warnings.append(phrase("formulas_without_value", cells=named))
        return sheet

    def _values(self, name: str) -> list[list[Any]]:
        if name not in self._loaded:
            try:
                sheet = self._book.get_sheet_by_name(name)
            except CalamineError:
                raise TabwrightError("unreadable", phrase("document_damaged")) from None
            last_row, last_column = sheet.end or (0, 0)
            check_cells((last_row + 1) * (last_column + 1))
            self._loaded[name] = sheet.to_python(skip_empty_area=False)
        return self._loaded[name]

    def _texts(self, cells: list[Any], formats: list[NumberFormat] | None) -> tuple[list[str], list[int]]:
        """A column's texts, and the decimals that its numbers show."""
        texts: list[str] = []
        places: list[int] = []
        # Most of a column is one run of one type and format, in which each value is worked out once.
        edges = {0, len(cells), *_changes(list(map(type, cells))), *_changes(formats or [])}
        for start, end in itertools.pairwise(sorted(edges)):
            values, found, kind = cells[start:end], formats[start] if formats else GENERAL, type(cells[start])
            if kind is float and (plain := found.plain_texts(values)):
                texts += plain
                places += [found.places] * len(values)
            elif kind is float:
                pairs = {value: found.text(value, self._epoch) for value in set(values)}
                texts += (pairs[value][0] for value in values)
                places += (pairs[value][1] for value in values)
            else:
                texts += values if kind is str else map(_text, values)
                places += [NO_NUMBER] * len(values)
        return texts, places

    def _computed(self, name: str, place: Place) -> object:
        """None where it can't be worked out."""
        if self._calculator is None:
            return None
        import formualizer

        try:
            value = self._calculator.evaluate_cell(name, place[0] + 1, place[1] + 1)
        except formualizer.ExcelEvaluationError:
            return None
        if isinstance(value, dict):  # an error, which may only say that the library lacks a function
            return None
        return float(value) if type(value) is int else value

    @cached_property
    def _calculator(self) -> Any:
        if not importlib.util.find_spec("formualizer"):  # it has no wheel for Windows on Arm
            return None
        import formualizer

        try:
            return formualizer.load_workbook_bytes(self._data)
        except (OSError, formualizer.ExcelEvaluationError):
            return None


def _changes(items: list[Any]) -> Iterator[int]:
    """The places at which an item is another than the one before."""
    return itertools.compress(itertools.count(1), map(operator.is_not, items, items[1:]))


@lru_cache(maxsize=8192, typed=True)
def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return str(value).upper() if isinstance(value, int) else text_of_date(value)


def _put(values: list[list[Any]], cells: dict[Place, object]) -> None:
    if not cells:
        return
    height = max(len(values), *(row + 1 for row, _ in cells))
    width = max(len(values[0]) if values else 0, *(column + 1 for _, column in cells))
    check_cells(height * width)
    values += [[] for _ in range(height - len(values))]
    for cells_of_row in values:
        cells_of_row += [""] * (width - len(cells_of_row))
    for (row, column), value in cells.items():
        values[row][column] = value


def _with_one_header_row(sheet: Sheet) -> list[list[str]]:
    if not sheet.merged or not any(map(any, sheet.rows)):
        return sheet.rows
    header = header_of(sheet.rows, sheet.merged)
    return [*sheet.rows[: header.first_row], header.names, *sheet.rows[header.last_row + 1 :]]


def _hidden_parts(sheet: Sheet) -> list[Phrase]:
    notes = []
    if sheet.hidden_rows:
        notes.append(phrase("rows_hidden", rows=listed([row + 1 for row in sheet.hidden_rows])))
    tops = [next((row[at] for row in sheet.rows if row[at]), "") for at in sheet.hidden_columns]
    if any(tops):
        notes.append(phrase("columns_hidden", names=", ".join(filter(None, tops))))
    return notes
