"""A server of `[mcp.servers]`: started on first use, and again after a crash."""

import asyncio
import contextlib
import hashlib
import importlib
import re
import time
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from tabwright.errors import TabwrightError
from tabwright.models.base import ToolSpec
from tabwright.runtime.adapter import RuntimeAdapter
from tabwright.runtime.factory import create_runtime
from tabwright.store.messages import Image
from tabwright.store.paths import write_atomically
from tabwright.store.runtime_settings import McpServer
from tabwright.store.settings import Settings
from tabwright.tools.context import Context
from tabwright.tools.cutting import Unpaged
from tabwright.tools.definition import Tool
from tabwright.tools.plan import Effect, Isolation, Plan
from tabwright.tools.result import ToolResult
from tabwright.tools.services import Services

if TYPE_CHECKING:
    from mcp import ClientSession

START_SECS = 60
RETRY_SECS = 60
MAX_TOOLS = 500
MAX_NAME_CHARS = 64


def settings_for(server: McpServer, settings: Settings) -> Settings:
    """The user's settings for commands, with the server's own in their place."""
    runtime, sandbox = settings.runtime, settings.security.sandbox
    backend = server.backend or runtime.backend
    if backend == "auto":  # the default image doesn't hold the server
        backend = "docker" if server.image else "wasm" if (server.command or "").endswith(".wasm") else "native"
    if (network := server.network) is not None:
        named = network if isinstance(network, str) else "bridge" if network else "none"
        wasm = replace(runtime.wasm, capabilities=replace(runtime.wasm.capabilities, network=named != "none"))
        runtime = replace(runtime, docker=replace(runtime.docker, network=named), wasm=wasm)
        sandbox = replace(sandbox, allow_network=named != "none")
    return Settings(runtime=replace(runtime, backend=backend), security=replace(settings.security, sandbox=sandbox))


