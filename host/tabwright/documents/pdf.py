"""PDF, through PDFium."""

import ctypes
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pypdfium2
from pypdfium2 import raw

from tabwright.documents.jobs import DocumentText, Scan, check_length
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase

MAX_STAMP_CHARS = 100  # a scanner may add a line of its own, such as a page number
MIN_SCAN_SHARE = 0.5  # of its page
PICTURE_PIXELS = 1600
NO_VALUE = (raw.FPDF_FORMFIELD_PUSHBUTTON, raw.FPDF_FORMFIELD_SIGNATURE)


def read(data: bytes) -> DocumentText:
    """The pages' text, with an empty line between two pages."""
    blocks: list[str] = []
    scans = []
    length = 0
    with _opened(data) as document:
        for number, page in enumerate(document, 1):
            # PDFium marks a hyphen at which it joined two lines.
            text = page.get_textpage().get_text_range().replace("\r\n", "\n").replace("\ufffe", "").strip()
            if _is_scan(page, text):
                scans.append(Scan(number, length))
                text = f"(Page {number} is a scanned image, whose text can't be read.)\n{text}".strip()
            if block := "\n".join([text, *dict.fromkeys(_entries(page, document.formenv))]).strip():
                blocks.append(block.encode(errors="replace").decode())
                check_length(length := length + len(block) + 2)
            page.close()
    if not blocks:
        raise TabwrightError("unreadable", phrase("pdf_has_no_text"))
    return DocumentText("\n\n".join(blocks), "application/pdf", scans)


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
        chosen = [one for one in options if raw.FPDFAnnot_IsOptionSelected(form, mark, one)]
        return ", ".join(_text(raw.FPDFAnnot_GetOptionLabel, form, mark, one) for one in chosen) or value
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
