"""Which proxy a connection goes through."""

from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase

SCHEMES = ("http", "https", "socks5", "socks5h")


def proxy_for(url: str) -> str | None:
    """By the variables or, without them, the settings of Windows or macOS. This machine is never reached by proxy."""
    target, proxies = urlsplit(url), getproxies()
    proxy, host = proxies.get(target.scheme) or proxies.get("all"), target.hostname or ""
    if not proxy or is_loopback(host) or _is_in_range(host, proxies.get("no", "")):
        return None
    if proxy_bypass(target.netloc.rpartition("@")[2]):
        return None
    scheme, _, address = proxy.strip().rpartition("://")
    scheme = {"": "http", "socks": "socks5"}.get(scheme.lower(), scheme.lower())  # GNOME writes socks://
    with suppress(ValueError):
        parts = urlsplit(f"{scheme}://{address}")
        if scheme in SCHEMES and parts.hostname and parts.port != 0:
            return parts.geturl()
    raise TabwrightError("invalid_config", phrase("proxy_address_invalid"))


def without_password(proxy: str) -> str:
    scheme, mark, rest = proxy.rpartition("://")
    return scheme + mark + rest.rpartition("@")[2]


def is_loopback(host: str | None) -> bool:
    try:
        address = ip_address(host or "")
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def _is_in_range(host: str, no_proxy: str) -> bool:
    """Python itself reads only names in NO_PROXY, and no range such as 192.168.0.0/16."""
    for entry in no_proxy.split(","):
        with suppress(ValueError):
            if ip_address(host) in ip_network(entry.strip(), strict=False):
                return True
    return False
