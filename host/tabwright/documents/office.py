"""Word, PowerPoint, OpenDocument, RTF, EPUB and the older Excel formats, through anydoc."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import anydoc

from tabwright.documents.jobs import DocumentText, Sheet, check_cells, check_length, sheet_named
from tabwright.errors import TabwrightError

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
LOCKED_MARK = "EncryptedPackage".encode("utf-16-le")


def read(data: bytes) -> DocumentText:
    with _explained(data):
        # Without `ocr`, anydoc sends nothing anywhere.
        text = anydoc.to_markdown_bytes(data).strip()
    check_length(len(text))
    if not text:
        raise TabwrightError("unreadable", "This document holds no text.")
    return DocumentText(text, MEDIA_TYPES.get(anydoc.format_from_bytes(data) or "", "application/octet-stream"))


def read_sheet(data: bytes, name: str | None) -> Sheet:
    """Each table counts as a sheet, under the heading before it."""
    with _explained(data):
        blocks = anydoc.to_document(data).blocks
    tables: dict[str, anydoc.Table] = {}
    heading = ""
    for block in blocks:
        if block.kind == "heading":
            heading = _words(block.content or ())
        elif block.table:
            tables[heading if heading and heading not in tables else f"Table {len(tables) + 1}"] = block.table
    if not tables:
        raise TabwrightError("not_found", "This document holds no table.")
    name = sheet_named(name or "1", list(tables))
    grid = tables[name].grid
    check_cells(sum(map(len, grid)))
    rows = [[_text(slot.cell.blocks) if slot.cell else "" for slot in row] for row in grid]
    return Sheet(name, rows, list(tables))


@contextmanager
def _explained(data: bytes) -> Iterator[None]:
    try:
        yield
    except anydoc.ResourceLimitError as error:
        raise TabwrightError("too_large", f"This document is past a limit of its reader: {error}.") from None
    except anydoc.ConvertError as error:
        if isinstance(error, anydoc.EncryptedError) or LOCKED_MARK in data:
            raise TabwrightError("unreadable", "This document needs a password.") from None
        if isinstance(error, anydoc.UnsupportedError):
            raise TabwrightError("unsupported_type", "This file is no document, and has no text to read.") from None
        raise TabwrightError("unreadable", "This document is damaged, or was cut short.") from None


def _text(blocks: Sequence[anydoc.Block]) -> str:
    lines = []
    for block in blocks:
        lines.append(block.text or _words(block.content or ()) or _text(block.blocks or ()))
        if block.list:
            lines += [_text(item.blocks) for item in block.list.items]
    return re.sub(r"\n+", "\n", "\n".join(lines)).strip()


def _words(inlines: Sequence[anydoc.Inline]) -> str:
    return "".join("\n" if one.kind == "line_break" else one.text or _words(one.content or ()) for one in inlines)
