"""One connection to an MCP server, on the official SDK, which is slow to import."""

import asyncio
import contextlib
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

import anyio
import httpx2
from mcp import Client, MCPError, types
from mcp.client import oauth
from mcp.client.streamable_http import streamable_http_client
from mcp.client.subscriptions import ListenNotSupportedError, SubscriptionLost
from mcp.shared.exceptions import SessionNotFoundError
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from tabwright import __version__
from tabwright.errors import TabwrightError
from tabwright.models.base import ToolSpec
from tabwright.network.certificates import distrust
from tabwright.phrases import Phrase, phrase, verbatim
from tabwright.plugins import mcp_oauth
from tabwright.plugins.mcp_http import UserTransport
from tabwright.plugins.mcp_keys import CLIENT_SECRET, SignIn
from tabwright.plugins.mcp_listing import Listing
from tabwright.plugins.mcp_streams import Lines
from tabwright.runtime.adapter import Job, RuntimeAdapter
from tabwright.store.runtime_settings import McpServer
from tabwright.store.secrets import Secrets

MAX_MESSAGE_BYTES = 50_000_000
MAX_TOOLS = 500
STDERR_BYTES = 8000
LAST_WORDS_CHARS = 500
STACK_FRAME = re.compile(r"^\s+at .*\n", re.MULTILINE)  # Node and Java print these after the message
RELIST_SECS = 0.2


