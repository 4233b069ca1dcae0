"""Word, PowerPoint, OpenDocument, RTF, EPUB and the older Excel formats, through anydoc."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import anydoc

from tabwright.documents import open_sheets, word
from tabwright.documents.jobs import DocumentText, Sheet, check_cells, check_length, sheet_named
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase, verbatim

MEDIA_TYPES = {
    "doc": "application/msword",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "epub": "application/epub+zip",
    "odp": "application/vnd.oasis.opendocument.presentation",
    "ods": "application/vnd.oasis.opendocument.spreadsheet",
    "odt": "application/vnd.oasis.opendocument.text",
    "ppt": "application/vnd.ms-powerpoint",
    "pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    "rtf": "application/rtf",
    "xlsx": "application/vnd.ms-excel",  # anydoc's name for every Excel format
}
MANIFEST = "META-INF/manifest.xml"
LOCKED_MARK = "EncryptedPackage".encode("utf-16-le")


def read(data: bytes) -> DocumentText:
    with _explained(data):
        # Without `ocr`, anydoc sends nothing anywhere.
        text = word.with_plain_boxes(anydoc.to_markdown_bytes(_prepared(data, has_comments=True)).strip())
    check_length(len(text))
    if not text:
        raise TabwrightError("unreadable", phrase("document_has_no_text"))
    return DocumentText(text, MEDIA_TYPES.get(anydoc.format_from_bytes(data) or "", "application/octet-stream"))


def read_sheet(data: bytes, name: str | None) -> Sheet:
    """Each table counts as a sheet, under the heading before it."""
    if (kind := anydoc.format_from_bytes(data)) == "ods" and not _is_locked(data):
        return open_sheets.read_sheet(data, name)
    with _explained(data):
        blocks = anydoc.to_document(_prepared(data, has_comments=False)).blocks
    tables: dict[str, anydoc.Table] = {}
    heading = ""
    for block in blocks:
        if block.kind == "heading":
            heading = _words(block.content or ())
        elif block.table:
            tables[heading if heading and heading not in tables else f"Table {len(tables) + 1}"] = block.table
    if not tables:
        raise TabwrightError("not_found", phrase("document_has_no_table"))
    chosen = sheet_named(name or "1", list(tables))
    grid = tables[chosen].grid
    check_cells(sum(map(len, grid)))
    rows = [[word.with_plain_boxes(_text(slot.cell.blocks)) if slot.cell else "" for slot in row] for row in grid]
    is_partial = kind == "xlsx" and _stored_cells(data) > sum(map(_shown_cells, tables.values()))
    warnings = [phrase("hidden_cells_left_out")] if is_partial else []
    return Sheet(rows, chosen, list(tables), [] if name else list(tables)[1:], warnings)


def _is_locked(data: bytes) -> bool:
    package = zipfile.ZipFile(io.BytesIO(data))
    return MANIFEST in package.namelist() and b"encryption-data" in package.read(MANIFEST)


def _shown_cells(table: anydoc.Table) -> int:
    return sum(bool(slot.cell and _text(slot.cell.blocks)) for row in table.grid for slot in row)


def _stored_cells(data: bytes) -> int:
    """Of an older Excel file, whose hidden parts anydoc passes over."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        rows = (row for name in book.sheet_names for row in book.get_sheet_by_name(name).to_python())
        return sum(bool(str(cell).strip()) for row in rows for cell in row)
    except CalamineError:
        return 0


def _prepared(data: bytes, *, has_comments: bool) -> bytes:
    is_word = data.startswith(b"PK") and word.BODY in zipfile.ZipFile(io.BytesIO(data)).namelist()
    return word.with_marks_as_text(data, has_comments=has_comments) if is_word else data


@contextmanager
def _explained(data: bytes) -> Iterator[None]:
    try:
        yield
    except anydoc.ResourceLimitError as error:
        raise TabwrightError("too_large", phrase("document_past_limit", cause=verbatim(str(error)))) from None
    except anydoc.ConvertError as error:
        if isinstance(error, anydoc.EncryptedError) or LOCKED_MARK in data:
            raise TabwrightError("unreadable", phrase("document_locked")) from None
        if isinstance(error, anydoc.UnsupportedError):
            raise TabwrightError("unsupported_type", phrase("document_unknown_kind")) from None
        raise TabwrightError("unreadable", phrase("document_damaged")) from None


def _text(blocks: Sequence[anydoc.Block]) -> str:
    lines = []
    for block in blocks:
        lines.append(block.text or _words(block.content or ()) or _text(block.blocks or ()))
        if block.list:
            lines += [_text(item.blocks) for item in block.list.items]
    return re.sub(r"\n+", "\n", "\n".join(lines)).strip()


def _words(inlines: Sequence[anydoc.Inline]) -> str:
    return "".join("\n" if part.kind == "line_break" else part.text or _words(part.content or ()) for part in inlines)
