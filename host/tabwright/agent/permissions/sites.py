"""Addresses as a browser reads them: which site a URL belongs to, and which patterns it matches."""

import ipaddress
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any
from urllib.parse import unquote

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.store.site_lists import not_a_site, read_site

LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".home.arpa")
RESERVED_ENDINGS = ("example", "test")
# Top-level domains that are far more often a file's type. Such a site is named by its URL, or with `www.`.
FILE_ENDINGS = ("zip", "mov", "md", "py", "sh", "rs", "ps", "pm", "so", "tf", "java", "map", "pub", "cab", "inc", "run")
NAT64 = ipaddress.ip_network("64:ff9b::/96")
MAX_EMBEDDING = 3
_URL_IN_TEXT = re.compile(r"https?://[^\s<>\"`\u3000-\u303f\uff00-\uff65]+", re.IGNORECASE)
_HOST_IN_TEXT = re.compile(
    r"(?<![\w@./-])(?:(?:[a-z0-9-]{1,63}\.){1,10}[a-z]{2,24}|localhost|\d{1,3}(?:\.\d{1,3}){3})(?![\w@-])"
    r"(?::\d+)?(?:/[^\s<>\"`\u3000-\u303f\uff00-\uff65]*)?",
    re.IGNORECASE | re.ASCII,
)
_HOST_IN_URL = re.compile(r"(?:https?:[/\\]*|(?<==)[/\\]{2,})([^/\\?#&\s]+)", re.IGNORECASE)


@dataclass(frozen=True)
class Place:
    url: str  # normalised
    host: str  # empty for anything but http and https
    port: int
    origin: str
    site: str
    is_local: bool


@lru_cache(maxsize=256)
def place(url: str) -> Place:
    """A URL that is not on the web, such as a file's, is a site of its own."""
    import ada_url

    try:
        parsed = ada_url.URL(url)
    except ValueError:
        return Place(url, "", 0, url, url[:200], is_local=False)
    if parsed.protocol == "blob:" and parsed.origin.startswith("http"):
        return place(parsed.origin)
    if parsed.protocol not in ("http:", "https:"):
        name = "data:" if parsed.protocol == "data:" else re.split("[?#]", parsed.href)[0]
        return Place(parsed.href, "", 0, name, name, is_local=False)
    host = parsed.hostname.rstrip(".")
    if address := _address(host):
        host = str(address) if address.version == 4 else f"[{address}]"
    origin = f"{parsed.protocol}//{host}" + (f":{parsed.port}" if parsed.port else "")
    port = int(parsed.port or (443 if parsed.protocol == "https:" else 80))
    is_local = is_local_address(host) if address else "." not in host or host.endswith(LOCAL_SUFFIXES)
    site = origin if is_local else host if address else _suffixes().privatesuffix(host) or host
    return Place(parsed.href, host, port, origin, site, is_local)


def is_local_address(text: str) -> bool:
    address = _address(text)
    return address is None or not address.is_global or address.is_multicast


def named_in(text: str) -> list[Place]:
    """What the user typed. Quoted lines are someone else's words, and an e-mail address names no site."""
    text = "\n".join(line for line in text.splitlines() if not line.lstrip().startswith(">"))
    urls = _URL_IN_TEXT.findall(text)
    for bare in _HOST_IN_TEXT.findall(_URL_IN_TEXT.sub(" ", text)):
        if not _is_file_name(bare):
            urls += [f"https://{bare}", f"http://{bare}"]
    spellings = (spelling for url in urls for spelling in (url, url.rstrip(".,;:!?'*،؟"), url.rstrip(".,;:!?'*،؟)]")))
    return [found for url in dict.fromkeys(spellings) if (found := place(url)).host]


def _is_file_name(bare: str) -> bool:
    """Whether a word such as `customers.csv` or `setup.py` is no host. One with a port, a path or `www.` is."""
    host = place(f"http://{bare}")
    if host.is_local or _address(host.host) or re.search(r"^www\.|[:/]", bare, re.IGNORECASE):
        return False
    ending = host.host.rpartition(".")[2]
    is_domain = ending in RESERVED_ENDINGS or _suffixes().publicsuffix(ending, accept_unknown=False)
    return not is_domain or ending in FILE_ENDINGS


def embedded_in(outer: Place) -> list[Place]:
    """The addresses inside a URL, to which an open redirect would pass on the rest."""
    text = outer.url.split("/", 3)[-1]
    hosts = _HOST_IN_URL.findall(text)
    for _ in range(MAX_EMBEDDING):
        hosts += _HOST_IN_URL.findall(text := unquote(text))
    return [found for host in dict.fromkeys(hosts) if (found := place(f"http://{host}")).host]


@dataclass(frozen=True)
class Pattern:
    """An entry of `allow_sites` or `block_sites`."""

    where: Place | None  # None for `*`
    is_origin: bool
    has_port: bool

    def allows(self, target: Place) -> bool:
        if self.where is None:
            return bool(target.host) and not target.is_local
        if self.is_origin:
            return target.origin == self.where.origin
        return _is_within(target.host, self.where.host) and (not self.has_port or target.port == self.where.port)

    def blocks(self, target: Place) -> bool:
        """Wider than `allows`: every scheme, subdomain and name for this machine, and a public host's every port."""
        if self.where is None:
            return self.allows(target)
        same = _is_within(target.host, self.where.host.removeprefix("www."))
        same = same or (_is_this_machine(target.host) and _is_this_machine(self.where.host))
        return same and (not self._blocks_one_port or target.port == self.where.port)

    @property
    def blocked_host(self) -> str:
        if self.where is None:
            return "*"
        return self.where.host.removeprefix("www.") + (f":{self.where.port}" if self._blocks_one_port else "")

    @property
    def _blocks_one_port(self) -> bool:
        return self.where is not None and self.where.is_local and self.has_port


@lru_cache(maxsize=4096)
def pattern(text: str, key: str) -> Pattern:
    if (text := text.strip()) == "*":
        return Pattern(None, is_origin=False, has_port=False)
    if not (entry := read_site(text)):
        raise TabwrightError(
            "invalid_config", phrase("mend_setting", key=f"permissions.{key}", mistake=not_a_site(text))
        )
    return Pattern(place(entry.url), is_origin=bool(entry.scheme) and not entry.is_wild, has_port=entry.has_port)


def _is_within(host: str, domain: str) -> bool:
    return host == domain or host.endswith(f".{domain}")


def _is_this_machine(host: str) -> bool:
    address = _address(host)
    return address.is_loopback or address.is_unspecified if address else _is_within(host, "localhost")


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """An IPv4 address inside an IPv6 one counts as itself."""
    try:
        address = ipaddress.ip_address(text.strip("[]"))
    except ValueError:
        return None
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(address.packed[12:]) if address in NAT64 else None
        return address.ipv4_mapped or address.sixtofour or translated or address
    return address


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