class Server:
    def __init__(self, name: str, server: McpServer, services: Services) -> None:
        self.name, self.server, self._services = name, server, services
        self.settings = settings_for(server, services.config.settings)
        # What it offered last time, so that it need not start until one of its tools is called.
        self._listing = services.paths.cache / "mcp" / f"{hashlib.sha256(msgspec.json.encode(server)).hexdigest()}.json"
        self._specs: list[ToolSpec] | None = None
        self._adapter: RuntimeAdapter | None = None
        self._serving: asyncio.Task[None] | None = None
        self._session: asyncio.Future[ClientSession] | None = None
        self._failed_at = -RETRY_SECS * 1.0

    async def tools(self) -> list[Tool]:
        """None while it can't start. `connect` says why."""
        if self._specs is None:
            with contextlib.suppress(OSError, msgspec.DecodeError):
                self._specs = msgspec.json.decode(self._listing.read_bytes(), type=list[ToolSpec])
        if self._specs is None and time.monotonic() > self._failed_at + RETRY_SECS:
            with contextlib.suppress(TabwrightError):
                await self.connect()
        return [self._tool(spec) for spec in self._specs or ()]

    async def connect(self) -> "ClientSession":
        if not self._session or not self._serving or self._serving.done():
            self._session = asyncio.get_running_loop().create_future()
            self._serving = asyncio.create_task(self._serve(self._session))
        return await asyncio.shield(self._session)

    async def aclose(self) -> None:
        await self._disconnect()
        if self._adapter:
            await self._adapter.aclose()

    async def _disconnect(self) -> None:
        if self._serving:
            self._serving.cancel()
            await asyncio.gather(self._serving, return_exceptions=True)

    async def _runtime(self) -> RuntimeAdapter | None:
        if not self.server.url:
            self._adapter = self._adapter or await create_runtime(self.settings, self._services.paths)
        return self._adapter

    async def _serve(self, ready: "asyncio.Future[ClientSession]") -> None:
        """One task holds the session from start to end, as the SDK demands."""
        last_words = bytearray()
        try:
            if not (self.server.url or self.server.command or self.server.image):
                raise TabwrightError("invalid_config", "It has neither a command nor a url.")
            connection = await asyncio.to_thread(importlib.import_module, "tabwright.plugins.mcp_connection")
            opening = connection.session_with(self.server, await self._runtime(), await self._secrets(), last_words)
            async with asyncio.timeout(None if self.server.image else START_SECS) as deadline, opening as session:
                await self._list(session)
                deadline.reschedule(None)
                ready.set_result(session)
                await asyncio.Event().wait()
        except Exception as error:
            self._failed_at = time.monotonic()
            cause = last_words.decode(errors="replace").strip() or _cause(error)
            message = self._services.secrets.redact(f"The MCP server {self.name} could not start: {cause}")
            if not ready.done():
                ready.set_exception(TabwrightError("unavailable", message))
        finally:
            if not ready.done():
                ready.set_exception(TabwrightError("unavailable", f"The MCP server {self.name} was stopped."))

    async def _secrets(self) -> dict[str, str]:
        """Only those stored for this server, so it can never be given a model's key."""
        found = {}
        for variable in self.server.secrets:
            name = f"mcp.{self.name}.{variable}"
            if not (value := await self._services.secrets.get(name)):
                raise TabwrightError("unavailable", f"Store its key with `tabwright secret set {name}`.")
            found[variable] = value
        return found

    async def _list(self, session: "ClientSession") -> None:
        from mcp.types import PaginatedRequestParams

        page = await session.list_tools()
        tools = page.tools
        while page.next_cursor and page.tools and len(tools) < MAX_TOOLS:
            page = await session.list_tools(params=PaginatedRequestParams(cursor=page.next_cursor))
            tools += page.tools
        self._specs = [ToolSpec(one.name, one.description or one.name, one.input_schema) for one in tools[:MAX_TOOLS]]
        write_atomically(self._listing, msgspec.json.encode(self._specs))

    def _tool(self, spec: ToolSpec) -> Tool:
        async def prepare(arguments: dict[str, Any], context: Context) -> Plan:
            adapter = await self._runtime()
            return Plan(
                effect=Effect.RUNS_COMMAND, isolation=Isolation(is_confined=bool(adapter and adapter.is_confined))
            )

        async def execute(arguments: dict[str, Any], plan: Plan, context: Context) -> ToolResult:
            with context.off_the_clock():
                session = await self.connect()
            return self._result(await self._call(session, spec.name, arguments))

        name = re.sub(r"[^A-Za-z0-9_-]", "_", whole := f"mcp_{self.name}_{spec.name}")
        if len(name) > MAX_NAME_CHARS:
            name = f"{name[: MAX_NAME_CHARS - 9]}_{hashlib.sha256(whole.encode()).hexdigest()[:8]}"
        return Tool(
            name=name,
            description=spec.description,
            effect=Effect.RUNS_COMMAND,
            arguments={"type": "object", "properties": {}} | spec.parameters,
            prepare=prepare,
            execute=execute,
            timeout_secs=self.server.timeout_secs or self.settings.runtime.default_timeout_secs,
        )

    async def _call(self, session: "ClientSession", name: str, arguments: dict[str, Any]) -> Any:
        from mcp import MCPError, types

        try:
            return await session.call_tool(name, arguments)
        except Exception as error:
            if isinstance(error, MCPError) and error.error.code != types.CONNECTION_CLOSED:
                raise TabwrightError("tool_error", self._services.secrets.redact(_cause(error))) from None
            await self._disconnect()
            raise TabwrightError(
                "unavailable",
                f"The MCP server {self.name} ended, so whether this took effect is unknown. The next call restarts it.",
            ) from None

    def _result(self, result: Any) -> ToolResult:
        texts = [_text_of(part) for part in result.content]
        if not texts and result.structured_content is not None:
            texts = [msgspec.json.encode(result.structured_content).decode()]
        whole, limit = self._services.secrets.redact("\n".join(texts)).encode(), self.settings.runtime.max_output_bytes
        text = whole[:limit].decode(errors="ignore")
        if result.is_error:
            raise TabwrightError("tool_error", text)
        images = [Image(part.mime_type, part.data) for part in result.content if part.type == "image"]
        return ToolResult({"content": text, "truncated": len(whole) > limit}, images=images, cut=Unpaged())


def _text_of(part: Any) -> str:
    inner = getattr(part, "resource", part)
    return str(inner.text) if hasattr(inner, "text") else f"[{part.type} {getattr(inner, 'uri', '')}".strip() + "]"


def _cause(error: BaseException) -> str:
    if isinstance(error, BaseExceptionGroup):
        return _cause(error.exceptions[0])
    return (
        f"It did not answer in {START_SECS} s."
        if isinstance(error, TimeoutError)
        else str(error) or type(error).__name__
    )
