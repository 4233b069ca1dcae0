"""How a module of this package says which call it answers, and how a call finds that answer."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar, get_type_hints

import msgspec

from tabwright.agent.conversations import Conversations
from tabwright.agent.toolbox import Toolbox
from tabwright.bridge.protocol.base import HostCall, SocketCall
from tabwright.discovery import members
from tabwright.errors import TabwrightError, as_known
from tabwright.phrases import phrase, verbatim
from tabwright.plugins.catalog import Plugins
from tabwright.tools.services import Services

C = TypeVar("C", bound=HostCall[Any])


@dataclass(frozen=True)
class App:
    """The wired-up product, for a handler or a command to use."""

    services: Services
    plugins: Plugins
    toolbox: Toolbox
    conversations: Conversations


@dataclass(frozen=True)
class Handler:
    call: type[HostCall[Any]]
    answer: Callable[[Any, App], Awaitable[Any]]


@dataclass(frozen=True)
class Job:
    """As a decorator: a function that a browser's host runs in the background, from its start."""

    run: Callable[[App], Awaitable[None]]


def handler(answer: Callable[[C, App], Awaitable[Any]]) -> Handler:
    """Makes a function answer the call that is the type of its first parameter."""
    return Handler(next(iter(get_type_hints(answer).values())), answer)


class Dispatcher:
    def __init__(self, app: App) -> None:
        found = list(members("tabwright.service"))
        self._app = app
        self._handlers = {one.call.__struct_config__.tag: one for one in found if isinstance(one, Handler)}
        self._jobs = [one for one in found if isinstance(one, Job)]
        self._running: list[asyncio.Task[None]] = []

    async def answer(self, method: str, call: msgspec.Raw) -> Any:
        if not (found := self._handlers.get(method)):
            raise TabwrightError("unknown_method", phrase("host_lacks_method", method=method))
        try:
            decoded = msgspec.json.decode(call, type=found.call)
        except msgspec.ValidationError as error:
            raise TabwrightError("invalid_arguments", verbatim(str(error))) from None
        return await found.answer(decoded, self._app)

    def serves_socket(self, method: str) -> bool:
        return method in self._handlers and issubclass(self._handlers[method].call, SocketCall)

    def start_jobs(self) -> None:
        self._running = [asyncio.create_task(self._run(job)) for job in self._jobs]

    async def aclose(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    async def _run(self, job: Job) -> None:
        try:
            await job.run(self._app)
        except Exception as error:
            as_known(error)
