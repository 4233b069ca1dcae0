"""What an XLSX file says beside its values, which calamine doesn't give: formats, formulas and what is hidden."""

import io
import posixpath
import re
import zipfile
from collections import Counter, defaultdict
from functools import cached_property
from html import unescape

from lxml import etree

from tabwright.documents.jobs import Area, column_letters
from tabwright.documents.number_formats import BUILT_IN, GENERAL, NumberFormat, parsed

MAX_COLUMNS = 16_384
MAX_USUAL_STYLES = 20
_CELL = rb'<c r="([A-Z]++)(\d++)"'
_STYLE = rb'(?: (?!s=)\w++="[^"]*+")*+ s="([1-9]\d*)"'
STYLED = re.compile(_CELL + _STYLE)
FAILED = re.compile(_CELL + rb'[^>]*? t="e"[^>]*>(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)?<v>([^<]*)')
FORMULA = re.compile(_CELL + rb"([^>]*)><f([^>]*?)(?:/>|>([^<]*)</f>)(?:<v>([^<]*)</v>)?")
WITHOUT_PLACE = [re.compile(rb'<c(?! r=")[ >]'), re.compile(rb'<row(?! r=")[ >]')]
HIDDEN_ROW = re.compile(rb'<row r="(\d+)"[^>]*? hidden="(?:1|true)"')
REFERENCE = re.compile(r"(?<![\w!.:$])\$?([A-Z]{1,3})\$?(\d+)(?::\$?([A-Z]{1,3})\$?(\d+))?(?![\w(])")
FILLED_DOWN = re.compile(rb'ref="[A-Z]+(\d+):[A-Z]+(?!\1")')
TABLE_TOTAL = re.compile(r"SUBTOTAL\(\d+, ?\w*\[")

Place = tuple[int, int]  # row and column, from 0


class Package:
    """Elements are found by their local names, since Strict OOXML has other namespaces."""

    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._book = self._parsed("xl/workbook.xml")

    @property
    def active_sheet(self) -> int:
        return int(self._setting("workbookView", "activeTab") or 0)

    @property
    def counts_from_1904(self) -> bool:
        return self._setting("workbookPr", "date1904") in ("1", "true")

    @property
    def asks_for_calculation(self) -> bool:
        """A program that can't work out formulas says so, and stores 0 for each."""
        return self._setting("calcPr", "fullCalcOnLoad") in ("1", "true")

    @cached_property
    def formats(self) -> list[NumberFormat]:
        """By the number of a cell's style."""
        if "xl/styles.xml" not in self._zip.namelist():
            return []
        styles = self._parsed("xl/styles.xml")
        codes = {str(number): code for number, code in BUILT_IN.items()}
        codes |= {own.get("numFmtId", ""): own.get("formatCode", "") for own in styles.iterfind("{*}numFmts/*")}
        return [parsed(codes.get(style.get("numFmtId", ""), "")) for style in styles.iterfind("{*}cellXfs/*")]

    def sheet(self, name: str) -> "SheetMarkup":
        entry = next(entry for entry in self._book.iter("{*}sheet") if entry.get("name") == name)
        relation = next(value for key, value in entry.items() if key.endswith("}id"))
        links = self._parsed("xl/_rels/workbook.xml.rels")
        target = next(link.get("Target", "") for link in links if link.get("Id") == relation)
        return SheetMarkup(self._zip.read(posixpath.normpath(posixpath.join("/xl", target))[1:]), self.formats)

    def _setting(self, element: str, name: str) -> str | None:
        return next((found.get(name) for found in self._book.iter(f"{{*}}{element}")), None)

    def _parsed(self, path: str) -> etree._Element:
        return tree_of(self._zip.read(path))


