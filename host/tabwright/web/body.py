"""A response's bytes and text, within a cap."""

import asyncio
import io

import httpx

from tabwright.errors import TabwrightError

MEGABYTE = 1_000_000


async def read_body(response: httpx.Response, limit: int) -> bytes:
    """Neither what is downloaded nor what it unpacks to may pass `limit`."""
    announced = response.headers.get("content-length", "")
    if announced.isdecimal() and int(announced) > limit:
        raise _too_large(f"The response has {int(announced):,} bytes, which is", limit)
    received = io.BytesIO()
    async for piece in response.aiter_raw():
        if received.tell() + len(piece) > limit:
            raise _too_large("The response is", limit)
        received.write(piece)
    if encoding := response.headers.get("content-encoding"):
        return await asyncio.to_thread(_unpack, received, encoding, limit)
    return received.getvalue()


def as_text(body: bytes, content_type: str | None) -> str:
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(content_type, body)[1]


def _unpack(packed: io.BytesIO, encoding: str, limit: int) -> bytes:
    # httpx unpacks each piece whole, and a few hundred bytes of Brotli can hold a gigabyte. urllib3 stops at a size.
    from urllib3 import HTTPResponse
    from urllib3.exceptions import DecodeError

    packed.seek(0)
    unpacked = io.BytesIO()
    try:
        for piece in HTTPResponse(packed, {"content-encoding": encoding}, preload_content=False).stream(MEGABYTE):
            if unpacked.tell() + len(piece) > limit:
                raise _too_large("Decompressed, the response is", limit)
            unpacked.write(piece)
    except DecodeError:
        raise TabwrightError("unreadable", f"The response is not valid {encoding[:40]}, as it claims to be.") from None
    return unpacked.getvalue()


def _too_large(subject: str, limit: int) -> TabwrightError:
    return TabwrightError("too_large", f"{subject} more than the limit of {limit // MEGABYTE} MB.")
