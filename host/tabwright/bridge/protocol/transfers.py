"""Files that come through the browser: downloads, and fetches with a tab's login."""

from msgspec import Struct

from tabwright.bridge.protocol.base import BrowserCall
from tabwright.bridge.protocol.pages import Checked
from tabwright.bridge.protocol.workspace import Upload, WrittenFile
from tabwright.phrases import Phrase


class Response(Struct):
    status: int
    headers: dict[str, str]  # by their names in lower case
    location: str | None  # of a redirect
    body: bytes


class FetchWithLogin(BrowserCall[Response], tag="page.fetch"):
    """One GET with the tab's cookies, which stay in the browser. It follows no redirect."""

    page: Checked
    url: str
    max_bytes: int


class Arrived(Struct):
    """A download that a tool caused, all of whose bytes are on disk."""

    id: int
    url: str  # where it came from; for a data: URL, the page that made it
    file: str  # where it is, or would be if it were not held
    held_size: int | None  # if the browser holds it back, under another name
    began: float  # seconds since 1970


class Downloads(Struct):
    arrived: list[Arrived]
    notes: list[Phrase]  # of those that failed, or are unfinished
    is_under_way: bool


class TakeDownloads(BrowserCall[Downloads], tag="downloads.take"):
    """Those of this tab, and of tabs that have closed. It waits for the ones that began after `since`."""

    tab_id: int
    since: float  # seconds since 1970
    wait_secs: float


class KeepDownload(BrowserCall[WrittenFile], tag="downloads.keep"):
    """Stores it under a free name in `downloads/`, and then removes the browser's copy."""

    id: int
    upload: Upload
    author: str = ""
