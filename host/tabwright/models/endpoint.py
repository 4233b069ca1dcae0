"""HTTP to one model server: its key, its event streams, and its errors as ours."""

import asyncio
import html
import json
import re
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import httpx
from httpx_sse import EventSource

from tabwright import __version__
from tabwright.errors import TabwrightError
from tabwright.models.failures import Failure, Reported, explain, key_failure, wrong_address
from tabwright.network.certificates import distrust
from tabwright.network.connecting import open_transport, proxy_trouble
from tabwright.network.proxies import proxy_for
from tabwright.phrases import Phrase, phrase
from tabwright.store.secrets import without_key

CONNECT_SECS = 10
LOOKUP_SECS = 10
STALL_SECS = 300.0  # a reasoning model, or a CPU that reads a long prompt, is silent for minutes
MAX_REPLY_BYTES = 64 * 2**20

Json = dict[str, Any]


class Clients:
    """Connection pools, one for each proxy."""

    def __init__(self) -> None:
        self._clients: dict[tuple[str | None, bool], httpx.AsyncClient] = {}

    async def for_url(self, url: httpx.URL) -> httpx.AsyncClient:
        proxy, is_secure = key = proxy_for(str(url)), url.scheme == "https"
        if key not in self._clients:
            transport = await open_transport(proxy, is_secure=is_secure, limits=httpx.Limits(keepalive_expiry=60))
            headers = {"User-Agent": f"Tabwright/{__version__}", "Accept-Encoding": "identity"}
            self._clients.setdefault(key, httpx.AsyncClient(headers=headers, transport=transport, trust_env=False))
        return self._clients[key]

    async def aclose(self) -> None:
        for client in self._clients.values():
            await client.aclose()


