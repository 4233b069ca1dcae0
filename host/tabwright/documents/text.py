"""Bytes as text."""

import codecs

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase

MAX_EXAMINED_BYTES = 50_000_000


def _detect(data: bytes) -> str:
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(data, encoding_era=era, max_bytes=MAX_EXAMINED_BYTES, compat_names=False)["encoding"]
    return found or "utf-8"


def encoding_of(data: bytes, given: str | None = None) -> str:
    """The codec to read `data` with: the one that a caller named, or else the likeliest."""
    try:
        name = codecs.lookup(given or _detect(data)).name
        b"a".decode(name, "replace")  # some codecs, such as hex, give no text
    except (LookupError, ValueError):
        raise TabwrightError("invalid_arguments", phrase("encoding_unknown", name=(given or "")[:50])) from None
    return "utf-8-sig" if name in ("ascii", "utf-8") else name


def reported(encoding: str) -> str | None:
    """What a result says of a codec. UTF-8 goes without saying."""
    name = codecs.lookup(encoding).name
    return None if name in ("ascii", "utf-8", "utf-8-sig") else name.replace("cp125", "windows-125")
