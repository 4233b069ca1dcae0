"""What a tool's handler is given besides its arguments."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from typing import Any

from tabwright.errors import TabwrightError
from tabwright.events import Approval, Emit, Event, Question, Task
from tabwright.models.base import ToolSpec
from tabwright.phrases import Phrase, phrase
from tabwright.store.entries import Changed, Step
from tabwright.tools.guard import Guard
from tabwright.tools.plan import Plan
from tabwright.tools.result import ToolResult
from tabwright.tools.services import Services

RunInner = Callable[[Any], Awaitable[ToolResult]]


def _ignore(event: Event) -> None:
    pass


@dataclass
class Caller:
    """One user of the tools: an agent, a sub-agent, an MCP client or a run of `tabwright call`."""

    emit: Emit = _ignore
    tool_names: Collection[str] = ()  # so that a hint names only tools that it has
    default_tab: int | None = None
    pinned: bool = False  # a sub-agent that was given a tab keeps it as its default
    read_only: bool = False
    is_model: bool = False  # a program gets a whole table
    sees_images: bool = False
    wants_data: bool = False  # a page's controls or a typed table, beside the text
    keeps_forms: bool = False  # one is only being filled in, so the page may not send it
    parent: "Context | None" = None  # for a sub-agent: the call that started it
    tasks: list[Task] = field(default_factory=list)
    progress: dict[str, Callable[[], Phrase]] = field(default_factory=dict)  # by id: what a running script has done
    is_recorded: bool = False  # its calls become steps
    inner_steps: dict[str, list[Step]] = field(default_factory=dict)  # by the id of a running script or sub-agent
    accepted_questions: list[str] | None = None  # if given, a page's dialog that asks anything else is dismissed
    # Given the tool, its arguments and its plan, once the guard has admitted a call. It may still refuse it.
    before_execute: Callable[[str, dict[str, Any], Plan], Awaitable[None]] | None = None
    # None where nobody can be asked, or no sub-agent can be started.
    ask: Callable[[Question, "asyncio.Future[str] | None"], Awaitable[str]] | None = None
    # Puts the questions of a routine that it runs to its user. It gives None if nobody answered.
    relay: Callable[[Question | Approval], Awaitable[str | None]] | None = None
    adopt_changes: Callable[[list[Changed]], None] = lambda changes: None  # of such a routine, for its own receipt
    conversation: str = ""  # the id of the one whose agent it is
    delegate: Callable[["Delegation", "Context"], Awaitable[str]] | None = None
    # By a script's call id: what stands around each of its calls, given the tool, the arguments and the way to run it.
    around_inner: dict[str, Callable[[str, Any, "RunInner"], Awaitable["ToolResult"]]] = field(default_factory=dict)

    def turn_to(self, tab_id: int) -> None:
        if not self.pinned:
            self.default_tab = tab_id

    def forget_tab(self, closed_id: int) -> None:
        if self.default_tab == closed_id and not self.pinned:
            self.default_tab = None


@dataclass(frozen=True)
class Delegation:
    prompt: str
    description: str
    type: str
    tab_id: int | None


@dataclass
class Context:
    """One call."""

    services: Services  # only those that the call's plan needs
    caller: Caller
    guard: Guard
    tool_name: str
    call_id: str = ""
    began: float = field(default_factory=time.time)
    deadline: asyncio.Timeout | None = None
    outer: "Context | None" = None  # the call that made this one, such as a script's
    # For the calls that a call makes.
    run: "Callable[[str, Any, Caller, Guard, str, Context | None], Awaitable[ToolResult]] | None" = None
    definitions: Callable[[], Awaitable[list[ToolSpec]]] | None = None  # of the caller's tools
    _pauses: int = 0
    _left: float | None = None

    @property
    def wants_whole(self) -> bool:
        """A script's results are never cut."""
        return self.outer is not None

    @property
    def gives_images(self) -> bool:
        return self.caller.sees_images and self.outer is None

    def timeout(self, default: float) -> float:
        """The user's `timeout_secs` for this tool, or else the default."""
        return self.services.config.settings.tool(self.tool_name).timeout_secs or default

    def tab_id_or_default(self, tab_id: int | None) -> int | None:
        return self.caller.default_tab if tab_id is None else tab_id

    @asynccontextmanager
    async def time_limit(self, default_secs: float | None, *, is_command: bool = False) -> AsyncIterator[None]:
        seconds = self.timeout(default_secs) if default_secs else None
        if seconds and is_command:
            seconds = self.services.config.settings.runtime.capped(seconds)
        deadline = self.deadline = asyncio.timeout(seconds)
        try:
            async with deadline:
                yield
        except TimeoutError:
            if not deadline.expired():
                raise
            raise TabwrightError("timeout", phrase("tool_timeout", tool=self.tool_name, seconds=seconds or 0)) from None

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """Time spent in here counts against no timeout."""
        deadline, now = self.deadline, asyncio.get_running_loop().time
        if deadline and not self._pauses and not deadline.expired() and (due := deadline.when()) is not None:
            self._left = due - now()
            deadline.reschedule(None)
        self._pauses += 1
        try:
            with self.caller.parent.off_the_clock() if self.caller.parent else nullcontext():
                yield
        finally:
            self._pauses -= 1
            if deadline and not self._pauses and self._left is not None:
                with suppress(RuntimeError):  # the call has ended meanwhile
                    deadline.reschedule(now() + self._left)
