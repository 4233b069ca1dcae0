"""Tabs. Field names follow the tools' results."""

from msgspec import Struct

from tabwright.bridge.protocol.base import BrowserCall


class Tab(Struct, rename="camel"):
    id: int
    url: str
    title: str
    active: bool
    window_id: int
    index: int
    audible: bool
    status: str


class ListTabs(BrowserCall[list[Tab]], tag="tabs.list"):
    """Every tab but Tabwright's own pages."""


class GetTab(BrowserCall[Tab], tag="tabs.get"):
    """With no id, the web tab that the user last looked at. Never one of Tabwright's own pages."""

    tab_id: int | None = None


class Opened(Struct):
    tab: Tab
    has_downloads: bool = False
    has_closed: bool = False  # a new tab whose address was a download
    wants_sign_in: bool = False  # the browser itself asks for a name and a password


class OpenTab(BrowserCall[Opened], tag="tabs.open"):
    url: str
    tab_id: int | None
    active: bool
    window_id: int | None
    wait_secs: float  # for the page to load; zero for no wait
    blocked: list[str]


class CloseTab(BrowserCall[None], tag="tabs.close"):
    tab_id: int


class ActivateTab(BrowserCall[Tab], tag="tabs.activate"):
    tab_id: int


class ReopenTab(BrowserCall[int], tag="tabs.reopen"):
    """Brings a closed tab back in its place, and gives its new id."""

    tab: Tab


class GroupTab(BrowserCall[None], tag="tabs.group"):
    """Puts it with the other tabs of that owner in its window."""

    tab_id: int
    owner: str
    title: str


class CloseUnused(BrowserCall[list[int]], tag="tabs.close_unused"):
    """Closes those that are still at these addresses, and in which the user has had no hand. Gives their ids."""

    urls: dict[int, str]
