"""Writing an XLSX file of one sheet. Its rows are streamed, since libraries spend ten times as long on each cell."""

import datetime
import io
import itertools
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from xml.sax.saxutils import escape, quoteattr

import msgspec

from tabwright.documents.figures import MAX_DIGITS, Number
from tabwright.documents.jobs import column_letters
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELL_CHARS = 32_767
MAX_COLUMN_WIDTH = 60
MEASURED_ROWS = 1000
BATCH_ROWS = 2000
EPOCH = datetime.datetime(1899, 12, 30)
FIRST_DAY = datetime.datetime(1900, 3, 1)  # spreadsheets disagree about earlier ones
FIRST_OWN_FORMAT = 164
BOLD = 1
# What XML can't hold is written as _xHHHH_, and so is the underscore of a text that looks like that.
UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main"'
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"
DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
PARTS = {"worksheet": "worksheets/sheet1.xml", "styles": "styles.xml", "sharedStrings": "sharedStrings.xml"}


def workbook_file(names: Sequence[str], texts: Sequence[Sequence[str]], columns: Sequence[Iterable[Any]]) -> bytes:
    """A cell of `columns` is a `Number`, a date or a JSON value. `texts` are the rows as they were written."""
    if len(texts) >= MAX_ROWS or len(names) > MAX_COLUMNS:
        raise TabwrightError("too_large", phrase("sheet_too_large", rows=MAX_ROWS, columns=MAX_COLUMNS))
    cells = _Cells()
    letters = [column_letters(at) for at in range(len(names))]
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=3) as package:
        for path, markup in _frame().items():
            package.writestr(path, DECLARATION + markup)
        with package.open(f"xl/{PARTS['worksheet']}", "w") as sheet:
            header = "".join(
                f'<c r="{at}1" s="{BOLD}"{cells.text(name)}' for at, name in zip(letters, names, strict=True)
            )
            sheet.write(f'{_sheet_head(names, texts)}<sheetData><row r="1">{header}</row>'.encode())
            rows = enumerate(zip(*(map(cells.markup, column) for column in columns), strict=True), 2)
            while batch := "".join(_row(number, letters, row) for number, row in itertools.islice(rows, BATCH_ROWS)):
                sheet.write(batch.encode())
            sheet.write(b"</sheetData></worksheet>")
        with io.TextIOWrapper(package.open(f"xl/{PARTS['sharedStrings']}", "w"), "utf-8", "replace", "") as strings:
            strings.writelines(cells.shared_strings())
        package.writestr(f"xl/{PARTS['styles']}", cells.styles())
    return file.getvalue()


