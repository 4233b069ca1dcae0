"""A server's address as people type it."""

from urllib.parse import urlsplit

from tabwright.network.proxies import is_loopback
from tabwright.store.settings import Engine, SearchSettings


def with_scheme(typed: str) -> str:
    """A server on this machine, or on a port of its own, seldom has a certificate."""
    if "://" in (typed := typed.strip()):
        return typed
    try:
        bare = urlsplit(f"//{typed}")
        is_plain = bare.port not in (None, 443) or is_loopback(bare.hostname)
    except ValueError:  # whoever uses it says what is wrong
        is_plain = False
    return f"{'http' if is_plain else 'https'}://{typed}"


def engine_address(settings: SearchSettings, engine: Engine) -> str | None:
    """None stands for the engine's own."""
    typed = getattr(settings, engine).base_url
    return with_scheme(typed) if typed else None
