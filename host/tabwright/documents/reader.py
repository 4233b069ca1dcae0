"""The one reader of documents. It has a child process, which a hostile file can't use to hang or crash the host."""

import asyncio
import gc
import hashlib
import sys
from contextlib import suppress
from typing import TypeVar

import msgspec

from tabwright.documents.jobs import (
    Attachment,
    DocumentText,
    Job,
    Outcome,
    ReadAttachment,
    ReadMail,
    ReadSheet,
    ReadText,
    RenderPages,
    Sheet,
)
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase

MAX_BYTES = 100_000_000
MAX_SECS = 60

T = TypeVar("T")

_last: dict[bytes, DocumentText] = {}  # so that reading on needs no second conversion


def is_mail(name: str) -> bool:
    """By its name, since any text may begin as a message does."""
    return name.lower().endswith(".eml")


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TabwrightError("too_large", phrase("document_too_large", megabytes=MAX_BYTES // 10**6))


async def read_document(data: bytes, *, as_mail: bool = False) -> DocumentText:
    """As Markdown. Raises `unsupported_type` for a file that is no document."""
    digest = hashlib.sha256(data).digest()
    document = _last.get(digest) or await _in_child(ReadMail(data) if as_mail else ReadText(data), DocumentText)
    _last.clear()
    _last[digest] = document
    return document


async def read_sheet(data: bytes, name: str | None) -> Sheet:
    return await _in_child(ReadSheet(data, name), Sheet)


async def read_attachment(data: bytes, name: str | None) -> Attachment:
    return await _in_child(ReadAttachment(data, name), Attachment)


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
        raise TabwrightError("too_large", phrase("document_too_slow", seconds=MAX_SECS)) from None
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError):
                child.kill()
        status = await child.wait()
    if status:
        raise TabwrightError("unreadable", phrase("document_too_complex"))
    outcome = msgspec.msgpack.decode(output, type=Outcome)
    if outcome.code and outcome.said:
        raise TabwrightError(outcome.code, outcome.said)
    gc.disable()  # it would walk a large table's rows again and again, which takes as long as decoding them
    try:
        return msgspec.msgpack.decode(outcome.value, type=kind)
    finally:
        gc.enable()