class Connection:
    """Over stdio with a `command`, and else over Streamable HTTP."""

    def __init__(
        self,
        server: McpServer,
        command: tuple[RuntimeAdapter, Job] | None,
        keys: dict[str, str],
        sign_in: SignIn | None,
        secrets: Secrets,
    ) -> None:
        self._server, self._command, self._secrets = server, command, secrets
        self._keys = {name: key for name, key in keys.items() if name != CLIENT_SECRET}
        self._client_secret = keys.get(CLIENT_SECRET)
        self._tools_changed = asyncio.Event()
        self._sends_own_token = any(name.lower() == "authorization" for name in keys)
        self._sign_in = None if self._sends_own_token else sign_in
        self._client: Client
        self._last_words = b""  # the end of a command's stderr
        self._failed_status: int | None = None  # of the latest HTTP request
        self.challenge: oauth.Challenge | None = None  # how the server asked for a sign-in
        self.has_ended = False

    @contextlib.asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        """Offers the newest protocol version. Some older programs end at that offer, so they get a second start."""
        async with contextlib.AsyncExitStack() as stack:
            try:
                self._client = await stack.enter_async_context(self._new_client("auto"))
            except Exception:
                if not self._command:
                    raise
                self._client = await stack.enter_async_context(self._new_client("legacy"))
            yield

    async def list_tools(self) -> Listing:
        pages = [await self._client.list_tools()]
        tools = list(pages[0].tools)
        while pages[-1].next_cursor and pages[-1].tools and len(tools) < MAX_TOOLS:
            pages.append(await self._client.list_tools(cursor=pages[-1].next_cursor))
            tools += pages[-1].tools
        specs = [ToolSpec(tool.name, tool.description or tool.name, tool.input_schema) for tool in tools[:MAX_TOOLS]]
        return Listing(specs, self._client.instructions or "", min(page.ttl_ms for page in pages) / 1000, time.time())

    async def follow_changes(self, on_change: Callable[[], Awaitable[None]]) -> None:
        """Calls `on_change` whenever the server says that its tools have changed. It never returns."""
        async with anyio.create_task_group() as group:
            group.start_soon(self._subscribe)
            while True:
                await self._tools_changed.wait()
                self._tools_changed.clear()
                await on_change()
                await asyncio.sleep(RELIST_SECS)

    async def schema_breach(self, name: str, result: types.CallToolResult) -> Phrase | None:
        """How the result differs from the tool's `outputSchema`. The tool has run all the same."""
        try:
            if not result.is_error:
                await self._client.session.validate_tool_result(name, result)
        except (RuntimeError, MCPError) as error:
            return phrase("mcp_result_breaks_schema", reason=str(error).partition("\n")[0][:300])
        return None

    async def call_tool(self, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        """Raises `needs_key` for want of a sign-in or a good key, and `unavailable` if the connection is lost."""
        try:
            return await self._client.call_tool(name, arguments)
        except SessionNotFoundError:
            raise TabwrightError("unavailable", phrase("mcp_session_ended")) from None
        except Exception as error:
            is_answer = isinstance(error, MCPError) and error.error.code != types.CONNECTION_CLOSED
            if not is_answer and not isinstance(error, oauth.OAuthError):
                raise TabwrightError("unavailable", phrase("mcp_ended_in_call")) from None
            raise self._refusal(error) or TabwrightError("tool_error", verbatim(str(error))) from None

    def explain(self, error: BaseException) -> TabwrightError:
        """Why it could not start, or list its tools."""
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, TabwrightError):
            return error
        if refusal := self._refusal(error):
            return refusal
        if self._failed_status:
            cause = phrase("mcp_http_status", status=self._failed_status)
        elif reason := distrust(error):
            cause = phrase("mcp_untrusted", reason=reason)
        elif isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
            cause = phrase("mcp_unreachable", reason=str(error)) if str(error) else phrase("mcp_unreachable_silent")
        elif last_words := STACK_FRAME.sub("", self._last_words.decode(errors="replace")).strip():
            cause = phrase("server_said", text=last_words[-LAST_WORDS_CHARS:])
        else:
            cause = phrase("mcp_ended_silently") if self.has_ended else verbatim(str(error) or type(error).__name__)
        return TabwrightError("unavailable", cause)

    def _refusal(self, error: BaseException) -> TabwrightError | None:
        if isinstance(error, oauth.AuthorizationRequiredError):
            self.challenge = error.challenge
            if error.reason == "insufficient_scope":
                return TabwrightError("needs_key", phrase("mcp_needs_more_rights"))
            return TabwrightError("needs_key", phrase("mcp_sign_in_ended"))
        if isinstance(error, oauth.OAuthError):
            return TabwrightError("unavailable", mcp_oauth.explain(error))
        if self._failed_status != 401:
            return None
        if self._keys:
            return TabwrightError("needs_key", phrase("mcp_refused_key"))
        return TabwrightError("needs_key", phrase("mcp_needs_sign_in"))

    async def _subscribe(self) -> None:
        """Since protocol 2026-07-28, a server tells only those who ask. Without that, the list still expires."""
        if (tools := self._client.server_capabilities.tools) and tools.list_changed:
            with contextlib.suppress(ListenNotSupportedError, SubscriptionLost, MCPError, oauth.OAuthError):
                async with self._client.listen(tools_list_changed=True) as changes:
                    async for _ in changes:
                        self._tools_changed.set()

    async def _hear(self, message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            self._tools_changed.set()

    def _new_client(self, mode: str) -> Client:
        return Client(
            self._over_stdio(*self._command) if self._command else self._over_http(),
            client_info=types.Implementation(name="Tabwright", version=__version__),
            mode=mode,
            cache=None,
            message_handler=self._hear,
            validate_tool_results=False,
        )

    @contextlib.asynccontextmanager
    async def _over_http(self) -> AsyncIterator[Any]:
        async def note(response: httpx2.Response) -> None:
            if token := response.request.headers.get("authorization", "").rpartition(" ")[2]:
                self._secrets.hide(token)
            if response.request.method == "POST":
                self._failed_status = response.status_code if response.is_error else None
                self.challenge = oauth.Challenge.from_response(response, url) or self.challenge

        url = self._server.url or ""
        client = httpx2.AsyncClient(
            headers={name: _header_value(name, value) for name, value in self._keys.items()},
            auth=mcp_oauth.auth_for(self._sign_in, self._client_secret) if self._sign_in else None,
            transport=UserTransport(),
            trust_env=False,
            timeout=httpx2.Timeout(None, connect=30),
            event_hooks={"response": [note]},
        )
        async with (
            client,
            streamable_http_client(url, http_client=client, max_sse_event_size=MAX_MESSAGE_BYTES) as both,
        ):
            yield both[:2]

    @contextlib.asynccontextmanager
    async def _over_stdio(self, adapter: RuntimeAdapter, job: Job) -> AsyncIterator[Any]:
        def remember(data: bytes) -> None:
            self._last_words = (self._last_words + data)[-STDERR_BYTES:]

        async def read() -> None:
            async with incoming:
                async for line in lines:
                    with contextlib.suppress(ValidationError):  # many servers print other things too
                        message = types.jsonrpc_message_adapter.validate_json(line, by_name=False)
                        await incoming.send(SessionMessage(message))
                self.has_ended = True

        async def write() -> None:
            async for sent in outgoing:
                await running.write(sent.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")

        async def notice_end() -> None:
            try:
                await running.wait()
            finally:
                lines.end()

        self._last_words, self.has_ended = b"", False
        incoming, to_session = anyio.create_memory_object_stream[SessionMessage | Exception]()
        from_session, outgoing = anyio.create_memory_object_stream[SessionMessage]()
        lines = Lines(MAX_MESSAGE_BYTES)
        running = await adapter.start(job, lines.take, remember)
        try:
            async with anyio.create_task_group() as group, outgoing, to_session, from_session:
                for pump in (read, write, notice_end):
                    group.start_soon(pump)
                yield to_session, from_session
                group.cancel_scope.cancel()
        finally:
            await running.end()


def _header_value(name: str, key: str) -> str:
    if not (key.isascii() and key.isprintable()):
        raise TabwrightError("unavailable", phrase("mcp_key_not_for_header", key=name))
    return key
