"""The embedded model: served by a child process, and let go when idle."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from tabwright.events import Emit, Event, Status
from tabwright.models.base import Completion, ModelInfo, Prompt
from tabwright.models.embedded.prefixes import Prefixes, only_read
from tabwright.models.embedded.sharing import Address, Lease
from tabwright.models.embedded.weights import Weights
from tabwright.models.embedded.wire import EmbeddedChat, Rate, Speed
from tabwright.models.endpoint import Clients, Endpoint
from tabwright.models.failures import Failure
from tabwright.models.providers import PROVIDERS
from tabwright.models.remote import RemoteModel
from tabwright.phrases import phrase
from tabwright.store.paths import Paths
from tabwright.store.settings import ModelChoice

IDLE_SECS = 30 * 60
STALL_SECS = 15 * 60  # another process's request may be ahead in the server's one slot
TRAITS = PROVIDERS["local"]
MIN_WINDOW = 2048  # the worked examples alone take over 1,000 tokens


@dataclass(frozen=True)
class _Server:
    address: Address
    model: RemoteModel
    prefixes: Prefixes


class EmbeddedModel:
    def __init__(self, choice: ModelChoice, weights: Weights, paths: Paths, clients: Clients) -> None:
        self.choice, self._weights, self._paths, self._clients = choice, weights, paths, clients
        window = max(choice.context_tokens or TRAITS.context_tokens, MIN_WINDOW)
        self._info = ModelInfo(weights.name, window, small=choice.small is not False)
        self._speed = Speed(Rate(), Rate())
        self._lease: Lease | None = None
        self._requests = 0
        self._idle: asyncio.TimerHandle | None = None
        self._running: _Server | None = None
        self._one_at_a_time = asyncio.Lock()  # the server has one slot

    async def info(self, emit: Emit) -> ModelInfo:
        return self._info

    async def warm(self, prompt: Prompt, emit: Emit) -> None:
        def progress_only(event: Event) -> None:
            if isinstance(event, Status) and event.fraction is not None:
                emit(Status.of(phrase("model_warming"), event.fraction))

        if not (file := self._weights.file()):
            return
        async with self._in_use():
            server = await self._server(file, emit)
            if len(prompt.messages) > prompt.examples:
                await self._request(server, only_read(prompt), progress_only)
            elif not server.prefixes.holds(prompt):
                await server.prefixes.load(prompt, lambda start: server.model.complete(start, progress_only, retries=0))

    async def complete(self, prompt: Prompt, emit: Emit, retries: int = 1) -> Completion:
        file = await self._weights.ready(emit, chosen=bool(self.choice.name))
        async with self._in_use():
            while True:
                try:
                    completion = await self._request(await self._server(file, emit), prompt, emit)
                    break
                except Failure as failure:  # after a crash, the next round starts a new server
                    if not failure.passing or (retries := retries - 1) < 0:
                        raise
                    await asyncio.sleep(0.5)
        self._weights.measured(self._speed.reading.per_sec, self._speed.writing.per_sec)
        return completion

    def rest(self) -> None:
        """Lets the server go, unless a request is under way."""
        if self._lease and not self._requests:
            self._lease.release()

    async def aclose(self) -> None:
        if self._idle:
            self._idle.cancel()
        if self._lease:
            self._lease.release()

    @asynccontextmanager
    async def _in_use(self) -> AsyncIterator[None]:
        self._requests += 1
        try:
            async with self._one_at_a_time:
                yield
        finally:
            self._requests -= 1
            if self._idle:
                self._idle.cancel()
            self._idle = asyncio.get_running_loop().call_later(IDLE_SECS, self.rest)

    async def _request(self, server: _Server, prompt: Prompt, emit: Emit) -> Completion:
        def status_only(event: Event) -> None:
            if isinstance(event, Status):
                emit(event)

        await server.prefixes.load(prompt, lambda start: server.model.complete(start, status_only, retries=0))
        completion = await server.model.complete(prompt, emit, retries=0)
        server.prefixes.used(prompt, completion)
        return completion

    async def _server(self, file: Path, emit: Emit) -> _Server:
        self._lease = self._lease or Lease(self._paths, file, self._info.context_tokens)
        if not self._lease.address():
            emit(Status.of(phrase("model_loading", model=self._info.name)))
        address = await self._lease.acquire()
        if self._running and self._running.address == address:
            return self._running

        async def key() -> str:
            return address.key

        endpoint = Endpoint(self._clients, TRAITS.label, f"{address.url}/v1", key, stall_secs=STALL_SECS)
        choice = ModelChoice("local", self._info.name, context_tokens=self._info.context_tokens, vision=False)
        model = RemoteModel(choice, endpoint, EmbeddedChat(self._speed, self._info.context_tokens // 4))
        prefixes = Prefixes(self._lease.prefixes, Endpoint(self._clients, TRAITS.label, address.url, key))
        self._running = _Server(address, model, prefixes)
        return self._running
