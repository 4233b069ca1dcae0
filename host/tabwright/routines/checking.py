"""Watching a tab until it is plain how a step went."""

import asyncio
import time

from tabwright.agent.agent import Agent
from tabwright.agent.steps import own_requests
from tabwright.agent.witness import POLL_SECS, Witness
from tabwright.bridge.protocol.pages import FindAgain
from tabwright.bridge.protocol.tabs import ListTabs
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.routines.judging import StepExpectation, Verdict, is_busy, judge_page
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.outcome import PENDING, PageOutcome
from tabwright.tools.pages import checked_page

LATE_WORDS_SECS = 4  # for a page that has its answer, and shows it after a timer
LATE_REFUSAL_SECS = 1.5  # where no words confirm a step
OTHER_SERVER_SECS = 10  # for a write that may never end, as a live connection doesn't
SLOW_SITE_SECS = 60
SLOW_DATA_SECS = 20


async def look(agent: Agent, tab_id: int, since: float) -> PageOutcome | None:
    return await Witness(agent.services.browser, agent.guard, agent.caller).look(tab_id, since)


async def verdict_on(
    agent: Agent, tab_id: int, since: float, page: PageOutcome | None, expectation: StepExpectation
) -> Verdict | None:
    """None if the step worked. `page` is what came with its result."""
    began = quiet_since = time.monotonic()
    earlier: Verdict | None = None
    while True:
        if page is None:
            verdict: Verdict | None = Verdict("unknown", phrase("page_unreadable_afterwards"), may_change=True)
            if all(tab.id != tab_id for tab in await agent.services.browser.request(ListTabs())):
                return (
                    None if expectation.expect and expectation.is_wordless else Verdict("unknown", phrase("tab_closed"))
                )
        else:
            verdict = judge_page(page, expectation)
        now = time.monotonic()
        if page is None or is_busy(page, expectation) or _awaits_data(page, now - began):
            quiet_since, earlier = now, None  # what it shows meanwhile is not its answer
        elif earlier and earlier.said and not (verdict and verdict.said) and expectation.is_wordless:
            return earlier  # a toast has come and gone
        else:
            earlier = verdict
        if verdict and not verdict.is_unchecked:
            if not verdict.may_change or now > min(quiet_since + LATE_WORDS_SECS, began + SLOW_SITE_SECS):
                return verdict
        elif page is None or not _may_yet_refuse(page, expectation, now - began, now - quiet_since):
            return verdict
        await asyncio.sleep(POLL_SECS)
        page = await look(agent, tab_id, since)


async def selector_for(agent: Agent, tab_id: int | None, element: ElementDescriptor, since: float) -> str:
    """Waits for it for as long as the page is fetching something. `since` is when the step before began."""
    browser, began = agent.services.browser, time.monotonic()
    while True:
        page = await checked_page(browser, agent.guard, tab_id)
        # What is missing tells of the page, so one that may not be seen is asked about first.
        await agent.guard.for_call().admit_arrival(page.tab)
        try:
            return await browser.request(FindAgain(page.checked, element))
        except TabwrightError as error:
            if error.code != "not_found" or time.monotonic() > began + SLOW_DATA_SECS:
                raise
            outcome = await look(agent, page.tab.id, since)
            if outcome and not outcome.is_loading and not _awaits_data(outcome, 0):
                # Its data may have come just now.
                return await browser.request(FindAgain(page.checked, element, is_patient=False))


def _may_yet_refuse(page: PageOutcome, expectation: StepExpectation, waited_secs: float, quiet_secs: float) -> bool:
    """Of a step against which nothing speaks so far."""
    writes = [sent for sent in page.requests if sent.is_write]
    if (
        not (expectation.expect.commits if expectation.expect else expectation.activates)
        or waited_secs > SLOW_SITE_SECS
    ):
        return False
    if not expectation.sends and any(sent.status == PENDING for sent in writes):
        return waited_secs < OTHER_SERVER_SECS
    is_judged = bool(writes or expectation.checks or expectation.is_last)
    return expectation.is_wordless and is_judged and expectation.activates and quiet_secs < LATE_REFUSAL_SECS


def _awaits_data(page: PageOutcome, waited_secs: float) -> bool:
    return waited_secs < SLOW_DATA_SECS and any(sent.status == PENDING for sent in own_requests(page))
