"""The document reader's child process: one job from stdin, and its outcome to stdout."""

import importlib.util
import io
import sys
import zipfile
from contextlib import suppress

import msgspec

from tabwright.documents.jobs import Job, Outcome, ReadSheet, RenderPages
from tabwright.errors import TabwrightError

MAX_MEMORY = 1024**3
MAX_UNPACKED_BYTES = 500_000_000
MAX_PARTS = 20_000


def _do(job: Job) -> object:
    if b"%PDF-" in job.data[:1024] and not job.data.startswith(b"PK"):
        from tabwright.documents import pdf

        if isinstance(job, ReadSheet):
            raise TabwrightError("unsupported_type", "A PDF has no cells to read. opfs_read gives its text.")
        return pdf.render(job.data, job.numbers) if isinstance(job, RenderPages) else pdf.read(job.data)
    if "xl/workbook.xml" in _parts(job.data):
        from tabwright.documents import workbook

        return workbook.read_sheet(job.data, job.name) if isinstance(job, ReadSheet) else workbook.read(job.data)
    if not importlib.util.find_spec("anydoc"):
        raise TabwrightError("unavailable", "On Windows on Arm, the only documents that can be read are PDF and XLSX.")
    from tabwright.documents import office

    return office.read_sheet(job.data, job.name) if isinstance(job, ReadSheet) else office.read(job.data)


def _parts(data: bytes) -> list[str]:
    """Of a ZIP file. No part unpacks to more than the size that it declares."""
    if not data.startswith(b"PK"):
        return []
    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except zipfile.BadZipFile:
        raise TabwrightError("unreadable", "This file is damaged, or was cut short.") from None
    if len(parts) > MAX_PARTS or sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
        limit = f"{MAX_UNPACKED_BYTES // 10**6} MB or {MAX_PARTS:,} parts"
        raise TabwrightError("too_large", f"This file unpacks to more than the limit of {limit}.")
    return [part.filename for part in parts]


def _main() -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit is in force
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    # The libraries would load it only because it is there, and its threads take a part of the memory for each core.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    try:
        job = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Job)
        outcome = Outcome(msgspec.Raw(msgspec.msgpack.encode(_do(job))))
    except TabwrightError as error:
        outcome = Outcome(code=error.code, message=error.message)
    except MemoryError:
        outcome = Outcome(code="too_large", message="This document needs more than 1 GiB of memory to read.")
    sys.stdout.buffer.write(msgspec.msgpack.encode(outcome))


if __name__ == "__main__":
    _main()
