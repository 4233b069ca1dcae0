"""PDF, through PDFium."""

import ctypes
import io
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import pypdfium2
from pypdfium2 import raw

from tabwright.documents.headers import header_of
from tabwright.documents.jobs import (
    DocumentText,
    Scan,
    Sheet,
    check_cells,
    check_length,
    listed,
    markdown_table,
    sheet_named,
)
from tabwright.documents.pdf_cells import Cells
from tabwright.documents.pdf_layout import Layout
from tabwright.documents.pdf_lines import Band, page_of
from tabwright.documents.pdf_marks import LINE_END_HYPHEN, marks_of
from tabwright.documents.pdf_tables import Grid
from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase

LAYOUT_SECS = 30  # after which the other pages are read as plain text, to stay within the reader's time
MAX_STAMP_CHARS = 100  # a scanner may add a line of its own, such as a page number
MIN_SCAN_SHARE = 0.5  # of its page
PICTURE_PIXELS = 1600
NO_VALUE = (raw.FPDF_FORMFIELD_PUSHBUTTON, raw.FPDF_FORMFIELD_SIGNATURE)


@dataclass
class _Page:
    number: int
    blocks: list[Band | Cells | str] = field(default_factory=list)
    is_scan: bool = False
    is_doubted: bool = False
    is_plain: bool = False  # there was no time for its layout


def read(data: bytes) -> DocumentText:
    """The pages' text, with an empty line between two pages."""
    pages = _pages(data)
    texts: list[str] = []
    scans = []
    length = 0
    for page in pages:
        text = "\n".join(line for block in page.blocks for line in _lines(block)).strip()
        text = text.replace(f"{LINE_END_HYPHEN}\n", "").replace(LINE_END_HYPHEN, "-")
        if page.is_scan:
            scans.append(Scan(page.number, length))
            text = f"(Page {page.number} is a scanned image, whose text can't be read.)\n{text}".strip()
        if text:
            texts.append(text.encode(errors="replace").decode())
            check_length(length := length + len(text) + 2)
    if not texts:
        raise TabwrightError("unreadable", phrase("pdf_has_no_text"))
    return DocumentText("\n\n".join(texts), "application/pdf", scans, _warnings(pages, _tables(pages)))


def read_sheet(data: bytes, name: str | None) -> Sheet:
    """Each table counts as a sheet. Without a name, it is the largest."""
    pages = _pages(data)
    tables: dict[str, list[Cells]] = {}
    last: list[Cells] = []
    for part in _tables(pages):
        # Where a table's columns are set anew on each page, its header still shows that it goes on.
        is_next_page = last and part.pages[0] == last[-1].pages[-1] + 1
        if is_next_page and part.rows[0] == last[0].rows[0]:
            last.append(part)
        else:
            last = tables[f"Table {len(tables) + 1}"] = [part]
    scans = listed([page.number for page in pages if page.is_scan])
    if not tables:
        said = phrase("pdf_scans_not_read", pages=scans) if scans else phrase("document_has_no_table")
        raise TabwrightError("not_found", said)
    rows = {
        key: [row for at, part in enumerate(parts) for row in part.rows[bool(at) + bool(at and part.merged) :]]
        for key, parts in tables.items()
    }
    chosen = sheet_named(name, list(tables)) if name else max(rows, key=lambda key: sum(map(len, rows[key])))
    check_cells(sum(map(len, rows[chosen])))
    own = {number for part in tables[chosen] for number in part.pages}
    warnings = _warnings([page for page in pages if page.number in own or page.is_plain], tables[chosen])
    warnings += [phrase("pdf_scans_not_read", pages=scans)] if scans else []
    others = [] if name else [key for key in tables if key != chosen]
    return Sheet(rows[chosen], chosen, list(tables), others, warnings, merged=tables[chosen][0].merged)


def _pages(data: bytes) -> list[_Page]:
    pages, layout, deadline = [], Layout(), time.monotonic() + LAYOUT_SECS
    laid_out, is_right_to_left = [], False
    with _opened(data) as document:
        for number, page in enumerate(document, 1):
            plain = page.get_textpage().get_text_range().replace("\r\n", "\n").replace("\ufffe", "").strip()
            pages.append(own := _Page(number, is_scan=_is_scan(page, plain), is_plain=time.monotonic() > deadline))
            if own.is_plain:
                own.blocks.append(plain)
            else:
                marks = marks_of(page)
                found = page_of(marks, number, was_right_to_left=is_right_to_left)
                laid_out.append((own, layout.blocks(found)))
                own.blocks += filter(None, [marks.slanted.strip()])
                own.is_doubted = marks.has_unknown_letters or number in layout.doubted
                is_right_to_left = found.is_right_to_left
            own.blocks += dict.fromkeys(_entries(page, document.formenv))
            page.close()
    for own, blocks in laid_out:  # only now has each table all of its pages
        own.blocks[:0] = [Cells(block) if isinstance(block, Grid) else block for block in blocks]
    return pages


