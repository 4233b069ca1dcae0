"""A download, as the text that a model reads."""

import asyncio
import re
from dataclasses import dataclass, field

import msgspec

from tabwright.errors import TabwrightError
from tabwright.web.body import MEGABYTE, as_text
from tabwright.web.download import Download
from tabwright.web.media import identify
from tabwright.web.pdf import pdf_text

MAX_TEXT = 20 * MEGABYTE
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')


@dataclass(frozen=True)
class Document:
    url: str
    content_type: str
    text: str
    title: str = ""
    links: list[str] = field(default_factory=list)
    needs_javascript: bool = False


async def read(download: Download, *, include_links: bool) -> Document:
    kind, media_type = identify(download.body, download.content_type)
    size = len(download.body)
    if kind == "binary":
        raise TabwrightError("unsupported_type", f"This is {media_type} of {size} bytes, which has no text to read.")
    if kind == "pdf":
        return Document(download.url, media_type, await pdf_text(download.body))
    if size > MAX_TEXT:
        raise TabwrightError(
            "too_large", f"This is {media_type} of {size:,} bytes, and at most {MAX_TEXT // MEGABYTE} MB are read."
        )

    def convert() -> Document:
        text = as_text(download.body, download.content_type)
        if kind != "html":
            return Document(download.url, media_type, _compact(text) if kind == "json" else text)
        from tabwright.web.extraction import extract

        page = extract(text, download.url, include_links=include_links)
        return Document(download.url, media_type, page.markdown, page.title, page.links, page.needs_javascript)

    return await asyncio.to_thread(convert)


def _compact(text: str) -> str:
    """Only strings are rewritten, so that every number keeps its digits."""

    def unescape(string: re.Match[str]) -> str:
        return msgspec.json.encode(msgspec.json.decode(string[0])).decode() if "\\" in string[0] else string[0]

    try:
        compact = msgspec.json.format(text, indent=-1)
        return _JSON_STRING.sub(unescape, compact) if "\\" in compact else compact
    except (msgspec.DecodeError, RecursionError):
        return text
