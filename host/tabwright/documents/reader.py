"""The one reader of documents. It has a child process, which a hostile file can't use to hang or crash the host."""

import asyncio
import hashlib
import sys
from contextlib import suppress
from typing import TypeVar

import msgspec

from tabwright.documents.jobs import DocumentText, Job, Outcome, ReadSheet, ReadText, RenderPages, Sheet
from tabwright.errors import TabwrightError

MAX_BYTES = 100_000_000
MAX_SECS = 60
# PDF; a ZIP file, as Office's and OpenDocument's are; the older Office formats; RTF.
SIGNATURES = (b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")

T = TypeVar("T")

_last: dict[bytes, DocumentText] = {}  # so that reading on needs no second conversion


def may_be_document(data: bytes) -> bool:
    return data[:1024].lstrip().startswith(SIGNATURES)


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TabwrightError("too_large", f"A document or a table may hold at most {MAX_BYTES // 10**6} MB.")


async def read_document(data: bytes) -> DocumentText:
    """As Markdown. Raises `unsupported_type` for a file that is no document."""
    digest = hashlib.sha256(data).digest()
    document = _last.get(digest) or await _in_child(ReadText(data), DocumentText)
    _last.clear()
    _last[digest] = document
    return document


async def read_sheet(data: bytes, name: str | None) -> Sheet:
    return await _in_child(ReadSheet(data, name), Sheet)


async def render_pages(data: bytes, numbers: list[int]) -> list[bytes]:
    """Pages of a PDF, from 1, as JPEG."""
    return await _in_child(RenderPages(data, numbers), list[bytes])


async def _in_child(job: Job, kind: type[T]) -> T:
    """Cancelling it ends the work."""
    check_size(len(job.data))
    pipe = asyncio.subprocess.PIPE
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "tabwright.documents.worker"),
        stdin=pipe,
        stdout=pipe,
        stderr=asyncio.subprocess.DEVNULL,
    )
    try:
        output, _ = await asyncio.wait_for(child.communicate(msgspec.msgpack.encode(job)), MAX_SECS)
    except TimeoutError:
        raise TabwrightError("too_large", f"This document takes more than {MAX_SECS} s to read.") from None
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError):
                child.kill()
        status = await child.wait()
    if status:
        raise TabwrightError("unreadable", "This document is too complex, or too damaged, to read.")
    outcome = msgspec.msgpack.decode(output, type=Outcome)
    if outcome.code:
        raise TabwrightError(outcome.code, outcome.message)
    return msgspec.msgpack.decode(outcome.value, type=kind)
