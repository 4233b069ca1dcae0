"""Watching a tab until it is plain how a step went."""

import asyncio
import re
import time

from tabwright.agent.agent import Agent
from tabwright.agent.witness import STAMP, signs_now, with_dialogs
from tabwright.bridge.protocol.pages import FindAgain
from tabwright.bridge.protocol.tabs import ListTabs
from tabwright.errors import TabwrightError
from tabwright.routines.expectations import is_write, own_requests
from tabwright.routines.judging import Standard, Verdict, is_busy, judge_page
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.signs import PENDING, Signs
from tabwright.tools.pages import checked_page

POLL_SECS = 0.25
LATE_WORDS_SECS = 4  # for a page that has its answer, and shows it after a timer
LATE_REFUSAL_SECS = 1.5  # where no words confirm a step
OTHER_SERVER_SECS = 10  # for a write that may never end, as a live connection doesn't
SLOW_SITE_SECS = 60
SLOW_DATA_SECS = 20
FOR_THE_MODEL = re.compile(
    r"\bread (it|the page)\b|annotation|selector|tell the user|another way|choose one|your tools|a new call"
    r"|^(call|pass|give|use) |\b(get_tab_content|press_key|opfs_\w+|tab_id)\b",
    re.IGNORECASE,
)


async def look(agent: Agent, tab_id: int, since: float) -> Signs | None:
    return await signs_now(tab_id, since, agent.services.browser, agent.guard)


async def verdict_on(
    agent: Agent, tab_id: int, since: float, signs: Signs | None, standard: Standard
) -> Verdict | None:
    """None if the step worked. `signs` are those that came with its result."""
    began = quiet_since = time.monotonic()
    dialogs = signs.dialogs if signs else []
    said = ""
    while True:
        if signs is None:
            verdict: Verdict | None = Verdict("unknown", "The page can't be read afterwards.", may_change=True)
            if all(tab.id != tab_id for tab in await agent.services.browser.request(ListTabs())):
                is_usual = not (standard.expect and standard.expect.says)
                return None if is_usual else Verdict("unknown", "The tab closed.")
        else:
            verdict = judge_page(signs, standard)
        now = time.monotonic()
        if signs is None or is_busy(signs, standard) or _awaits_data(signs, now - began):
            quiet_since = now
        if verdict:
            said = verdict.said = verdict.said or said  # a toast may have gone since
            if not verdict.may_change or now > min(quiet_since + LATE_WORDS_SECS, began + SLOW_SITE_SECS):
                return verdict
        elif signs is None or not _may_yet_refuse(signs, standard, now - began, now - quiet_since):
            return None
        await asyncio.sleep(POLL_SECS)
        if signs := await look(agent, tab_id, since):
            signs = with_dialogs(signs, dialogs)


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
            signs = await look(agent, page.tab.id, since)
            if signs and not signs.is_loading and not _awaits_data(signs, 0):
                # Its data may have come just now.
                return await browser.request(FindAgain(page.checked, element, is_patient=False))


def in_plain_words(error: TabwrightError) -> str:
    """A tool's error advises a model, which is of no use to a person."""
    message = re.sub(r" ?\{[^{}]*\}", "", error.message)
    sentences = re.split(r"(?<=[.!?]) (?=[A-Z])", STAMP.sub("The element", message))
    return " ".join(one for one in sentences if not FOR_THE_MODEL.search(one)) or "The step could not be done."


def _may_yet_refuse(signs: Signs, standard: Standard, waited_secs: float, quiet_secs: float) -> bool:
    """Of a step that seems to have worked."""
    expect, writes = standard.expect, list(filter(is_write, signs.requests))
    if not (expect.commits if expect else standard.activates) or waited_secs > SLOW_SITE_SECS:
        return False
    if not (expect and expect.sends) and any(one.status == PENDING for one in writes):
        return waited_secs < OTHER_SERVER_SECS
    is_wordless = not expect.says if expect else not signs.fresh
    return is_wordless and bool(writes) and standard.activates and quiet_secs < LATE_REFUSAL_SECS


def _awaits_data(signs: Signs, waited_secs: float) -> bool:
    return waited_secs < SLOW_DATA_SECS and any(one.status == PENDING for one in own_requests(signs))
