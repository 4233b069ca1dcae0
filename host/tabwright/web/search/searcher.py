"""Asks the engines in the user's order, and tidies what they give."""

import asyncio
import html
import importlib
import re
from collections.abc import Sequence
from urllib.parse import urldefrag

from tabwright.bridge.link import BrowserLink
from tabwright.bridge.protocol.web import Answer, FetchInBrowser, SearchResult
from tabwright.errors import TabwrightError
from tabwright.store.config import Config
from tabwright.store.secrets import Secrets
from tabwright.store.settings import Engine
from tabwright.web import urls
from tabwright.web.body import MEGABYTE, as_text, read_body
from tabwright.web.search.engine import Request, Search, Send
from tabwright.web.transport import Transport

ENGINE_SECS = 12
MAX_PAGE_BYTES = 10 * MEGABYTE
MAX_SNIPPET_CHARS = 500
MAX_REDIRECTS = 3
HIGHLIGHTING = re.compile(r"</?(?:b|strong|em|i|mark|span|font|br)\b[^<>]*>", re.IGNORECASE)


class Searcher:
    def __init__(self, config: Config, secrets: Secrets, browser: BrowserLink, transport: Transport) -> None:
        self._config, self._secrets, self._browser, self._transport = config, secrets, browser, transport

    async def search(self, query: str, count: int, engines: Sequence[Engine] = ()) -> list[SearchResult]:
        settings = self._config.settings.search
        failures: list[tuple[Engine, TabwrightError]] = []
        for engine in dict.fromkeys(engines or (settings.engine, *settings.fallback)):
            try:
                return _tidied(await self._ask(engine, query, count))[:count]
            except TabwrightError as error:
                failures.append((engine, error))
        causes = "; ".join(f"{engine}: {error.message.rstrip('.')}" for engine, error in failures)
        raise TabwrightError("unavailable", self._secrets.redact(f"The search failed. {causes}."))

    async def _ask(self, engine: Engine, query: str, count: int) -> list[SearchResult]:
        settings = self._config.settings.search
        search: Search = importlib.import_module(f"{__package__}.{engine}").search
        base_url = getattr(settings, engine).base_url
        request = Request(
            query,
            count,
            settings,
            base_url,
            lambda: self._secrets.get(f"search.{engine}"),
            self._send,
            self._in_browser,
        )
        try:
            return await asyncio.wait_for(search(request), ENGINE_SECS)
        except TimeoutError:
            raise TabwrightError("timeout", f"it did not answer in {ENGINE_SECS} s") from None
        except (AttributeError, TypeError):
            raise TabwrightError("unavailable", "its answer has an unknown shape") from None

    async def _send(self, url: str, headers: dict[str, str], body: bytes | None, hops: int = MAX_REDIRECTS) -> Answer:
        method = "GET" if body is None else "POST"
        async with self._transport.exchange(url, method=method, headers=headers, body=body or b"") as response:
            text = as_text(await read_body(response, MAX_PAGE_BYTES), response.headers.get("content-type"))
        location = urls.resolved(response.headers["location"], url) if response.has_redirect_location else None
        # Bing sends some countries to a host of their own. Nothing with a key follows a redirect.
        if location and hops and not headers and urls.parse(location).pathname == urls.parse(url).pathname == "/search":
            return await self._send(location, headers, None, hops - 1)
        return Answer(response.status_code, text, location or "")

    async def _in_browser(self) -> Send | None:
        async def send(url: str, headers: dict[str, str], body: bytes | None) -> Answer:
            return await self._browser.request(FetchInBrowser(url, body.decode() if body else None))

        return send if await self._browser.is_connected() else None


def _tidied(found: list[SearchResult]) -> list[SearchResult]:
    unique: dict[str, SearchResult] = {}
    for one in found:
        if url := urls.resolved(one.url):
            result = SearchResult(_plain(one.title) or url, one.url, _plain(one.snippet)[:MAX_SNIPPET_CHARS])
            unique.setdefault(urldefrag(url).url.partition("://")[2].removeprefix("www.").rstrip("/"), result)
    return list(unique.values())


def _plain(text: str) -> str:
    return " ".join(html.unescape(HIGHLIGHTING.sub("", text)).split())