class SheetMarkup:
    """It is searched as bytes, which is many times faster than walking a million elements."""

    def __init__(self, markup: bytes, formats: list[NumberFormat]) -> None:
        self._markup = markup if _is_usual(markup) else _in_usual_form(markup)
        self._formats = {str(number).encode(): found for number, found in enumerate(formats) if found != GENERAL}

    def formats_by_column(self, height: int) -> dict[int, list[NumberFormat]]:
        """Of the columns in which a cell has one."""
        if not self._formats:
            return {}
        # Most cells have the style that their column has in the middle row, so only the others are looked at.
        start = self._markup.find(b"<row ", len(self._markup) // 2)
        middle = STYLED.findall(self._markup[start : self._markup.find(b"</row>", start)])[:MAX_USUAL_STYLES]
        usual = {letters: style for letters, _, style in middle}
        columns: dict[bytes, list[NumberFormat]] = defaultdict(lambda: [GENERAL] * height)
        columns |= {letters: [self._formats.get(style, GENERAL)] * height for letters, style in usual.items()}
        for letters, row, style in map(re.Match.groups, _unusual_cells(usual).finditer(self._markup)):
            if (style in self._formats or letters in usual) and (index := int(row) - 1) < height:
                columns[letters][index] = self._formats.get(style, GENERAL)
        return {_COLUMNS[letters]: formats for letters, formats in columns.items()}

    def errors(self) -> dict[Place, str]:
        found = FAILED.findall(self._markup) if b't="e"' in self._markup else []
        return {(int(row) - 1, _COLUMNS[letters]): text.decode() for letters, row, text in found}

    def formulas_without_value(self, *, distrusts_zero: bool) -> list[Place]:
        return [
            (int(row) - 1, _COLUMNS[letters])
            for letters, row, attributes, _, _, value in self._formulas
            if (not value and b't="str"' not in attributes) or (distrusts_zero and value == b"0")
        ]

    def summing_rows(self, row_count: int) -> list[int]:
        """A total's formula takes in other cells of its own column. So does a running count, but in every row."""
        totals = [
            (int(row) - 1, letters)
            for letters, row, _, attributes, formula, _ in self._formulas
            if _sums_own_column(unescape(formula.decode()), letters.decode()) and not FILLED_DOWN.search(attributes)
        ]
        counts = Counter(letters for _, letters in totals)
        return sorted({row for row, letters in totals if counts[letters] * 2 < row_count - 1})

    def hidden_rows(self) -> list[int]:
        return [int(row) - 1 for row in HIDDEN_ROW.findall(self._markup)] if b" hidden=" in self._markup else []

    def hidden_columns(self) -> list[int]:
        head = self._markup[: self._markup.find(b"<sheetData")]
        spans = [dict(re.findall(rb'(\w+)="([^"]*)"', tag)) for tag in re.findall(rb"<col [^>]*>", head)]
        hidden = [span for span in spans if span.get(b"hidden") in (b"1", b"true")]
        return [at for span in hidden for at in range(int(span[b"min"]) - 1, min(int(span[b"max"]), MAX_COLUMNS))]

    def merged(self) -> list[Area]:
        tail = self._markup[self._markup.rfind(b"</sheetData>") :]
        found = re.findall(rb'<mergeCell ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"', tail)
        return [(int(top) - 1, _COLUMNS[left], int(bottom) - 1, _COLUMNS[right]) for left, top, right, bottom in found]

    @cached_property
    def _formulas(self) -> list[tuple[bytes, ...]]:
        return FORMULA.findall(self._markup) if b"><f" in self._markup else []


class _ColumnNumbers(dict[bytes, int]):
    def __missing__(self, letters: bytes) -> int:
        self[letters] = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1
        return self[letters]


_COLUMNS = _ColumnNumbers()


def _unusual_cells(usual: dict[bytes, bytes]) -> re.Pattern[bytes]:
    """Like `STYLED`. In the columns that have a usual style, it finds the cells that have another one, or none."""
    if not usual:
        return STYLED
    is_usual = b"|".join(rb'%b\d++" s="%b"' % pair for pair in usual.items())
    is_in_columns = rb"(?=(?:%b)\d)" % b"|".join(usual)
    return re.compile(
        rb'<c r="(?!%b)(?:%b|(?=[^>]* s="[1-9]))([A-Z]++)(\d++)"(?:%b)?' % (is_usual, is_in_columns, _STYLE)
    )


def _sums_own_column(formula: str, letters: str) -> bool:
    if letters not in formula:
        return bool(TABLE_TOTAL.match(formula))
    references = [found for found in REFERENCE.findall(formula) if found[0] == letters and found[2] in ("", letters)]
    return len(references) > 1 or any(last for *_, last in references) or bool(TABLE_TOTAL.match(formula))


def tree_of(markup: bytes) -> etree._Element:
    return etree.fromstring(markup, etree.XMLParser(resolve_entities=False, huge_tree=True))


def _is_usual(markup: bytes) -> bool:
    """As spreadsheets write it: no prefixes or indents, and each row and cell begins with its place."""
    return b"<sheetData><row r=" in markup and not any(pattern.search(markup) for pattern in WITHOUT_PLACE)


def _in_usual_form(markup: bytes) -> bytes:
    root = tree_of(markup)
    for element in root.iter(etree.Element):
        element.tag, element.tail = etree.QName(element).localname, None
        if len(element):
            element.text = None
    row_number = 0
    for row in root.iterfind("sheetData/row"):
        row_number, column = int(row.get("r", row_number + 1)), -1
        _set_place(row, str(row_number))
        for cell in row.iterfind("c"):
            letters = cell.get("r", "").rstrip("0123456789")
            column = _COLUMNS[letters.encode()] if letters else column + 1
            _set_place(cell, f"{column_letters(column)}{row_number}")
    etree.cleanup_namespaces(root)
    return etree.tostring(root)


def _set_place(element: etree._Element, place: str) -> None:
    others = {name: value for name, value in element.items() if name != "r"}
    element.attrib.clear()
    element.attrib.update({"r": place})
    element.attrib.update(others)
