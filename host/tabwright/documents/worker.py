"""The document reader's child process: one job from stdin, and its outcome to stdout."""

import gc
import importlib.util
import io
import os
import sys
import zipfile
from contextlib import suppress
from typing import Protocol

import msgspec

from tabwright.documents.jobs import (
    DocumentText,
    Job,
    Outcome,
    ReadAttachment,
    ReadMail,
    ReadSheet,
    RenderPages,
    Sheet,
    may_be_document,
)
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase

MAX_MEMORY = 1024**3
MAX_UNPACKED_BYTES = 500_000_000
MAX_PARTS = 20_000


def _do(job: Job) -> object:
    if isinstance(job, ReadMail | ReadAttachment):
        from tabwright.documents import mail

        return (
            mail.attachment(job.data, job.name) if isinstance(job, ReadAttachment) else mail.read(job.data, _attached)
        )
    if isinstance(job, RenderPages):
        from tabwright.documents import pdf

        return pdf.render(job.data, job.numbers)
    reader = _reader_of(job.data)
    return reader.read_sheet(job.data, job.name) if isinstance(job, ReadSheet) else reader.read(job.data)


class _Reader(Protocol):
    def read(self, data: bytes) -> DocumentText: ...

    def read_sheet(self, data: bytes, name: str | None) -> Sheet: ...


def _reader_of(data: bytes) -> _Reader:
    if b"%PDF-" in data[:1024] and not data.startswith(b"PK"):
        from tabwright.documents import pdf

        return pdf
    if "xl/workbook.xml" in _parts(data):
        from tabwright.documents import workbook

        return workbook
    if not importlib.util.find_spec("anydoc"):
        raise TabwrightError("unavailable", phrase("document_reader_absent"))
    from tabwright.documents import office

    return office


def _attached(data: bytes) -> DocumentText | None:
    return _reader_of(data).read(data) if may_be_document(data) else None


def _parts(data: bytes) -> list[str]:
    """Of a ZIP file. No part unpacks to more than the size that it declares."""
    if not data.startswith(b"PK"):
        return []
    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except zipfile.BadZipFile:
        raise TabwrightError("unreadable", phrase("document_damaged")) from None
    if len(parts) > MAX_PARTS or sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
        said = phrase("document_unpacks_too_far", megabytes=MAX_UNPACKED_BYTES // 10**6, parts=MAX_PARTS)
        raise TabwrightError("too_large", said)
    return [part.filename for part in parts]


def _main() -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit is in force
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    # The libraries would load it only because it is there, and its threads take a part of the memory for each core.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    gc.set_threshold(200_000)  # by default, it walks a large table's rows again and again
    try:
        job = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Job)
        value = _do(job)
        outcome = Outcome(msgspec.Raw(msgspec.msgpack.encode(value)))
    except TabwrightError as error:
        outcome = Outcome(code=error.code, said=error.phrase)
    except MemoryError:
        outcome = Outcome(code="too_large", said=phrase("document_needs_memory"))
    sys.stdout.buffer.write(msgspec.msgpack.encode(outcome))
    sys.stdout.buffer.flush()
    os._exit(0)  # without the time that it takes to free a million cells


if __name__ == "__main__":
    _main()
