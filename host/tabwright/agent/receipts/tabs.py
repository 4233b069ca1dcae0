"""The tabs of a run. Its own are grouped, and closed if it only read them. Moving the user's is a change."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from tabwright.agent.permissions.sites import place
from tabwright.agent.receipts.items import Change, new_id
from tabwright.agent.steps import traits_of
from tabwright.bridge.link import BrowserLink
from tabwright.bridge.protocol.tabs import CloseUnused, GroupTab, Tab
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.store.entries import Step
from tabwright.store.reversals import MovedTab
from tabwright.tools.plan import Effect, Plan
from tabwright.tools.summaries import short

TIDY_SECS = 3


class RunTabs:
    def __init__(self, browser: BrowserLink, owner: str, title: Callable[[], str]) -> None:
        self._browser, self._owner, self._title = browser, owner, title
        self.used: dict[int, None] = {}  # in the order of their last use
        self._opened: set[int] = set()
        self._read: dict[int, str] = {}  # where each was when it was last read
        self._kept: set[int] = set()
        self._moved: dict[int, tuple[str, Tab]] = {}

    def begin_receipt(self) -> None:
        self._moved.clear()

    async def follow(self, step: Step, plan: Plan, url_after: str | None) -> list[Change]:
        traits, tab = traits_of(step.tool), plan.tab
        is_new = traits.opens_tab and tab is None
        for opened in [*step.outcome.new_tabs, *([step.tab_id] if is_new and step.tab_id is not None else [])]:
            self._opened.add(opened)
            with suppress(TabwrightError):  # it has closed, or is a pop-up
                await self._browser.request(GroupTab(opened, self._owner, self._title()))
        tab_id = plan.hands_over if step.tab_id is None else step.tab_id
        if tab_id is None:
            return []
        self.used.pop(tab_id, None)
        self.used[tab_id] = None
        if plan.effect is Effect.ACTS or traits.brings_to_front or plan.hands_over is not None:
            self._kept.add(tab_id)
        elif traits.reading and url_after and not step.outcome.error:
            self._read[tab_id] = url_after
        if tab is None or tab.id in self._opened or (url_after and _same_page(url_after, tab.url)):
            return []
        item_id, first = self._moved.setdefault(tab.id, (new_id(), tab))
        if url_after and _same_page(url_after, first.url):
            return [Change(item_id)]
        title = short(first.title or first.url)
        said = (
            phrase("receipt_tab_moved", title=title, url=short(url_after))
            if url_after
            else phrase("receipt_tab_closed", title=title)
        )
        can_return = first.url.startswith(("http:", "https:")) or first.url == "about:blank"
        back = MovedTab(tab.id, first.url, title, tab.window_id, tab.index, tab.active, url_after)
        return [Change(item_id, "tab", place(first.url).site, said, reversal=back if can_return else None)]

    async def tidy(self) -> list[int]:
        """At the end of a job. A tab that was worked, or was opened and never read, is there for the user."""
        read = {tab_id: url for tab_id, url in self._read.items() if tab_id in self._opened - self._kept}
        self.used, self._opened, self._read, self._kept = {}, set(), {}, set()
        with suppress(TabwrightError, TimeoutError):
            async with asyncio.timeout(TIDY_SECS):
                return await self._browser.request(CloseUnused(read)) if read else []
        return []


def _same_page(url: str, other: str) -> bool:
    return url == other or ("#/" not in url + other and url.partition("#")[0] == other.partition("#")[0])