def _tables(pages: list[_Page]) -> list[Cells]:
    return [block for page in pages for block in page.blocks if isinstance(block, Cells) and len(block.rows) > 1]


def _lines(block: Band | Cells | str) -> list[str]:
    if not isinstance(block, Cells):
        return [block] if isinstance(block, str) else block.lines
    rows = block.rows
    if len(rows) == 1:  # texts side by side, such as two addresses
        return rows[0]
    if block.merged and (header := header_of(rows, block.merged)).first_row == 0:
        rows = [header.names, *rows[header.last_row + 1 :]]
    return ["", *markdown_table(rows), ""]


def _warnings(pages: list[_Page], parts: list[Cells]) -> list[Phrase]:
    warnings = []
    if doubted := {page.number for page in pages if page.is_doubted}.union(*(part.doubted for part in parts)):
        warnings.append(phrase("pdf_pages_in_doubt", pages=listed(sorted(doubted))))
    if plain := [page.number for page in pages if page.is_plain]:
        warnings.append(phrase("pdf_pages_plain", page=plain[0]))
    return warnings


def render(data: bytes, numbers: list[int]) -> list[bytes]:
    pictures = []
    with _opened(data) as document:
        for number in numbers:
            page = document[number - 1]
            picture = page.render(scale=PICTURE_PIXELS / max(page.get_size())).to_pil()
            picture.convert("RGB").save(jpeg := io.BytesIO(), "jpeg", quality=80)
            pictures.append(jpeg.getvalue())
    return pictures


@contextmanager
def _opened(data: bytes) -> Iterator[Any]:
    try:
        document = pypdfium2.PdfDocument(data)
        document.init_forms()
        yield document
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code == raw.FPDF_ERR_PASSWORD
        raise TabwrightError("unreadable", phrase("pdf_locked") if is_locked else phrase("pdf_damaged")) from None


def _is_scan(page: Any, text: str) -> bool:
    if not text:
        return bool(raw.FPDFPage_CountObjects(page))
    if len(text) > MAX_STAMP_CHARS:
        return False
    boxes = [image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > MIN_SCAN_SHARE * page.get_width() * page.get_height())


def _entries(page: Any, form: Any) -> Iterator[str]:
    """What was filled in or typed onto a page, which is no part of its text."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        mark = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(mark)
        if kind == raw.FPDF_ANNOT_FREETEXT and (typed := _text(raw.FPDFAnnot_GetStringValue, mark, b"Contents")):
            yield f"Typed onto the page: {typed}"
        elif kind == raw.FPDF_ANNOT_WIDGET and form and raw.FPDFAnnot_GetFormFieldType(form, mark) not in NO_VALUE:
            label = _text(raw.FPDFAnnot_GetFormFieldAlternateName, form, mark)
            name = label or _text(raw.FPDFAnnot_GetFormFieldName, form, mark)
            yield f'Form field "{name}": {_value(form, mark) or "(empty)"}'
        raw.FPDFPage_CloseAnnot(mark)


def _value(form: Any, mark: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, mark)
    value = _text(raw.FPDFAnnot_GetFormFieldValue, form, mark)
    if kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        options = range(raw.FPDFAnnot_GetOptionCount(form, mark))
        chosen = [at for at in options if raw.FPDFAnnot_IsOptionSelected(form, mark, at)]
        return ", ".join(_text(raw.FPDFAnnot_GetOptionLabel, form, mark, at) for at in chosen) or value
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        # PDFium says Off for a value that has no appearance of its name, as LibreOffice writes them.
        value = _text(raw.FPDFAnnot_GetStringValue, mark, b"V") or value
        return {"Off": "not checked", "": "not checked", "Yes": "checked", "On": "checked"}.get(value, value)
    return value


def _text(getter: Any, *arguments: Any) -> str:
    """PDFium first tells the size of a string, and then fills a buffer with it."""
    buffer = ctypes.create_string_buffer(size := getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split())
