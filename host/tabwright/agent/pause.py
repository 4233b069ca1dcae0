"""Holding a run between two steps, while the user has its tabs."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from typing import Any

from tabwright.bridge.link import BrowserLink
from tabwright.errors import TabwrightError
from tabwright.events import Emit, Paused
from tabwright.tools.guard import Guard
from tabwright.tools.handing_over import UNCHANGED, changes_by_user, lent

MAX_TABS = 8


class Pause:
    """Shared by an agent and its sub-agents. `tabs` gives those of the run, the latest last, and their guard."""

    def __init__(self, browser: BrowserLink, emit: Emit, tabs: Callable[[], tuple[list[int], Guard]]) -> None:
        self._browser, self._emit, self._tabs = browser, emit, tabs
        self._continued = asyncio.Event()
        self._continued.set()
        self._idle = asyncio.Event()
        self._idle.set()
        self._calls = 0
        self._holding: asyncio.Task[None] | None = None
        self.reports: list[list[dict[str, Any]]] = []  # for each pause of this run, the tabs that the user changed

    @property
    def is_wanted(self) -> bool:
        return not self._continued.is_set()

    def set(self, *, paused: bool) -> None:
        if paused != self.is_wanted:
            self._continued.clear() if paused else self._continued.set()
            self._emit(Paused("pausing" if paused else "continued"))

    async def hold(self) -> None:
        """Called between two steps. Returns at once unless the user has paused."""
        while self.is_wanted or (self._holding and not self._holding.done()):
            if not self._holding or self._holding.done():
                self._holding = asyncio.create_task(self._lend_tabs())
            await asyncio.shield(self._holding)

    @contextmanager
    def call_under_way(self) -> Iterator[None]:
        """The tabs are not the user's until every sub-agent's call has ended."""
        self._calls += 1
        self._idle.clear()
        try:
            yield
        finally:
            self._calls -= 1
            if not self._calls:
                self._idle.set()

    def end_run(self) -> None:
        if self._holding:
            self._holding.cancel()
        self._holding, self.reports = None, []
        self._continued.set()

    async def _lend_tabs(self) -> None:
        await _either(self._idle.wait(), self._continued.wait())
        if not self.is_wanted:
            return
        tab_ids, guard = self._tabs()
        lent_ids = []
        async with AsyncExitStack() as loans:
            for tab_id in tab_ids[-MAX_TABS:]:
                with suppress(TabwrightError):  # it has closed
                    await loans.enter_async_context(lent(self._browser, guard, tab_id))
                    lent_ids.append(tab_id)
            if self.is_wanted:
                self._emit(Paused("held"))
            await self._continued.wait()
        changed = []
        for tab_id in lent_ids:
            with suppress(TabwrightError):
                changed.append(await changes_by_user(self._browser, guard, tab_id, "pause", may_ask=False))
        self.reports.append([tab for tab in changed if tab["changes"] != UNCHANGED])


async def _either(*waits: Awaitable[object]) -> None:
    tasks = [asyncio.ensure_future(wait) for wait in waits]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
