"""Web addresses, read as a browser reads them, so that the address that was checked is the one that is used."""

import re
from typing import TYPE_CHECKING

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase

if TYPE_CHECKING:
    from ada_url import URL

MAX_URL_LENGTH = 16_384
_BARE_HOST = re.compile(r"(?:[\w-]+\.)+[^\W\d_]{2,}(?::\d+)?(?:[/?#]|$)")


def parse(text: str, base: str | None = None) -> "URL":
    """An http or https URL. Anything else is `invalid_arguments`."""
    from ada_url import URL

    if len(text) > MAX_URL_LENGTH:
        raise TabwrightError("invalid_arguments", phrase("url_too_long", limit=MAX_URL_LENGTH))
    try:
        url = URL(text, base)
    except ValueError:
        raise TabwrightError("invalid_arguments", phrase("not_a_url", text=repr(text[:200]))) from None
    if url.protocol not in ("http:", "https:"):
        raise TabwrightError("invalid_arguments", phrase("url_not_http", text=repr(text[:200])))
    return url


def typed(text: str) -> str:
    """The URL that someone means, who may leave out `https://`."""
    text = text.strip()
    return parse(f"https://{text}" if _BARE_HOST.match(text) else text).href


def resolved(link: str, base: str | None = None) -> str | None:
    """Where a link leads, or None if that is not on the web."""
    try:
        return parse(link, base).href
    except TabwrightError:
        return None
