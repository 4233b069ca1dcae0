"""The kinds of message. A call's tag is its method name, and its type argument is the type of its reply."""

from functools import cache
from typing import Any, Generic, TypeVar, get_args

from msgspec import Struct

# Raised when a host and an extension of different releases can no longer work together.
PROTOCOL_VERSION = 7
HOST_NAME = "org.tabwright.host"

R = TypeVar("R")


class Call(Struct, Generic[R], tag_field="method"):
    pass


class BrowserCall(Call[R]):
    """The host asks, the extension answers."""


class HostCall(Call[R]):
    """One of the extension's own pages, or its background, asks and the host answers."""


class SocketCall(HostCall[R]):
    """A host call that the command line may make too, over the per-user socket."""


class Notification(Struct, tag_field="method"):
    """From the host to the extension and its open pages, with no reply."""


class Versions(Struct):
    protocol: int
    version: str


class Hello(HostCall[Versions], tag="hello"):
    """The first message. `browser` is one of the names that `--browser` takes."""

    protocol: int
    version: str
    browser: str


class Echo(SocketCall[str], tag="echo"):
    text: str


class BrowserEcho(BrowserCall[str], tag="browser.echo"):
    text: str


class ExtensionPlaced(Notification, tag="extension.placed"):
    """The extension's folder is up to date, and may have changed."""


class Focused(HostCall[None], tag="focused"):
    """The user turned to this browser, so the command line should use it."""


@cache
def reply_type(call: type[Call[Any]]) -> Any:
    return get_args(call.__orig_bases__[0])[0]  # type: ignore[attr-defined]
