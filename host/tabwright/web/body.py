"""A response's bytes and text, within a cap."""

import asyncio
import io

import httpx

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase

MEGABYTE = 1_000_000


async def read_body(response: httpx.Response, limit: int) -> bytes:
    """Neither what is downloaded nor what it unpacks to may pass `limit`."""
    announced = response.headers.get("content-length", "")
    if announced.isdecimal() and int(announced) > limit:
        raise TabwrightError(
            "too_large", phrase("response_announced_too_large", size=int(announced), limit=limit // MEGABYTE)
        )
    received = io.BytesIO()
    async for piece in response.aiter_raw():
        if received.tell() + len(piece) > limit:
            raise TabwrightError("too_large", phrase("response_too_large", limit=limit // MEGABYTE))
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
                raise TabwrightError("too_large", phrase("response_unpacks_too_large", limit=limit // MEGABYTE))
            unpacked.write(piece)
    except DecodeError:
        raise TabwrightError("unreadable", phrase("response_encoding_invalid", encoding=encoding[:40])) from None
    return unpacked.getvalue()
