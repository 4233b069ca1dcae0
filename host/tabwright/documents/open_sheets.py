"""The sheets of an OpenDocument spreadsheet, as they are displayed, with what is hidden."""

import io
import zipfile
from collections.abc import Iterator

from lxml import etree

from tabwright.documents.jobs import Sheet, check_cells, sheet_named
from tabwright.documents.sheet_markup import MAX_COLUMNS, tree_of
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
BLANKS = {"s": " ", "tab": "\t", "line-break": "\n"}


def read_sheet(data: bytes, name: str | None) -> Sheet:
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        content = tree_of(package.read("content.xml"))
        open_sheet = _open_sheet(package)
    tables = {table.get(f"{TABLE}name", ""): table for table in content.iterfind("{*}body/*/{*}table")}
    hiding = {
        _attribute(style, "name")
        for style in content.iterfind("{*}automatic-styles/*")
        if any(part.get(f"{TABLE}display") == "false" for part in style)
    }
    hidden = [key for key, table in tables.items() if table.get(f"{TABLE}style-name") in hiding]
    used = [key for key, table in tables.items() if table.find(".//{*}p") is not None]
    if not (name or used):
        raise TabwrightError("not_found", phrase("sheets_empty"))
    likeliest = sorted(used, key=lambda key: (key in hidden, key != open_sheet))
    chosen = sheet_named(name, list(tables)) if name else likeliest[0]
    sheet = _sheet(tables[chosen])
    sheet.name, sheet.all_names, sheet.was_open = chosen, list(tables), chosen == open_sheet
    sheet.other_tables = [] if name else [key for key in used if key != chosen and key not in hidden]
    sheet.warnings = [phrase("sheets_hidden", names=", ".join(hidden))] if hidden else []
    return sheet


def _open_sheet(package: zipfile.ZipFile) -> str | None:
    if "settings.xml" not in package.namelist():
        return None
    items = tree_of(package.read("settings.xml")).iter("{*}config-item")
    return next((item.text for item in items if _attribute(item, "name") == "ActiveTable"), None)


def _sheet(table: etree._Element) -> Sheet:
    sheet, top, width = Sheet([]), 0, 1
    for row in table.iter(f"{TABLE}table-row"):
        end = top + _count(row, "rows-repeated")
        if cells := _cells(row, top, sheet):  # the empty rows at the end may be a million
            check_cells(end * (width := max(width, len(cells))))
            sheet.rows += [[] for _ in range(top - len(sheet.rows))] + [list(cells) for _ in range(top, end)]
            sheet.hidden_rows += range(top, end) if _is_hidden(row) else ()
        top = end
    for row_cells in sheet.rows:
        row_cells += [""] * (width - len(row_cells))
    left = 0
    for column in table.iter(f"{TABLE}table-column"):
        end = left + _count(column, "columns-repeated")
        sheet.hidden_columns += range(left, min(end, width)) if _is_hidden(column) else ()
        left = end
    return sheet


def _cells(row: etree._Element, top: int, sheet: Sheet) -> list[str]:
    """Up to the last that has a text. It notes those that are merged."""
    cells: list[str] = []
    left = 0
    for cell in row:
        end = min(left + _count(cell, "columns-repeated"), MAX_COLUMNS)
        text = "\n".join("".join(_words(paragraph)) for paragraph in cell.iterfind("{*}p"))
        if text and cell.tag == f"{TABLE}table-cell":
            cells += [""] * (left - len(cells)) + [text] * (end - left)
            down, across = _count(cell, "rows-spanned") - 1, _count(cell, "columns-spanned") - 1
            sheet.merged += [(top, left, top + down, left + across)] if down or across else []
        left = end
    return cells


def _words(element: etree._Element) -> Iterator[str]:
    yield element.text or BLANKS.get(etree.QName(element).localname, "")
    for inner in element.iterchildren(etree.Element):
        yield from _words(inner)
        yield inner.tail or ""


def _count(element: etree._Element, what: str) -> int:
    return int(element.get(f"{TABLE}number-{what}", 1))


def _is_hidden(element: etree._Element) -> bool:
    return element.get(f"{TABLE}visibility") in ("collapse", "filter")


def _attribute(element: etree._Element, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")
