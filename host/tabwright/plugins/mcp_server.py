"""A server of `[mcp.servers]`: started on first use, and again after a crash or a change of its keys."""

import asyncio
import contextlib
import importlib
import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from tabwright.errors import TabwrightError, as_known
from tabwright.phrases import Phrase, joined, phrase
from tabwright.plugins.mcp_folders import ServerFolders
from tabwright.plugins.mcp_keys import CLIENT_SECRET, Credentials, SignIn, read_keys
from tabwright.plugins.mcp_listing import Listing, listing_file, read_listing
from tabwright.plugins.tool_owners import owner_id
from tabwright.runtime.adapter import RuntimeAdapter
from tabwright.runtime.factory import create_runtime
from tabwright.store.paths import write_atomically
from tabwright.store.runtime_settings import McpServer
from tabwright.store.settings import Settings
from tabwright.tools.services import Services

if TYPE_CHECKING:
    from mcp.types import CallToolResult

    from tabwright.plugins.mcp_connection import Connection
    from tabwright.plugins.mcp_oauth import OpenUrl

START_SECS = 60
PATIENCE_SECS = 6  # how long a run waits for a server whose tools are not known yet
RETRY_SECS = 10
TEST_SECS = 10  # for a server that already runs, before it is started anew


def settings_for(server: McpServer, settings: Settings) -> Settings:
    """The user's settings for commands, with the server's own in their place."""
    runtime, sandbox = settings.runtime, settings.security.sandbox
    backend = server.backend or runtime.backend
    if backend == "auto":  # the default image doesn't hold the server
        is_module = (server.command or "").endswith(".wasm") or ".wasm " in (server.command or "")
        backend = "docker" if server.image else "wasm" if is_module else "native"
    if (network := server.network) is not None:
        named = network if isinstance(network, str) else "bridge" if network else "none"
        wasm = replace(runtime.wasm, capabilities=replace(runtime.wasm.capabilities, network=named != "none"))
        runtime = replace(runtime, docker=replace(runtime.docker, network=named), wasm=wasm)
        sandbox = replace(sandbox, allow_network=named != "none")
    if not server.sandbox:
        sandbox = replace(sandbox, backend="none")
    return Settings(runtime=replace(runtime, backend=backend), security=replace(settings.security, sandbox=sandbox))


def owner_of(name: str, server: McpServer) -> str:
    return owner_id(name, server.url, server.command, server.args, server.image)


@dataclass
class _Session:
    """From one start to its end."""

    task: asyncio.Task[None] = field(init=False)
    settled: asyncio.Event = field(default_factory=asyncio.Event)  # it is ready, or has failed
    credentials: Credentials | None = None
    connection: "Connection | None" = None
    failure: TabwrightError | None = None
    is_ending: bool = False

    @property
    def is_over(self) -> bool:
        if self.task.done() or self.failure or self.is_ending:
            return True
        return self.settled.is_set() and self.connection is not None and self.connection.has_ended

    async def end(self) -> None:
        if not self.is_ending:
            self.is_ending = True
            self.task.cancel()
        await asyncio.wait([self.task])


