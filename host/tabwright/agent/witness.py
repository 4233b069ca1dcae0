"""Noting what a call was aimed at and what the page showed afterwards, so that a routine can check both."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from tabwright.bridge.link import BrowserLink
from tabwright.bridge.protocol.pages import Checked, DescribeRegion, ReadSigns
from tabwright.errors import TabwrightError
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.entries import InnerCall, Step
from tabwright.store.signs import Signs
from tabwright.tools.context import Caller
from tabwright.tools.guard import Guard
from tabwright.tools.pages import checked_page
from tabwright.tools.result import ToolResult
from tabwright.tools.schema import parse_arguments

LOOK_SECS = 3
STAMP = re.compile(r"\[w[a-z]{0,3}\d{1,3}\]")
ALERT = re.compile(r'^Dialog \(alert\): (".*")$', re.MULTILINE)
# Their plans hold no element.
REGION_TOOLS = ("get_tab_content", "read_table")
ONLY_LOOKING = ("hover", "scroll", "wait_for")
MAX_KEPT_CHARS = 2000

# Given a script's call and the way to make it, it makes that call.
Supervise = Callable[
    [str, dict[str, Any], Callable[[dict[str, Any]], Awaitable[tuple[ToolResult, Step]]]], Awaitable[ToolResult]
]


def as_inner_call(step: Step, result: ToolResult) -> InnerCall:
    """A script's calls may hold whole files, which a routine has no use for."""
    if len(str(step.arguments)) > MAX_KEPT_CHARS:
        kept = {name: value for name, value in step.arguments.items() if name not in ("content", "rows", "code")}
        step = replace(step, arguments=kept)
    return InnerCall(step, result.error.code if result.error else "", downloads_in(result.value))


def downloads_in(result: Any) -> list[str]:
    found = result.get("downloads") if isinstance(result, dict) else None
    return [one["path"] for one in found or [] if isinstance(one, dict) and "path" in one]


def as_object(arguments: Any) -> dict[str, Any]:
    """Some models encode the object twice."""
    given = parse_arguments(arguments) if isinstance(arguments, str) else arguments
    return given if isinstance(given, dict) else {}


async def witnessed(
    tool: str, given: Any, run: Callable[[], Awaitable[ToolResult]], browser: BrowserLink, guard: Guard, caller: Caller
) -> tuple[ToolResult, Step]:
    """Runs the call. A page that doesn't answer the extra look costs the step its signs, and nothing more."""
    arguments = as_object(given)
    regions = await _regions(arguments, browser, guard, caller) if tool in REGION_TOOLS else {}
    began = time.time()
    result = await run()
    plan, signs = result.plan, None
    if not result.error and result.tab_id is not None and (url := _address_after(tool, result)):
        page = Checked(result.tab_id, url, guard.blocked_sites(), guard.sites_of([url]))
        with suppress(TabwrightError, TimeoutError):
            async with asyncio.timeout(LOOK_SECS):
                signs = await browser.request(ReadSigns(page, began, reads_again=False))
    if signs:
        alerts = ALERT.findall(str(result.value.get("changes", "")))
        signs = with_dialogs(signs, [str(parse_arguments(one)) for one in alerts])
    targets = list(plan.elements) if plan else []
    before = plan.tab.url if plan and plan.tab else None
    return result, Step(tool, arguments, targets, result.tab_id, before, signs, regions, caller.parent is not None)


async def signs_now(tab_id: int, since: float, browser: BrowserLink, guard: Guard) -> Signs | None:
    """None while the tab is between pages, is closed, or is on a site that may not be seen."""
    with suppress(TabwrightError, TimeoutError):
        async with asyncio.timeout(LOOK_SECS):
            page = await checked_page(browser, guard, tab_id)
            if not guard.redact(page.tab):
                return await browser.request(ReadSigns(page.checked, since, reads_again=True))
    return None


def with_dialogs(signs: Signs, dialogs: list[str]) -> Signs:
    return replace(signs, messages=[*dialogs, *signs.messages], dialogs=dialogs)


def _address_after(tool: str, result: ToolResult) -> str | None:
    """Of a call that may have changed its page. The guard has admitted that address."""
    value = result.value if isinstance(result.value, dict) else {}
    if tool == "execute_script" and result.plan and result.plan.tab:
        return result.plan.tab.url
    if tool == "open_tab" or ("changes" in value and tool not in ONLY_LOOKING):
        return value.get("url")
    return None


async def _regions(
    arguments: dict[str, Any], browser: BrowserLink, guard: Guard, caller: Caller
) -> dict[str, ElementDescriptor]:
    regions = {}
    for name in ("selector", "next"):
        if isinstance(selector := arguments.get(name), str) and (stamp := STAMP.search(selector)):
            with suppress(TabwrightError, TimeoutError, ValueError, TypeError):  # the call itself says what is wrong
                async with asyncio.timeout(LOOK_SECS):
                    tab_id = arguments.get("tab_id", caller.default_tab)
                    page = await checked_page(browser, guard, None if tab_id is None else int(tab_id))
                    if not guard.redact(page.tab):
                        regions[stamp[0]] = await browser.request(DescribeRegion(page.checked, stamp[0]))
    return regions