@dataclass
class Endpoint:
    clients: Clients
    who: Phrase
    base_url: str
    key: Callable[[], Awaitable[str | None]]
    secret: str | None = None
    needs_key: bool = False
    model: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    stall_secs: float = field(default_factory=lambda: STALL_SECS)
    _why_keyless: TabwrightError | None = None

    @property
    def address(self) -> str:
        """For messages: without a password or a query, which may hold a key."""
        return str(httpx.URL(self.base_url).copy_with(userinfo=b"", query=None))

    async def ask(self, path: str, body: Json | None = None, **query: str) -> Any:
        """A quick question that is answered in JSON."""
        key = await self._usable_key()  # off the clock, since the user may have to unlock the keyring
        try:
            async with asyncio.timeout(LOOKUP_SECS), self._open(path, body, key, query) as response:
                return self._parsed(await response.aread())
        except TimeoutError:
            raise Failure(
                "model_stalled", phrase("model_lookup_timeout", who=self.who, address=self.address, seconds=LOOKUP_SECS)
            ) from None

    @asynccontextmanager
    async def stream(self, path: str, body: Json) -> AsyncIterator[AsyncIterator[Json]]:
        """A `Reported` from the events' reader is explained like any other error. The caller keeps the time."""
        async with self._open(path, body, await self._usable_key(), {}) as response:
            events = self._events(response)
            try:
                yield events
            finally:
                await events.aclose()

    async def _events(self, response: httpx.Response) -> AsyncGenerator[Json, None]:
        kind = response.headers.get("content-type", "")
        if "text/event-stream" in kind:
            async for event in EventSource(response).aiter_sse():
                if event.data.strip() == "[DONE]":
                    yield {"type": "[DONE]"}
                    return
                if event.data.strip():
                    yield self._event(event.data)
        elif "ndjson" in kind:
            async for line in _lines(response):
                yield self._event(line)
        else:
            yield self._event(json.dumps(self._parsed(await response.aread())))

    def _event(self, data: str | bytes) -> Json:
        try:
            event = json.loads(data)
        except (ValueError, RecursionError):
            event = None
        if isinstance(event, list) and event:
            event = event[0]
        if not isinstance(event, dict):
            raise self.unreadable()
        if event.get("error") or event.get("type") == "error":
            raise Reported(event)
        return event

    def _parsed(self, body: bytes) -> Any:
        try:
            return json.loads(body)
        except (ValueError, RecursionError):
            if not body.strip():  # only the blank lines that kept the connection open
                raise self.cut() from None
            raise wrong_address(self.address, phrase("reply_not_json")) from None

    @asynccontextmanager
    async def _open(
        self, path: str, body: Json | None, key: str | None, query: dict[str, str]
    ) -> AsyncIterator[httpx.Response]:
        try:
            response = await self._send(self.base_url, path, body, key, query)
            try:
                # People leave out the /v1, as the providers' own SDKs let them.
                if (
                    response.status_code == 404
                    and (base := httpx.URL(self.base_url)).path == "/"
                    and "api/" not in path
                ):
                    versioned = str(base.copy_with(path="/v1"))
                    second = await self._send(versioned, path, body, key, query)
                    if second.status_code != 404:
                        response, second, self.base_url = second, response, versioned
                    await second.aclose()
                if not response.is_success:
                    raise Reported(_error_body(await response.aread()), response.status_code, response.headers)
                yield response
            finally:
                await response.aclose()
        except Reported as error:
            if key:
                error.text = without_key(error.text, key)
            failure = explain(error, self.who, self.address, self.model, self.secret, bool(key))
            raise (self._why_keyless if failure.code == "model_key" and self._why_keyless else failure) from None
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise self._unreachable(error) from None
        except httpx.HTTPError:
            raise self.cut() from None

    def unreadable(self) -> Failure:
        return Failure("model_cut", phrase("model_reply_unreadable", who=self.who), passing=True)

    def cut(self) -> Failure:
        return Failure("model_cut", phrase("model_reply_cut", who=self.who), passing=True)

    def _unreachable(self, error: httpx.HTTPError) -> Failure:
        if reason := distrust(error):
            return Failure("model_unreachable", phrase("certificate_untrusted", host=self.address, reason=reason))
        if proxy := proxy_for(self.base_url):
            said = proxy_trouble(proxy, self.address, error)
        else:
            said = phrase("model_unreachable", address=self.address)
        return Failure("model_unreachable", said, passing=True)

    async def _usable_key(self) -> str | None:
        try:
            key, self._why_keyless = await self.key(), None
        except TabwrightError as error:
            if self.needs_key:
                raise
            self._why_keyless = error
            return None  # a locked keyring doesn't stop a server that may need no key
        if (self.needs_key and not key) or (key and not (key.isascii() and key.isprintable())):
            raise key_failure(self.who, self.secret, bool(key))
        return key

    async def _send(
        self,
        base_url: str,
        path: str,
        body: Json | None,
        key: str | None,
        query: dict[str, str],
    ) -> httpx.Response:
        base = httpx.URL(base_url)
        client = await self.clients.for_url(base)
        url = base.join(f"{base.path.rstrip('/')}/{path}").copy_with(params=base.params.merge(query) or None)
        request = client.build_request(
            "GET" if body is None else "POST",
            url,
            content=None if body is None else json.dumps(body, ensure_ascii=False).encode(errors="replace"),
            headers=self.headers
            | {"Content-Type": "application/json"}
            | ({"Authorization": f"Bearer {key}"} if key else {}),
            timeout=httpx.Timeout(None, connect=CONNECT_SECS),
        )
        # Redirects are not followed, so a key reaches no other address.
        response = await client.send(request, stream=True)
        assert isinstance(response.stream, httpx.AsyncByteStream)
        response.stream = _Capped(response.stream, self.who)
        return response


class _Capped(httpx.AsyncByteStream):
    def __init__(self, stream: httpx.AsyncByteStream, who: Phrase) -> None:
        self._stream, self._who = stream, who

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > MAX_REPLY_BYTES:
                raise Failure("too_large", phrase("model_reply_too_large", who=self._who, limit=MAX_REPLY_BYTES >> 20))
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


async def _lines(response: httpx.Response) -> AsyncIterator[bytes]:
    """httpx's own lines also end at characters that JSON leaves unescaped, such as U+0085."""
    pending = bytearray()
    async for chunk in response.aiter_bytes():
        pending += chunk
        if b"\n" in chunk:
            *lines, pending = pending.split(b"\n")
            for line in filter(bytearray.strip, lines):
                yield bytes(line)
    if pending.strip():
        yield bytes(pending)


def _error_body(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        text = body.decode(errors="replace")
    if not text.lstrip().startswith("<"):
        return text
    title = re.search(r"<title[^<>]*>([^<]*)", text, re.I)  # a gateway's page, or a company's filter
    return html.unescape(title[1]) if title else ""