class Server:
    def __init__(self, name: str, server: McpServer, services: Services) -> None:
        self.name, self.server, self._services = name, server, services
        self.settings = settings_for(server, services.config.settings)
        self.sign_in = SignIn(name, server, services.secrets, services.paths) if server.url else None
        self.problem: TabwrightError | None = None  # why it could not be used the last time
        self.folders = ServerFolders(name, server, services.paths)
        self._listing_file = listing_file(server, services.paths)
        self._listing: Listing | None = None
        self._adapter: RuntimeAdapter | None = None
        self._session: _Session | None = None
        self._relisting: asyncio.Task[None] | None = None
        self._failed_at = -math.inf
        self._is_slow = False
        self._is_closed = False

    @property
    def listing(self) -> Listing | None:
        """None until it has started once. One that has expired stays in use until the server gives another."""
        self._listing = self._listing or read_listing(self._listing_file)
        return self._listing

    def begin(self) -> None:
        """Starts it in the background, if its tools are unknown and it has not been tried."""
        if self._needs_listing() and not self._session:
            self._started()

    async def learn_tools(self) -> None:
        """Asks for its tools if they are unknown or expired. One that was slow once holds nobody again."""
        if not self._needs_listing() or time.monotonic() < self._failed_at + RETRY_SECS:
            return
        await self.check_credentials()
        if connection := self._ready_connection():
            self._relisting = asyncio.create_task(self._relist(connection))
            wait: Callable[[], Awaitable[object]] = partial(asyncio.shield, self._relisting)
        else:
            wait = self._started().settled.wait
        if not self._is_slow:
            await _load_sdk()  # which is not the server's time
            try:
                await asyncio.wait_for(wait(), PATIENCE_SECS)
            except TimeoutError:
                self._is_slow = True

    async def connect(self) -> "Connection":
        await self.check_credentials()
        session = self._started()
        await session.settled.wait()
        if session.failure or not session.connection:
            raise session.failure or self._stopped()
        return session.connection

    async def test(self) -> None:
        """Asks it for its tools now, also if it is connected."""
        await self.check_credentials()
        if (session := self._session) and (connection := self._ready_connection()):
            try:
                self._keep(await asyncio.wait_for(connection.list_tools(), TEST_SECS))
                return
            except Exception:  # a new start either mends it or says why
                await session.end()
        await self.connect()

    async def call(self, connection: "Connection", name: str, arguments: dict[str, Any]) -> "CallToolResult":
        try:
            result = await connection.call_tool(name, arguments)
        except TabwrightError as error:
            if error.code == "tool_error":
                raise self._failure(error, error.phrase) from None
            if self._session and self._session.connection is connection:
                await self._session.end()
            failure = self._failure(error, phrase("mcp_failed", name=self.name, cause=error.phrase))
            if error.code == "needs_key":
                self.problem = failure
            raise failure from None
        return result

    async def check_credentials(self) -> None:
        """Ends a session that holds a key or a sign-in which has since been replaced or deleted."""
        if not (session := self._session) or session.is_over or not session.credentials:
            return
        with contextlib.suppress(TabwrightError):
            if await self._credentials() == session.credentials:
                return
        await session.end()

    async def start_over(self) -> None:
        """After a change of its keys, which outdates its session and its last failure alike."""
        session, self._session = self._session, None
        self.problem, self._failed_at, self._is_slow = None, -math.inf, False
        if session:
            await session.end()

    async def authorize(self, open_url: "OpenUrl | None") -> None:
        """Signs in, and connects with that."""
        if not self.sign_in:
            raise TabwrightError("invalid_arguments", phrase("mcp_sign_in_needs_address"))
        if any(key.lower() == "authorization" for key in self.server.secrets):
            raise TabwrightError("invalid_arguments", phrase("mcp_sign_in_has_token"))
        await _load_sdk()
        from tabwright.plugins import mcp_oauth

        if not self.problem:
            with contextlib.suppress(TabwrightError):
                await self.test()  # its refusal says where to sign in
        connection = self._session.connection if self._session else None
        client_secret = (await self._credentials()).keys.get(CLIENT_SECRET)
        await mcp_oauth.authorize(self.sign_in, client_secret, connection.challenge if connection else None, open_url)
        await self.start_over()
        await self.connect()

    async def runtime(self) -> RuntimeAdapter | None:
        if not self.server.url:
            self._adapter = self._adapter or await create_runtime(self.settings, self._services.paths)
        return self._adapter

    async def aclose(self) -> None:
        self._is_closed = True
        await self.start_over()
        if self._adapter:
            await self._adapter.aclose()

    def _started(self) -> _Session:
        if (before := self._session) and not before.is_over:
            return before
        session = self._session = _Session()
        session.task = asyncio.create_task(self._serve(session, before))
        session.task.add_done_callback(lambda _: self._settle(session, self._stopped()))
        return session

    async def _serve(self, session: _Session, before: _Session | None) -> None:
        """One task holds the connection from start to end, as the SDK demands."""
        deadline = asyncio.timeout(None)
        try:
            if before:
                await before.end()
            if self._is_closed:
                return
            connection = await self._new_connection(session)
            deadline = asyncio.timeout(None if self.server.image else START_SECS)  # an image may need pulling
            async with deadline, connection.opened():
                self._keep(await connection.list_tools())
                deadline.reschedule(None)
                session.settled.set()
                await connection.follow_changes(partial(self._relist, connection))
        except Exception as error:
            if session.settled.is_set() or session.is_ending:
                return
            if deadline.expired():
                cause = TabwrightError("unavailable", phrase("mcp_start_timeout", seconds=START_SECS))
            else:
                cause = session.connection.explain(error) if session.connection else as_known(error)
            said = phrase("mcp_could_not_start", name=self.name, cause=cause.phrase)
            self.problem = self._failure(cause, joined(said, self._kept_from() if session.connection else None))
            self._failed_at = time.monotonic()
            self._settle(session, self.problem)

    def _kept_from(self) -> Phrase | None:
        """A program's own error seldom shows that the sandbox is the cause."""
        if not (self._adapter and self._adapter.sandbox):
            return None
        return phrase("mcp_ran_offline") if self._adapter.is_confined else phrase("mcp_ran_in_sandbox")

    async def _new_connection(self, session: _Session) -> "Connection":
        if not (self.server.url or self.server.command or self.server.image):
            raise TabwrightError("invalid_config", phrase("mcp_undefined"))
        credentials = session.credentials = await self._credentials()
        await _load_sdk()
        from tabwright.plugins.mcp_connection import Connection

        sign_in = self.sign_in if credentials.sign_in else None
        adapter = await self.runtime()
        command = (adapter, self.folders.job(adapter, credentials.keys)) if adapter else None
        session.connection = Connection(self.server, command, credentials.keys, sign_in, self._services.secrets)
        return session.connection

    async def _credentials(self) -> Credentials:
        keys = await read_keys(self.name, self.server, self._services.secrets)
        return Credentials(keys, self.sign_in.current() if self.sign_in else None)

    def _ready_connection(self) -> "Connection | None":
        session = self._session
        return session.connection if session and session.settled.is_set() and not session.is_over else None

    def _needs_listing(self) -> bool:
        return not self.listing or self.listing.is_stale(is_running=self._ready_connection() is not None)

    async def _relist(self, connection: "Connection") -> None:
        with contextlib.suppress(Exception):  # the old list stays, and the next call says what is wrong
            listing = await asyncio.wait_for(connection.list_tools(), TEST_SECS)
            if connection is self._ready_connection():
                self._keep(listing)

    def _keep(self, listing: Listing) -> None:
        self._listing, self.problem = listing, None
        write_atomically(self._listing_file, msgspec.json.encode(listing))

    @staticmethod
    def _settle(session: _Session, failure: TabwrightError) -> None:
        if not session.settled.is_set():
            session.failure = failure
            session.settled.set()

    def _stopped(self) -> TabwrightError:
        return TabwrightError("unavailable", phrase("mcp_stopped", name=self.name))

    def _failure(self, cause: TabwrightError, said: Phrase) -> TabwrightError:
        code = cause.code if cause.code in ("needs_key", "tool_error") else "unavailable"
        return TabwrightError(code, said.with_texts(self._services.secrets.redact))


async def sign_out(sign_in: SignIn) -> None:
    if sign_in.current():
        await _load_sdk()
        from tabwright.plugins import mcp_oauth

        try:
            await mcp_oauth.revoke(sign_in)
        finally:
            await sign_in.forget()


async def _load_sdk() -> None:
    await asyncio.to_thread(importlib.import_module, "tabwright.plugins.mcp_connection")
