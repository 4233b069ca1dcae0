"""What an engine's module is given, and what it gives."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import lxml.html
import msgspec

from tabwright.bridge.protocol.web import Answer, SearchResult
from tabwright.errors import TabwrightError
from tabwright.store.settings import SearchSettings

Send = Callable[[str, dict[str, str], bytes | None], Awaitable[Answer]]
"""Takes a URL, headers and, for a POST, a body."""
Page = lxml.html.HtmlElement


class Blocked(TabwrightError):
    """The engine took us for a robot, which it may not do to a browser."""

    def __init__(self, sign: str) -> None:
        super().__init__("blocked", sign)


@dataclass(frozen=True)
class Request:
    query: str
    count: int
    settings: SearchSettings
    base_url: str | None
    key: Callable[[], Awaitable[str | None]]
    send: Send
    # None without a browser.
    send_in_browser: Callable[[], Awaitable[Send | None]]

    def url(self, default_base: str, path: str, **query: object) -> str:
        return (self.base_url or default_base).strip().rstrip("/") + path + (f"?{urlencode(query)}" if query else "")

    async def required_key(self, engine: str) -> str:
        if key := await self.key():
            return key
        raise TabwrightError("needs_key", f"it needs an API key (`tabwright secret set search.{engine}`)")

    async def scrape(
        self, url: str, form: dict[str, str] | None, parse: Callable[[Page, Answer], list[SearchResult]]
    ) -> list[SearchResult]:
        """A results page. If it turns the host away, it is asked once more through the browser."""

        async def through(send: Send) -> list[SearchResult]:
            headers = {"Content-Type": "application/x-www-form-urlencoded"} if form else {}
            answer = await send(url, headers, urlencode(form).encode() if form else None)
            if answer.status in (403, 429):
                raise Blocked(f"it refused the search as automated (HTTP {answer.status})")
            if answer.status >= 400:
                raise TabwrightError("unavailable", f"it answered HTTP {answer.status}")
            return parse(as_page(answer.text), answer)

        try:
            return await through(self.send)
        except Blocked as blocked:
            if not (in_browser := await self.send_in_browser()):
                raise
            try:
                return await through(in_browser)
            except TabwrightError:
                raise blocked from None


Search = Callable[[Request], Awaitable[list[SearchResult]]]


def as_page(html: str) -> Page:
    return lxml.html.document_fromstring(f"<html>{html}</html>")


def text_of(parent: Page, selector: str) -> str:
    return next((" ".join(found.text_content().split()) for found in parent.cssselect(selector)), "")


def unrecognised() -> Blocked:
    return Blocked("it sent a page that holds no results, and doesn't say that there are none")


def api_json(answer: Answer, *, key_statuses: tuple[int, ...] = (401,), quota: tuple[int, ...] = (402, 429)) -> Any:
    """The body of an API's answer, or the cause of its failure."""
    try:
        body = msgspec.json.decode(answer.text, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        body = None
    if answer.status == 200 and body is not None:
        return body
    said = f"HTTP {answer.status}{_message(body)}"
    if answer.status in key_statuses:
        raise TabwrightError("needs_key", f"it rejected the API key ({said})")
    if answer.status in quota:
        raise TabwrightError("quota", f"its quota or rate limit is used up ({said})")
    raise TabwrightError("unavailable", f"it answered {said}" if answer.status != 200 else "its answer is not JSON")


def listed(items: Any, title: str, url: str, snippet: str) -> list[SearchResult]:
    """Results from an API's list, by the names of its fields."""
    return [
        SearchResult(str(item.get(title) or ""), str(item.get(url) or ""), str(item.get(snippet) or ""))
        for item in items or ()
    ]


def _message(body: Any) -> str:
    if isinstance(body, list) and body:
        return _message(body[0])
    if isinstance(body, dict):
        return next((_message(body[key]) for key in ("error", "errors", "detail", "message") if key in body), "")
    return f": {body[:200]}" if isinstance(body, str) else ""
