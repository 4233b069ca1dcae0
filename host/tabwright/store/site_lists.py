"""The entries of `allow_sites` and `block_sites`, as people write them."""

import re
from dataclasses import dataclass

from tabwright.phrases import Phrase, phrase

SEPARATORS = ",;|،؛，；、"
QUOTES = "\"'“”‘’«»<>"
# Copied along with an address from right-to-left text.
INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
# A path may hold a comma itself, so there only one before the next URL or at the very end separates.
ENTRY = re.compile(
    rf"(?:\w+://)?[^\s/{SEPARATORS}]*(?:/(?:(?![{SEPARATORS}]+(?:\w+://|\s|$))\S)*)?",
)


@dataclass(frozen=True)
class SiteEntry:
    scheme: str  # empty unless one was written
    is_wild: bool  # it begins with `*.` or `.`
    authority: str  # host and port, as written
    path: str
    host: str  # as a browser reads it

    @property
    def url(self) -> str:
        return f"{self.scheme or 'http'}://{self.authority}"

    @property
    def has_port(self) -> bool:
        return bool(re.search(r":\d+$", self.authority))


def split_sites(lines: list[str]) -> list[str]:
    """One entry for each site, whatever set them apart."""
    entries = (entry.strip(QUOTES) for line in lines for entry in ENTRY.findall(INVISIBLE.sub("", line)))
    return list(dict.fromkeys(entry for entry in entries if entry))


def read_site(text: str) -> SiteEntry | None:
    """None for what would match nothing. `*`, which is no one site, is left to the caller."""
    import ada_url

    scheme, rest = text.split("://", 1) if "://" in text else ("", text)
    bare = rest.removeprefix("*.").removeprefix(".")
    authority = re.split(r"[/\\?#]", bare)[0]
    try:
        parsed = ada_url.URL(f"{scheme or 'http'}://{authority}")
    except ValueError:
        return None
    host = parsed.hostname.rstrip(".")
    if parsed.protocol not in ("http:", "https:") or not re.fullmatch(r"[\w.:\[\]-]+", host):
        return None
    return SiteEntry(scheme, bare != rest, authority, bare[len(authority) :], host)


def not_a_site(text: str) -> Phrase:
    return phrase("not_a_site", text=text[:80])


def first_mistake(entries: list[str]) -> Phrase | None:
    return next((not_a_site(text) for text in entries if text != "*" and not read_site(text)), None)
