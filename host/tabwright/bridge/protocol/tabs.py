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