class _Cells:
    """Each cell's markup from after its place, and the strings and formats that it refers to."""

    def __init__(self) -> None:
        self._strings: dict[str, int] = {}
        self._formats: dict[str, int] = {}

    def markup(self, value: Any) -> str:
        if value is None or value == "":
            return ""
        if type(value) is str:
            return self.text(value)
        if type(value) is Number:
            figure = value.value.scaleb(-2) if value.is_percent else value.value
            return self._formatted(f"{figure:f}", _format_of(value))
        if isinstance(value, datetime.date):
            return self._date(value)
        if isinstance(value, bool):
            return f' t="b"><v>{value:d}</v></c>'
        if isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**MAX_DIGITS):
            return f"><v>{value}</v></c>"
        return self.text(msgspec.json.encode(value).decode())

    def text(self, value: str) -> str:
        if len(value) > MAX_CELL_CHARS:
            raise TabwrightError("too_large", phrase("sheet_cell_too_long", limit=MAX_CELL_CHARS, start=value[:40]))
        return f' t="s"><v>{self._strings.setdefault(value, len(self._strings))}</v></c>'

    def shared_strings(self) -> Iterator[str]:
        yield f"{DECLARATION}<sst {MAIN}>"
        for text in self._strings:
            yield f'<si><t xml:space="preserve">{UNWRITABLE.sub(_as_code, escape(text))}</t></si>'
        yield "</sst>"

    def styles(self) -> str:
        own = list(enumerate(self._formats, FIRST_OWN_FORMAT))
        codes = "".join(f'<numFmt numFmtId="{number}" formatCode={quoteattr(code)}/>' for number, code in own)
        style = '<xf numFmtId="{}" fontId="{}" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>'
        styles = [style.format(0, 0), style.format(0, BOLD), *(style.format(number, 0) for number, _ in own)]
        font = '<sz val="11"/><name val="Calibri"/>'
        return (
            f"{DECLARATION}<styleSheet {MAIN}>"
            + (f'<numFmts count="{len(own)}">{codes}</numFmts>' if own else "")
            + f'<fonts count="2"><font>{font}</font><font><b/>{font}</font></fonts><fills count="2">'
            '<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>'
            '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
            '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
            f'<cellXfs count="{len(styles)}">{"".join(styles)}</cellXfs>'
            '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
        )

    def _date(self, value: datetime.date) -> str:
        has_time = isinstance(value, datetime.datetime)
        moment = value if isinstance(value, datetime.datetime) else datetime.datetime.combine(value, datetime.time())
        if moment < FIRST_DAY:
            return self.text(str(value))
        days = (moment - EPOCH) / datetime.timedelta(days=1)
        return self._formatted(f"{days:.15g}", r"yyyy\-mm\-dd\ hh:mm:ss" if has_time else r"yyyy\-mm\-dd")

    def _formatted(self, figure: str, code: str) -> str:
        return f' s="{self._formats.setdefault(code, len(self._formats) + BOLD + 1)}"><v>{figure}</v></c>'


def _as_code(character: re.Match[str]) -> str:
    return f"_x{ord(character[0]):04X}_"


def _format_of(number: Number) -> str:
    """Shows it as it was written."""
    code = "#,##0" if number.is_grouped else "0"
    if places := number.places:
        code += "." + "0" * places
    if number.is_percent:
        return f"{code}%"
    return (f'"{number.before}"' if number.before else "") + code + (f'"{number.after}"' if number.after else "")


def _row(number: int, letters: Sequence[str], cells: Sequence[str]) -> str:
    inner = "".join([f'<c r="{at}{number}"{cell}' for at, cell in zip(letters, cells, strict=True) if cell])
    return f'<row r="{number}">{inner}</row>'


def _sheet_head(names: Sequence[str], texts: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) + 4 for column in zip(names, *texts[:MEASURED_ROWS], strict=True)]
    spans = "".join(
        f'<col min="{at}" max="{at}" width="{min(width, MAX_COLUMN_WIDTH)}" customWidth="1"/>'
        for at, width in enumerate(widths, 1)
    )
    size = f"A1:{column_letters(len(names) - 1)}{len(texts) + 1}" if names else "A1"
    return (
        f'{DECLARATION}<worksheet {MAIN}><dimension ref="{size}"/><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
        + (f"<cols>{spans}</cols>" if spans else "")
    )


def _frame() -> dict[str, str]:
    """The parts that are the same in every file."""

    def relations(targets: dict[str, str]) -> str:
        links = (f'<Relationship Id="{kind}" Type="{RELATIONS}/{kind}" Target="{to}"/>' for kind, to in targets.items())
        return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{"".join(links)}</Relationships>'

    types = "".join(
        f'<Override PartName="/xl/{path}" '
        f'ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"/>'
        for kind, path in {"sheet.main": "workbook.xml", **PARTS}.items()
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="{SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
        "_rels/.rels": relations({"officeDocument": "xl/workbook.xml"}),
        "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{RELATIONS}"><bookViews><workbookView/></bookViews>'
        '<sheets><sheet name="Sheet1" sheetId="1" r:id="worksheet"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": relations(PARTS),
    }
