"""One session with an MCP server, on the official SDK, which is slow to import."""

import contextlib
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import anyio
import httpx2
from mcp import ClientSession, types
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from tabwright import __version__
from tabwright.plugins.mcp_streams import Lines
from tabwright.runtime.adapter import Job, Options, RuntimeAdapter
from tabwright.runtime.programs import needed_by
from tabwright.store.runtime_settings import McpServer

MAX_MESSAGE_BYTES = 50_000_000


@contextlib.asynccontextmanager
async def session_with(
    server: McpServer, adapter: RuntimeAdapter | None, secrets: dict[str, str], last_words: bytearray
) -> AsyncIterator[ClientSession]:
    """`last_words` gets the end of a command's stderr."""
    opening = _over_stdio(server, adapter, secrets, last_words) if adapter else _over_http(server, secrets)
    about = types.Implementation(name="Tabwright", version=__version__)
    async with opening as (read, write), ClientSession(read, write, client_info=about) as session:
        await session.initialize()
        yield session


@contextlib.asynccontextmanager
async def _over_http(server: McpServer, secrets: dict[str, str]) -> AsyncIterator[Any]:
    async with (
        httpx2.AsyncClient(headers=secrets, timeout=httpx2.Timeout(None, connect=30)) as client,
        streamable_http_client(server.url or "", http_client=client, max_sse_event_size=MAX_MESSAGE_BYTES) as streams,
    ):
        yield streams[:2]


@contextlib.asynccontextmanager
async def _over_stdio(
    server: McpServer, adapter: RuntimeAdapter, secrets: dict[str, str], last_words: bytearray
) -> AsyncIterator[Any]:
    def remember(data: bytes) -> None:
        last_words[:] = (last_words + data)[-500:]

    async def read() -> None:
        async with incoming:
            async for line in lines:
                with contextlib.suppress(ValidationError):  # many servers print other things too
                    await incoming.send(
                        SessionMessage(types.jsonrpc_message_adapter.validate_json(line, by_name=False))
                    )

    async def write() -> None:
        async for one in outgoing:
            await running.write(one.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")

    async def notice_end() -> None:
        try:
            await running.wait()
        finally:
            lines.end()

    words = [
        str(Path(word).expanduser()) if word.startswith("~/") else word for word in (server.command or "", *server.args)
    ]
    # Launchers such as npx need a home for their cache.
    env = ({"HOME": "/tmp"} if adapter.sandbox else {}) | server.env | secrets
    options = Options(stdin=None, image=server.image, readable=needed_by(words) if adapter.sandbox else ())
    incoming, to_session = anyio.create_memory_object_stream[SessionMessage | Exception]()
    from_session, outgoing = anyio.create_memory_object_stream[SessionMessage]()
    lines = Lines(MAX_MESSAGE_BYTES)
    running = await adapter.start(Job(words[0], words[1:], env, None, options), lines.take, remember)
    try:
        async with anyio.create_task_group() as group, outgoing, to_session, from_session:
            for pump in (read, write, notice_end):
                group.start_soon(pump)
            yield to_session, from_session
            group.cancel_scope.cancel()
    finally:
        await running.end()
