"""Searching the web."""

from msgspec import Struct

from tabwright.bridge.protocol.base import BrowserCall, HostCall
from tabwright.store.settings import Engine


class SearchResult(Struct):
    title: str
    url: str
    snippet: str


class TrySearch(HostCall[list[SearchResult]], tag="search.test"):
    """On this one engine, with no fallback."""

    engine: Engine
    query: str


class Answer(Struct):
    status: int
    text: str
    location: str = ""  # where it redirected to


class FetchInBrowser(BrowserCall[Answer], tag="search.get"):
    """For an engine that turns plain HTTP clients away. No cookies go with it."""

    url: str
    blocked: list[str]


class LoadInTab(BrowserCall[Answer], tag="search.tab"):
    """Opens a results page in a background tab, gives its HTML once it shows `results` or rests, and closes it."""

    url: str
    results: str  # a CSS selector
    blocked: list[str]
