"""Asks the engines in the user's order, and tidies what they give."""

import asyncio
import html
import importlib
import re
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from urllib.parse import urldefrag

from tabwright.bridge.link import BrowserLink
from tabwright.bridge.protocol.web import Answer, SearchResult
from tabwright.errors import TabwrightError
from tabwright.network.addresses import engine_address
from tabwright.phrases import Phrase, phrase
from tabwright.store.config import Config
from tabwright.store.key_receivers import key_for, receiver_at
from tabwright.store.secrets import Secrets
from tabwright.store.settings import Engine
from tabwright.web import urls
from tabwright.web.body import MEGABYTE, as_text, read_body
from tabwright.web.search.engine import Request, Search, Unchecked
from tabwright.web.transport import Transport

ENGINE_SECS = 12
TAB_SECS = 18
TABS_AT_ONCE = 2
PAGE_ENGINES = ("duckduckgo", "bing", "baidu")
MAX_PAGE_BYTES = 10 * MEGABYTE
MAX_SNIPPET_CHARS = 500
MAX_REDIRECTS = 3
HIGHLIGHTING = re.compile(r"</?(?:b|strong|em|i|mark|span|font|br)\b[^<>]*>", re.IGNORECASE)


class Searcher:
    def __init__(self, config: Config, secrets: Secrets, browser: BrowserLink, transport: Transport) -> None:
        self._config, self._secrets, self._browser, self._transport = config, secrets, browser, transport
        self._tabs = asyncio.Semaphore(TABS_AT_ONCE)

    async def search(
        self,
        query: str,
        count: int,
        engines: Sequence[Engine] = (),
        blocked_sites: Sequence[str] = (),
        is_blocked: Callable[[str], bool] = lambda url: False,
        tell: Callable[[Phrase], None] = lambda notice: None,
    ) -> list[SearchResult]:
        """A tab is the last resort, since the user sees it and the engine gets their cookies.

        `tell` gets what the user should know of a search that gave results.
        """
        settings = self._config.settings.search
        order = list(dict.fromkeys(engines or (settings.engine, *settings.fallback)))
        browser = self._browser if await self._browser.is_connected() else None
        tries = [(engine, False) for engine in order]
        causes: list[Phrase] = []
        to_mend: list[Phrase] = []  # a fallback's results would hide these
        unchecked: list[SearchResult] = []

        def answer(found: list[SearchResult]) -> list[SearchResult]:
            if to_mend:
                tell(phrase("search_fell_back", causes=to_mend).with_texts(self._secrets.redact))
            return [result for result in found if not is_blocked(result.url)][:count]

        while tries:
            engine, in_tab = tries.pop(0)
            base_url = engine_address(settings, engine)
            key, send = partial(self._key, engine, base_url), partial(self._send, is_blocked)
            request = Request(query, count, settings, base_url, key, send, browser, list(blocked_sites), in_tab)
            try:
                async with self._tabs if in_tab else nullcontext():
                    return answer(await _ask(engine, request))
            except TabwrightError as error:
                name = phrase("engine_in_tab", engine=engine) if in_tab else engine
                causes.append(phrase("engine_failed", engine=name, cause=error.phrase))
                if error.code in ("needs_key", "quota", "invalid_config", "keyring_locked"):
                    to_mend.append(causes[-1])
                if isinstance(error, Unchecked):
                    unchecked = _tidied(error.found)
                # A tab doesn't mend a key, and its results would hide that the key is wrong.
                if (
                    browser
                    and not in_tab
                    and engine in PAGE_ENGINES
                    and error.code not in ("needs_key", "quota", "denied")
                ):
                    tries.append((engine, True))
        if unchecked:
            tell(phrase("search_results_foreign"))
            return answer(unchecked)
        raise TabwrightError("unavailable", phrase("search_failed", causes=causes).with_texts(self._secrets.redact))

    async def _key(self, engine: Engine, base_url: str | None) -> str | None:
        return (await key_for(f"search.{engine}", receiver_at(base_url), self._secrets))[0]

    async def _send(
        self,
        is_blocked: Callable[[str], bool],
        url: str,
        headers: dict[str, str],
        body: bytes | None,
        hops: int = MAX_REDIRECTS,
    ) -> Answer:
        if is_blocked(url):
            raise TabwrightError("denied", phrase("site_blocked", site=urls.parse(url).hostname))
        method = "GET" if body is None else "POST"
        async with self._transport.exchange(url, method=method, headers=headers, body=body or b"") as response:
            text = as_text(await read_body(response, MAX_PAGE_BYTES), response.headers.get("content-type"))
        location = urls.resolved(response.headers["location"], url) if response.has_redirect_location else None
        # Bing sends some countries to a host of their own. Nothing with a key follows a redirect.
        if location and hops and not headers and urls.parse(location).pathname == urls.parse(url).pathname == "/search":
            return await self._send(is_blocked, location, headers, None, hops - 1)
        return Answer(response.status_code, text, location or "")


async def _ask(engine: Engine, request: Request) -> list[SearchResult]:
    search: Search = importlib.import_module(f"{__package__}.{engine}").search
    seconds = TAB_SECS if request.in_tab else ENGINE_SECS
    try:
        found = await asyncio.wait_for(search(request), seconds)
    except TimeoutError:
        raise TabwrightError("timeout", phrase("engine_timeout", seconds=seconds)) from None
    except (AttributeError, TypeError):
        raise TabwrightError("unavailable", phrase("engine_answer_unknown")) from None
    tidied = _tidied(found)
    if found and not tidied:
        raise TabwrightError("unavailable", phrase("engine_addresses_unreadable"))
    return tidied


def _tidied(found: list[SearchResult]) -> list[SearchResult]:
    unique: dict[str, SearchResult] = {}
    for one in found:
        if url := urls.resolved(one.url):
            result = SearchResult(_plain(one.title) or url, one.url, _plain(one.snippet)[:MAX_SNIPPET_CHARS])
            unique.setdefault(urldefrag(url).url.partition("://")[2].removeprefix("www.").rstrip("/"), result)
    return list(unique.values())


def _plain(text: str) -> str:
    return " ".join(html.unescape(HIGHLIGHTING.sub("", text)).split())
