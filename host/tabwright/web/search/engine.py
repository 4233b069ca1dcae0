"""What an engine's module is given, and what it gives."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import lxml.html
import msgspec

from tabwright.bridge.link import BrowserLink
from tabwright.bridge.protocol.web import Answer, FetchInBrowser, LoadInTab, SearchResult
from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase
from tabwright.store.settings import SearchSettings

Send = Callable[[str, dict[str, str], bytes | None], Awaitable[Answer]]
"""Takes a URL, headers and, for a POST, a body."""
Page = lxml.html.HtmlElement
Parse = Callable[[Page, Answer], list[SearchResult]]


class Blocked(TabwrightError):
    """The engine took us for a robot, which it may not do to a browser."""

    def __init__(self, sign: Phrase) -> None:
        super().__init__("blocked", sign)


class Unchecked(Blocked):
    """Results in another language than the query's, which may be right. They serve if no other way gives any."""

    def __init__(self, found: list[SearchResult]) -> None:
        super().__init__(phrase("engine_results_foreign"))
        self.found = found


@dataclass(frozen=True)
class ResultsPage:
    url: str  # for a GET
    parse: Parse
    results: str  # a CSS selector, which a tab waits for
    # How the host itself asks, if not with a bare GET: a URL, headers and a form.
    post: tuple[str, dict[str, str], dict[str, str]] | None = None
    feigns_nothing: bool = False  # it tells scripts that there are no results


@dataclass(frozen=True)
class Request:
    query: str
    count: int
    settings: SearchSettings
    base_url: str | None
    key: Callable[[], Awaitable[str | None]]
    send: Send
    browser: BrowserLink | None  # if one is connected
    blocked_sites: list[str]
    in_tab: bool = False

    def url(self, default_base: str, path: str, **query: object) -> str:
        return (self.base_url or default_base).strip().rstrip("/") + path + (f"?{urlencode(query)}" if query else "")

    async def required_key(self, engine: str) -> str:
        if key := await self.key():
            return key
        raise TabwrightError("needs_key", phrase("engine_needs_key", engine=engine))

    async def scrape(self, page: ResultsPage) -> list[SearchResult]:
        """If the host is turned away or can't connect, the browser fetches it, with its own proxy and handshake."""
        if self.browser and self.in_tab:
            return _read(page, await self.browser.request(LoadInTab(page.url, page.results, self.blocked_sites)))
        try:
            found = _read(page, await self._from_host(page))
        except TabwrightError as error:
            if not self.browser or error.code == "denied":
                raise
            try:
                found = _read(page, await self.browser.request(FetchInBrowser(page.url, self.blocked_sites)))
            except Unchecked:
                raise
            except TabwrightError:
                raise error from None
        if not found and page.feigns_nothing:
            raise Blocked(phrase("engine_feigns_nothing"))
        return found

    async def _from_host(self, page: ResultsPage) -> Answer:
        if not page.post:
            return await self.send(page.url, {}, None)
        url, headers, form = page.post
        headers = headers | {"Content-Type": "application/x-www-form-urlencoded"}
        return await self.send(url, headers, urlencode(form).encode())


def _read(page: ResultsPage, answer: Answer) -> list[SearchResult]:
    if answer.status in (403, 429):
        raise Blocked(phrase("engine_refused_robot", status=answer.status))
    if answer.status >= 400:
        raise TabwrightError("unavailable", phrase("engine_answered", answer=f"HTTP {answer.status}"))
    return page.parse(as_page(answer.text), answer)


Search = Callable[[Request], Awaitable[list[SearchResult]]]


def as_page(html: str) -> Page:
    return lxml.html.document_fromstring(f"<html>{html}</html>")


def text_of(parent: Page, selector: str) -> str:
    return next((" ".join(found.text_content().split()) for found in parent.cssselect(selector)), "")


def unrecognised() -> Blocked:
    return Blocked(phrase("engine_page_unrecognised"))


def api_json(answer: Answer, *, key_statuses: tuple[int, ...] = (401,), quota: tuple[int, ...] = (402, 429)) -> Any:
    """The body of an API's answer, or the cause of its failure."""
    body = _body(answer)
    if answer.status == 200 and body is not None:
        return body
    said = refusal_in(answer)
    if answer.status in key_statuses:
        raise TabwrightError("needs_key", phrase("engine_key_rejected", answer=said))
    if answer.status in quota:
        raise TabwrightError("quota", phrase("engine_quota", answer=said))
    raise TabwrightError(
        "unavailable",
        phrase("engine_answered", answer=said) if answer.status != 200 else phrase("engine_answer_not_json"),
    )


def refusal_in(answer: Answer) -> str:
    """An API's status, and its own words."""
    return f"HTTP {answer.status}{_message(_body(answer))}"


def listed(items: Any, title: str, url: str, snippet: str) -> list[SearchResult]:
    """Results from an API's list, by the names of its fields."""
    return [
        SearchResult(str(item.get(title) or ""), str(item.get(url) or ""), str(item.get(snippet) or ""))
        for item in items or ()
    ]


def _body(answer: Answer) -> dict[str, Any] | None:
    try:
        return msgspec.json.decode(answer.text, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return None


def _message(body: Any) -> str:
    if isinstance(body, list) and body:
        return _message(body[0])
    if isinstance(body, dict):
        return next((_message(body[key]) for key in ("error", "errors", "detail", "message") if key in body), "")
    return f": {body[:300]}" if isinstance(body, str) else ""
