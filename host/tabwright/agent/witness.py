"""Making a `Step` of a call: what it was aimed at, and what it did."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from tabwright.agent.steps import took_effect, traits_of
from tabwright.bridge.link import BrowserLink
from tabwright.bridge.protocol.pages import Checked, DescribeRegion, ReadOutcome
from tabwright.errors import TabwrightError
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.entries import Step
from tabwright.store.outcome import PageOutcome
from tabwright.tools.context import Caller
from tabwright.tools.guard import Guard
from tabwright.tools.pages import checked_page
from tabwright.tools.result import ToolResult
from tabwright.tools.schema import parse_arguments

LOOK_SECS = 5
POLL_SECS = 0.25
STAMP = re.compile(r"\[w[a-z]{0,3}\d{1,3}\]")
MAX_KEPT_CHARS = 2000

Observed = tuple[ToolResult, Step]
# Given a script's call and the way to make it, it makes that call.
Supervise = Callable[[str, dict[str, Any], Callable[[dict[str, Any]], Awaitable[Observed]]], Awaitable[ToolResult]]


@dataclass(frozen=True)
class Witness:
    """It needs no conversation. A page that doesn't answer its extra looks costs a step its details, and no more."""

    browser: BrowserLink
    guard: Guard
    caller: Caller

    async def observe(
        self, tool: str, given: Any, run: Callable[[], Awaitable[ToolResult]], inner: Sequence[Step] = ()
    ) -> Observed:
        """Runs the call. `inner` gets the steps of its script or its sub-agent meanwhile."""
        arguments, traits = as_object(given), traits_of(tool)
        regions = await self._regions(arguments) if traits.names_region else {}
        began = time.time()
        result = await run()
        plan, fields = result.plan, result.value if isinstance(result.value, dict) else {}
        before = plan.tab if plan else None
        tab_id = before.id if before and result.tab_id is None else result.tab_id
        outcome = replace(result.outcome, error=result.error.code if result.error else None)
        if isinstance(exit_code := fields.get("exit_code"), int):  # an MCP server's result may hold anything
            outcome.exit_code, outcome.timed_out = exit_code, fields.get("timed_out") is True
        # The guard has admitted both addresses.
        url = fields.get("url") or (before and before.url)
        if traits.shows_outcome and result.has_run and tab_id is not None and url:
            page = Checked(tab_id, url, self.guard.blocked_sites(), self.guard.sites_of([url]))
            with suppress(TabwrightError, TimeoutError):
                async with asyncio.timeout(LOOK_SECS):
                    outcome.page = await self.browser.request(ReadOutcome(page, began, reads_again=False))
            if traits.presses(arguments) and not result.error:
                outcome.page = await self._arrived(tab_id, began, outcome.page)
        targets = list(plan.elements) if plan else []
        step = Step(tool, arguments, targets, tab_id, before.url if before else None, outcome, regions, list(inner))
        if plan and result.has_run:
            outcome.took_effect = took_effect(step, plan)
        return result, step

    async def look(self, tab_id: int, since: float) -> PageOutcome | None:
        """None while the tab is between pages, is closed, or is on a site that may not be seen."""
        with suppress(TabwrightError, TimeoutError):
            async with asyncio.timeout(LOOK_SECS):
                page = await checked_page(self.browser, self.guard, tab_id)
                if not self.guard.redact(page.tab):
                    return await self.browser.request(ReadOutcome(page.checked, since, reads_again=True))
        return None

    async def _arrived(self, tab_id: int, since: float, page: PageOutcome | None) -> PageOutcome | None:
        """A page's script may leave for the next page just as its action ends."""
        if page is None or page.is_unreadable:
            await asyncio.sleep(POLL_SECS)
            page = await self.look(tab_id, since) or page
        deadline = time.monotonic() + LOOK_SECS
        while page and page.is_arriving and time.monotonic() < deadline:
            await asyncio.sleep(POLL_SECS)
            page = await self.look(tab_id, since) or page
        return page

    async def _regions(self, arguments: dict[str, Any]) -> dict[str, ElementDescriptor]:
        regions = {}
        for name in ("selector", "next"):
            if isinstance(selector := arguments.get(name), str) and (stamp := STAMP.search(selector)):
                with suppress(TabwrightError, TimeoutError, ValueError, TypeError):  # the call says what is wrong
                    async with asyncio.timeout(LOOK_SECS):
                        tab_id = arguments.get("tab_id", self.caller.default_tab)
                        page = await checked_page(self.browser, self.guard, None if tab_id is None else int(tab_id))
                        if not self.guard.redact(page.tab):
                            regions[stamp[0]] = await self.browser.request(DescribeRegion(page.checked, stamp[0]))
        return regions


def without_bulk(step: Step) -> Step:
    """A script's calls may hold whole files, which no reader of steps has a use for."""
    traits = traits_of(step.tool)
    if len(str(step.arguments)) <= MAX_KEPT_CHARS or traits.typed:
        return step
    kept = {name: value for name, value in step.arguments.items() if name not in (traits.text, traits.code)}
    return replace(step, arguments=kept)


def as_object(arguments: Any) -> dict[str, Any]:
    """Some models encode the object twice."""
    given = parse_arguments(arguments) if isinstance(arguments, str) else arguments
    return given if isinstance(given, dict) else {}
