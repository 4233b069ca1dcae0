"""Leaving a tab to the user, as for a login, and learning afterwards what they changed."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from tabwright.bridge.link import BrowserLink
from tabwright.bridge.protocol.lending import LendTab, PrepareLoan, TakeBack
from tabwright.bridge.protocol.tabs import ActivateTab
from tabwright.errors import TabwrightError
from tabwright.events import Question
from tabwright.phrases import Phrase
from tabwright.tools.excerpt import part_of
from tabwright.tools.guard import Guard
from tabwright.tools.notes import changed_text
from tabwright.tools.pages import MAX_CHANGES, checked_page
from tabwright.tools.plan import Effect, PageUse, Plan

DONE, SKIP = "done", "skip"
UNCHANGED = "Nothing changed."
# Given a question, and what gives its answer if the user doesn't.
Ask = Callable[[Question, "asyncio.Future[str] | None"], Awaitable[str]]


async def hand_over(
    browser: BrowserLink, guard: Guard, ask: Ask, tab_id: int, request: Phrase | str, *, in_front: bool = True
) -> str:
    """Waits as long as it takes. Gives `DONE`, also once the user is through a login, or `SKIP`, or their own words."""

    async def answer_of(loan: Awaitable[str]) -> str:
        return DONE if await loan == "signed_in" else SKIP

    said = request if isinstance(request, Phrase) else None
    question = Question(uuid.uuid4().hex, str(request), tab_id=tab_id, phrase=said)
    async with lent(browser, guard, tab_id, until_signed_in=True) as loan:
        if in_front:
            await browser.request(ActivateTab(tab_id))
        by_itself = asyncio.create_task(answer_of(loan))
        try:
            answer = await ask(question, by_itself)
        finally:
            by_itself.cancel()
    return answer.lower() if answer.lower() in (DONE, SKIP) else answer


@asynccontextmanager
async def lent(
    browser: BrowserLink, guard: Guard, tab_id: int, *, until_signed_in: bool = False
) -> AsyncIterator[Awaitable[str]]:
    """Meanwhile nothing in the tab is read, recorded or answered. It gives what ends the loan early."""
    page = await checked_page(browser, guard, tab_id)
    await browser.request(PrepareLoan(page.checked, may_read=not guard.redact(page.tab)))
    loan = asyncio.create_task(browser.request(LendTab(tab_id, until_signed_in)))
    try:
        await asyncio.sleep(0)  # so that it is on its way before the user is told
        yield loan
    finally:
        loan.cancel()
        await asyncio.gather(loan, return_exceptions=True)


async def changes_by_user(
    browser: BrowserLink, guard: Guard, tab_id: int, tool: str, *, may_ask: bool
) -> dict[str, Any]:
    """After a loan. The user may have taken the tab anywhere, so it is judged like any other read."""
    try:
        page = await checked_page(browser, guard, tab_id)
    except TabwrightError as error:
        if error.code != "not_found":
            raise
        return {"tab_id": tab_id, "url": None, "changes": "The user closed the tab."}
    guard, tab = guard.for_call(), page.tab
    if may_ask or not guard.redact(tab):
        with suppress(TabwrightError):
            reads = [PageUse(tab_id, url, "reads") for url in dict.fromkeys(page.urls)]
            await guard.admit(tool, Plan(effect=Effect.READS, detail=tab.url, pages=reads, tab=tab))
            acted = await browser.request(TakeBack(page.checked))
            await guard.admit_arrival(acted.tab)
            part = part_of(changed_text(acted), 0, MAX_CHANGES)
            lines = [f"Navigated to {acted.tab.url}" if acted.navigated else "", part.content.rstrip()]
            lines.append("(Cut. get_tab_content has the rest.)" if part.truncated else "")
            told = {"tab_id": tab_id, "url": acted.tab.url, "changes": "\n".join(filter(None, lines)) or UNCHANGED}
            guard.saw_result(told)
            return told
    hidden = guard.redact(tab)
    return {"tab_id": tab_id, "url": hidden["site"] if hidden else tab.url, "changes": "The page was not read."}
