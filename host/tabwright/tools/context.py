"""What a tool's handler is given besides its arguments."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from typing import Any

from tabwright.bridge.protocol.pages import Control, Survey, SurveyPage
from tabwright.bridge.protocol.tabs import GetTab, Tab
from tabwright.events import Emit, Event, Question, Task
from tabwright.tools.access import Guard
from tabwright.tools.services import Services


def _ignore(event: Event) -> None:
    pass


@dataclass
class Caller:
    """One user of the tools: an agent, a sub-agent, an MCP client or a run of `tabwright call`."""

    emit: Emit = _ignore
    tool_names: Collection[str] = ()  # so that a hint names only tools that it has
    default_tab: int | None = None
    pinned: bool = False  # a sub-agent that was given a tab keeps it as its default
    max_length: int | None = None  # the longest text of a result that suits the model
    read_only: bool = False
    lists_controls: bool = False  # it wants a page's controls as data, beside the text
    parent: "Context | None" = None  # for a sub-agent: the call that started it
    tasks: list[Task] = field(default_factory=list)
    # None where nobody can be asked, or no sub-agent can be started.
    ask: Callable[[Question], Awaitable[str]] | None = None
    delegate: Callable[["Delegation", "Context"], Awaitable[str]] | None = None

    def turn_to(self, tab_id: int) -> None:
        if not self.pinned:
            self.default_tab = tab_id


@dataclass(frozen=True)
class Delegation:
    prompt: str
    description: str
    type: str
    tab_id: int | None


@dataclass
class Context:
    """One call."""

    services: Services
    caller: Caller
    guard: Guard
    tool_name: str
    call_id: str = ""
    deadline: asyncio.Timeout | None = None
    # Passed from a tool's `access` function to its handler, so that what was checked is what runs.
    prepared: Any = None
    # For a page action: its target by role, name and context, by which a routine finds it again.
    target: Any = None
    controls: list[Control] = field(default_factory=list)  # of the page that was read, if the caller lists them
    checked_tab: Tab | None = None
    _pauses: int = 0
    _left: float | None = None

    def timeout(self, default: float) -> float:
        """The user's `timeout_secs` for this tool, or else the default."""
        return self.services.config.settings.tool(self.tool_name).timeout_secs or default

    async def tab(self, tab_id: int | None) -> Tab:
        """That tab, or the default one. Looked up once, so the handler gets the address that was checked."""
        if self.checked_tab is None:
            self.checked_tab = await self.services.browser.request(GetTab(self._meant(tab_id)))
        return self.checked_tab

    async def survey(self, tab_id: int | None, *selectors: str | None, for_secrets: bool = False) -> Survey:
        """Like `tab`, with a look at its page."""
        call = SurveyPage(self._meant(tab_id), self.guard.blocked_sites(), list(selectors), for_secrets)
        survey = await self.services.browser.request(call)
        self.checked_tab = survey.tab
        return survey

    def _meant(self, tab_id: int | None) -> int | None:
        return self.caller.default_tab if tab_id is None else tab_id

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
