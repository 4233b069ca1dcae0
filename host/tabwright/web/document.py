"""A download, as the text that a model reads."""

import asyncio
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import msgspec

from tabwright.documents.jobs import Scan
from tabwright.documents.reader import is_mail, read_document
from tabwright.documents.text import encoding_of, reported
from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase
from tabwright.web.body import MEGABYTE
from tabwright.web.download import Download
from tabwright.web.media import MAIL, identify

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
    encoding: str | None = None
    scans: list[Scan] = field(default_factory=list)
    warnings: list[Phrase] = field(default_factory=list)


async def read(
    download: Download, *, include_links: bool, encoding: str | None = None, is_private: bool = False
) -> Document:
    kind, media_type = identify(download.body, download.content_type)
    if is_mail(urlsplit(download.url).path) and kind == "text":
        kind, media_type = "document", MAIL
    size = len(download.body)
    no_text = TabwrightError("unsupported_type", phrase("response_has_no_text", type=media_type, size=size))
    if kind == "binary" and not encoding:
        raise no_text
    if kind == "document":
        try:
            found = await read_document(download.body, as_mail=media_type == MAIL)
        except TabwrightError as error:
            raise no_text if error.code == "unsupported_type" else error from None
        return Document(download.url, found.media_type, found.text, scans=found.scans, warnings=found.warnings)
    if size > MAX_TEXT:
        raise TabwrightError(
            "too_large", phrase("response_text_too_large", type=media_type, size=size, limit=MAX_TEXT // MEGABYTE)
        )

    def convert() -> Document:
        used, text = _decoded(download, encoding)
        if kind != "html":
            text = _compact(text) if kind == "json" else text
            return Document(download.url, media_type, text, encoding=reported(used))
        from tabwright.web.extraction import extract

        page = extract(text, download.url, include_links=include_links, is_private=is_private)
        return Document(
            download.url, media_type, page.markdown, page.title, page.links, page.needs_javascript, reported(used)
        )

    return await asyncio.to_thread(convert)


def _decoded(download: Download, encoding: str | None) -> tuple[str, str]:
    """The encoding, and the text."""
    from w3lib.encoding import html_to_unicode

    if not encoding:
        return html_to_unicode(download.content_type, download.body)
    return (used := encoding_of(download.body, encoding)), download.body.decode(used, "replace")


def _compact(text: str) -> str:
    """Only strings are rewritten, so that every number keeps its digits."""

    def unescape(string: re.Match[str]) -> str:
        return msgspec.json.encode(msgspec.json.decode(string[0])).decode() if "\\" in string[0] else string[0]

    try:
        compact = msgspec.json.format(text, indent=-1)
        return _JSON_STRING.sub(unescape, compact) if "\\" in compact else compact
    except (msgspec.DecodeError, RecursionError):
        return text
