"""The embedded model: fetched on first use, served by a child process, and let go when idle."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from tabwright.events import Emit, Notice, Status
from tabwright.models.base import Completion, ModelInfo, Prompt
from tabwright.models.embedded.sharing import Lease
from tabwright.models.embedded.weights import Weights
from tabwright.models.embedded.wire import EmbeddedChat, Rate, Speed
from tabwright.models.endpoint import Clients, Endpoint
from tabwright.models.failures import Failure
from tabwright.models.providers import PROVIDERS
from tabwright.models.remote import RemoteModel
from tabwright.store.messages import UserMessage
from tabwright.store.paths import Paths
from tabwright.store.settings import ModelChoice

IDLE_SECS = 30 * 60
TRAITS = PROVIDERS["local"]


class EmbeddedModel:
    def __init__(self, choice: ModelChoice, weights: Weights, paths: Paths, clients: Clients) -> None:
        self.choice, self._weights, self._paths, self._clients = choice, weights, paths, clients
        window = choice.context_tokens or TRAITS.context_tokens
        self._info = ModelInfo(weights.name, window, small=choice.small is not False)
        self._speed = Speed(Rate(), Rate())
        self._told_speed = False
        self._lease: Lease | None = None
        self._requests = 0
        self._idle: asyncio.TimerHandle | None = None
        self._warmed: Prompt | None = None

    async def info(self, emit: Emit) -> ModelInfo:
        return self._info

    async def warm(self, prompt: Prompt, emit: Emit) -> None:
        if prompt == self._warmed or self._requests or not (file := self._weights.file()):
            return
        with self._in_use():
            served = await self._served(file, emit, max_tokens=1)

            def progress_only(event: object) -> None:
                # Once the user has sent their message, that request tells the progress.
                if isinstance(event, Status) and event.fraction is not None:
                    emit(Status("Warming up the model", event.fraction))

            await served.complete(replace(prompt, messages=[UserMessage(".")]), progress_only, retries=0)
            self._warmed = prompt

    async def complete(self, prompt: Prompt, emit: Emit, retries: int = 1) -> Completion:
        file = await self._weights.obtain(emit)
        with self._in_use():
            while True:
                served = await self._served(file, emit, self._info.context_tokens // 4)
                try:
                    completion = await served.complete(prompt, emit, retries=0)
                    break
                except Failure as failure:  # after a crash, the next round starts a new server
                    if not failure.passing or (retries := retries - 1) < 0:
                        raise
                    await asyncio.sleep(0.5)
        self._weights.measured(self._speed.reading.per_sec, self._speed.writing.per_sec)
        if prompt.system and prompt.tools and not completion.message.tool_calls:
            self._tell_speed(emit)
        return completion

    def rest(self) -> None:
        """Lets the server go, unless a request is under way."""
        if self._lease and not self._requests:
            self._lease.release()
            self._warmed = None

    async def aclose(self) -> None:
        if self._idle:
            self._idle.cancel()
        if self._lease:
            self._lease.release()

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        self._requests += 1
        try:
            yield
        finally:
            self._requests -= 1
            if self._idle:
                self._idle.cancel()
            self._idle = asyncio.get_running_loop().call_later(IDLE_SECS, self.rest)

    async def _served(self, file: Path, emit: Emit, max_tokens: int) -> RemoteModel:
        self._lease = self._lease or Lease(self._paths, file, self._info.context_tokens)
        if not self._lease.address():
            emit(Status(f"Loading {self._info.name}"))
        address = await self._lease.acquire()

        async def key() -> str:
            return address.key

        # No wait is a stall here: another request may be ahead, and a dead server closes the connection.
        endpoint = Endpoint(self._clients, TRAITS.label, f"{address.url}/v1", key, stall_secs=None)
        choice = ModelChoice("local", self._info.name, context_tokens=self._info.context_tokens, vision=False)
        return RemoteModel(choice, endpoint, EmbeddedChat(self._speed, max_tokens))

    def _tell_speed(self, emit: Emit) -> None:
        reading, writing = self._speed.reading.per_sec, self._speed.writing.per_sec
        if reading and writing and not self._told_speed:
            self._told_speed = True
            emit(
                Notice(
                    f"On this machine {Path(self._info.name).name} reads {reading:.0f} tokens a second and writes "
                    f"{writing:.1f}. A larger model does better: choose Ollama or a provider in Settings."
                )
            )
