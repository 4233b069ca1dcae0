"""Tables: in a page, in the chat, and in a file's preview."""

from msgspec import Struct

from tabwright.bridge.protocol.base import BrowserCall, HostCall
from tabwright.bridge.protocol.pages import Checked
from tabwright.phrases import Phrase


class LinkedCell(Struct):
    text: str
    links: list[str] = []


class Pager(Struct):
    """The control that turns a table's pages."""

    selector: str
    name: str
    is_enabled: bool


class PageTable(Struct):
    columns: list[str]
    keys: list[str]  # for cards, what tells parts of one name apart
    rows: list[list[str]]
    links: list[list[str]]  # in the shape of `rows`, if they were asked for
    footer: list[str]  # each of its rows as a line
    position: int  # among the page's tables, if none was named
    others: list[str]  # the selectors of those
    list_path: str  # a selector for the list of cards that was found, which holds on later pages; else empty
    total: int | None  # of rows, where the page says so
    gap: str  # why rows or columns may be missing from this page; empty if none are
    pager: Pager | None  # the one that was named, or else one that was seen
    possible_pagers: list[Pager]  # where none was seen: controls below it that may do anything
    has_earlier_pages: bool
    has_later_pages: bool  # by its caption or its page numbers
    language: str  # as the page declares it; else empty


class ReadTable(BrowserCall[PageTable], tag="page.table"):
    """Scrolls through a virtual or endless one. On a later page, an annotation has ended, and a name stands in."""

    page: Checked
    selector: str | None
    position: int | None
    list_path: str
    next: str | None
    next_name: str | None
    include_links: bool


class MakeTableFile(HostCall[bytes], tag="tables.file"):
    """The name's ending gives the format. The first row is the header."""

    name: str
    rows: list[list[LinkedCell]]


class Preview(Struct):
    """The start of a file, as a table or as text. It has neither where the file has nothing to read."""

    text: str | None = None
    columns: list[str] = []
    rows: list[list[str]] = []
    row_count: int = 0
    encoding: str | None = None
    sheet: str = ""
    sheets: list[str] = []  # if there are several
    notes: list[Phrase] = []


class PreviewFile(HostCall[Preview], tag="files.preview"):
    path: str
    sheet: str | None = None
