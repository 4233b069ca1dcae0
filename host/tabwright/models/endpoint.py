"""HTTP to one model server: its key, its event streams, and its errors as ours."""

import json
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import httpx
from httpx_sse import EventSource

from tabwright import __version__
from tabwright.errors import TabwrightError
from tabwright.models.failures import Failure, Reported, explain, key_failure, wrong_address
from tabwright.models.providers import is_loopback

CONNECT_SECS = 10
LOOKUP_SECS = 10
STALL_SECS = 300.0  # a reasoning model, or a CPU that reads a long prompt, is silent for minutes
MAX_REPLY_BYTES = 64 * 2**20

Json = dict[str, Any]


class Clients:
    """Connection pools. A server on this machine is never reached through the user's proxy."""

    def __init__(self) -> None:
        self._clients: dict[bool, httpx.AsyncClient] = {}

    def for_host(self, host: str) -> httpx.AsyncClient:
        local = is_loopback(host)
        if local not in self._clients:
            self._clients[local] = httpx.AsyncClient(
                headers={"User-Agent": f"Tabwright/{__version__}", "Accept-Encoding": "identity"},
                mounts={"all://": None, "http://": None, "https://": None} if local else None,
                limits=httpx.Limits(keepalive_expiry=60),
            )
        return self._clients[local]

    async def aclose(self) -> None:
        for client in self._clients.values():
            await client.aclose()


@dataclass
class Endpoint:
    clients: Clients
    who: str
    base_url: str
    key: Callable[[], Awaitable[str | None]]
    secret: str | None = None
    needs_key: bool = False
    model: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    stall_secs: float | None = field(default_factory=lambda: STALL_SECS)

    @property
    def address(self) -> str:
        """For messages: without a password or a query, which may hold a key."""
        return str(httpx.URL(self.base_url).copy_with(userinfo=b"", query=None))

    async def ask(self, path: str, body: Json | None = None, **query: str) -> Any:
        """A quick question that is answered in JSON."""
        async with self._open(path, body, LOOKUP_SECS, query) as response:
            return self._parsed(await response.aread())

    @asynccontextmanager
    async def stream(self, path: str, body: Json) -> AsyncIterator[AsyncIterator[Json]]:
        """A `Reported` raised by the reader of the events is explained like any other error."""
        async with self._open(path, body, self.stall_secs, {}) as response:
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
            raise wrong_address(self.address, "its reply is not JSON") from None

    @asynccontextmanager
    async def _open(
        self, path: str, body: Json | None, patience: float | None, query: dict[str, str]
    ) -> AsyncIterator[httpx.Response]:
        key = await self._usable_key()
        try:
            response = await self._send(self.base_url, path, body, key, patience, query)
            try:
                # People leave out the /v1, as the providers' own SDKs let them.
                if (
                    response.status_code == 404
                    and (base := httpx.URL(self.base_url)).path == "/"
                    and "api/" not in path
                ):
                    versioned = str(base.copy_with(path="/v1"))
                    second = await self._send(versioned, path, body, key, patience, query)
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
                error.text = error.text.replace(key, "[key]")
            raise explain(error, self.who, self.address, self.model, self.secret, bool(key)) from None
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            cause = "Its certificate is not trusted" if "CERTIFICATE" in str(error) else "Nothing answers"
            message = f"{cause} at {self.address}: check that the server runs, and its address (model.base_url)."
            raise Failure("model_unreachable", message, passing=True) from None
        except httpx.TimeoutException:
            raise Failure("model_stalled", f"{self.who} stopped answering.", passing=True) from None
        except httpx.HTTPError:
            raise self.cut() from None

    def unreadable(self) -> Failure:
        return Failure("model_cut", f"{self.who} sent a reply that can't be read.", passing=True)

    def cut(self) -> Failure:
        return Failure("model_cut", f"{self.who} broke off its reply.", passing=True)

    async def _usable_key(self) -> str | None:
        try:
            key = await self.key()
        except TabwrightError:
            if self.needs_key:
                raise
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
        patience: float | None,
        query: dict[str, str],
    ) -> httpx.Response:
        base = httpx.URL(base_url)
        client = self.clients.for_host(base.host)
        url = base.join(f"{base.path.rstrip('/')}/{path}").copy_with(params=base.params.merge(query) or None)
        request = client.build_request(
            "GET" if body is None else "POST",
            url,
            content=None if body is None else json.dumps(body, ensure_ascii=False).encode(errors="replace"),
            headers=self.headers
            | {"Content-Type": "application/json"}
            | ({"Authorization": f"Bearer {key}"} if key else {}),
            timeout=httpx.Timeout(patience, connect=CONNECT_SECS),
        )
        # Redirects are not followed, so a key reaches no other address.
        response = await client.send(request, stream=True)
        assert isinstance(response.stream, httpx.AsyncByteStream)
        response.stream = _Capped(response.stream, self.who)
        return response


class _Capped(httpx.AsyncByteStream):
    def __init__(self, stream: httpx.AsyncByteStream, who: str) -> None:
        self._stream, self._who = stream, who

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > MAX_REPLY_BYTES:
                raise Failure("too_large", f"{self._who} sent a reply of more than {MAX_REPLY_BYTES >> 20} MiB.")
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
        return "" if body.lstrip().startswith(b"<") else body.decode(errors="replace")
