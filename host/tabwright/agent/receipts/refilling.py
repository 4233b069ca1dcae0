"""Entering a form's earlier values again. Nothing is typed unless the form still shows what the run left there."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import Any

from msgspec.structs import replace

from tabwright.agent.agent import Agent
from tabwright.agent.permissions.guard import UserGuard
from tabwright.agent.receipts.answers import answer_to
from tabwright.agent.receipts.forms import label_of
from tabwright.agent.witness import Witness
from tabwright.bridge.protocol.pages import FindAgain, ReadValue
from tabwright.bridge.protocol.tabs import CloseTab, GetTab
from tabwright.errors import TabwrightError
from tabwright.events import Outcome
from tabwright.phrases import Phrase, joined, phrase
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.entries import Step
from tabwright.store.masking import has_mask
from tabwright.store.outcome import FieldEdit
from tabwright.store.reversals import Fields, Press
from tabwright.tools.context import Caller
from tabwright.tools.handing_over import SKIP, hand_over
from tabwright.tools.pages import checked_page
from tabwright.tools.summaries import short

PATIENCE_SECS = 3  # for a page that draws its form, or fills it in, after it has loaded
RETRY_SECS = 0.2
MISSING = ("not_found", "ambiguous", "stale", "hidden", "mismatch")

Holds = Callable[[FieldEdit, str | None], bool]


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    said: Phrase


class Refilling:
    """Saved records are opened in one background tab, one after another."""

    def __init__(self, agent: Agent) -> None:
        self._agent, self._browser = agent, agent.services.browser
        self.guard = UserGuard(agent.services.config)
        self._caller = Caller(is_recorded=True, accepted_questions=[])
        self._witness = Witness(self._browser, self.guard, self._caller)
        self._own_tab: int | None = None
        self._without_login: set[str] = set()

    async def undo(self, fields: Fields) -> Verdict:
        if any(has_mask(edit.before or "") for edit in fields.edits):
            return Verdict(
                "failed", phrase("undo_failed_for", record=fields.record, cause=phrase("receipt_values_lost"))
            )
        if fields.is_saved:
            return await self._undo_saved(fields)
        if not await self._is_still_open(fields):
            return Verdict("failed", phrase("undo_form_gone", record=fields.record))
        form = _FormInTab(self, fields.tab_id, fields)
        held = await form.values(_holds_after)
        # Nothing is sent, so each field stands for itself.
        untouched = [edit for edit, value in zip(fields.edits, held, strict=True) if _holds_after(edit, value)]
        await form.refill(untouched)
        others = [(edit, value) for edit, value in zip(fields.edits, held, strict=True) if edit not in untouched]
        for edit, value in others:
            if not _holds_before(edit, value):
                return _left(fields, edit, value)
        return await form.checked(phrase("undo_refilled", record=fields.record))

    async def call(self, tool: str, **arguments: Any) -> Step:
        self._caller.tool_names = [tool]

        async def run() -> Any:
            return await self._agent.toolbox.call(tool, arguments, self._caller, self.guard)

        result, step = await self._witness.observe(tool, arguments, run)
        result.require()
        return step

    async def press(self, press: Press, tab_id: int, selector: str, questions: list[str]) -> Step:
        self._caller.accepted_questions = questions
        try:
            return await self.call(press.tool, **press.arguments, selector=selector, tab_id=tab_id)
        finally:
            self._caller.accepted_questions = []

    async def find(self, tab_id: int, described: ElementDescriptor) -> str | None:
        page = await checked_page(self._browser, self.guard, tab_id)
        return await _unless_missing(self._browser.request(FindAgain(page.checked, described, is_patient=False)))

    async def value(self, tab_id: int, selector: str) -> str | None:
        page = await checked_page(self._browser, self.guard, tab_id)
        return await _unless_missing(self._browser.request(ReadValue(page.checked, selector)))

    async def close(self) -> None:
        if self._own_tab is not None:
            with suppress(TabwrightError):  # the user has closed it
                await self._browser.request(CloseTab(self._own_tab))

    async def _undo_saved(self, fields: Fields) -> Verdict:
        form = await self._opened(fields)
        held = list(zip(fields.edits, await form.values(_holds_after), strict=True))
        if others := [(edit, value) for edit, value in held if not _holds_after(edit, value)]:
            if all(_holds_before(edit, value) for edit, value in held):
                return Verdict("unknown", phrase("undo_shows_earlier", record=fields.record))
            return _left(fields, *others[0])
        await form.refill(fields.edits)
        answer = await form.save()
        try:
            return await (await self._opened(fields)).checked(phrase("undo_saved", record=fields.record), answer)
        except TabwrightError as error:
            return Verdict("unknown", phrase("undo_unchecked", record=fields.record, cause=error.phrase))

    async def _opened(self, fields: Fields) -> "_FormInTab":
        step = await self._load(fields.url)
        assert step.tab_id is not None
        form, site = _FormInTab(self, step.tab_id, fields), self.guard.site_of(fields.url)
        # A settings page may have an empty password field of its own.
        if not (step.outcome.page and step.outcome.page.wants_login) or await form.is_there():
            return form
        ask, request = self._agent.caller.ask, phrase("sign_in_please", site=site)
        if (
            site in self._without_login
            or not ask
            or await hand_over(self._browser, self.guard, ask, step.tab_id, request) == SKIP
        ):
            self._without_login.add(site)
            raise TabwrightError("denied", phrase("undo_needs_login", site=site))
        step = await self._load(fields.url)
        assert step.tab_id is not None
        return _FormInTab(self, step.tab_id, fields)

    async def _load(self, url: str) -> Step:
        if self._own_tab is not None:
            try:
                # From the same address, a browser may keep the page or what was typed into it.
                await self.call("open_tab", url="about:blank", tab_id=self._own_tab, active=False)
            except TabwrightError as error:
                if error.code != "not_found":
                    raise
                self._own_tab = None
        step = await self.call("open_tab", url=url, tab_id=self._own_tab, active=False)
        self._own_tab = step.tab_id
        return step

    async def _is_still_open(self, fields: Fields) -> bool:
        with suppress(TabwrightError):
            return (await self._browser.request(GetTab(fields.tab_id))).url == fields.url
        return False


class _FormInTab:
    def __init__(self, refilling: Refilling, tab_id: int, fields: Fields) -> None:
        self._refilling, self._tab_id, self._fields = refilling, tab_id, fields
        self._is_renamed = True  # the page shows the run's values, also where it names the record

    async def is_there(self) -> bool:
        with suppress(TabwrightError):
            return await self._selector(self._fields.edits[0]) is not None
        return False

    async def values(self, is_wanted: Holds) -> list[str | None]:
        """None for a field that isn't there."""
        values: list[str | None] = []
        patience: float = PATIENCE_SECS
        for edit in self._fields.edits:
            values.append(value := await self._value(edit, is_wanted, patience))
            if not is_wanted(edit, value):
                patience = 0  # the page has had its time
        return values

    async def refill(self, edits: list[FieldEdit]) -> None:
        for edit in edits:
            if edit.field.role == "radio" and edit.before == "false":
                continue  # choosing the earlier one clears it
            if not (selector := await self._reach(partial(self._selector, edit))):
                raise TabwrightError("not_found", phrase("undo_control_missing", label=label_of(edit)))
            await self._refilling.call(
                "fill", selector=selector, value=edit.before, format=edit.format, tab_id=self._tab_id
            )

    async def save(self) -> Phrase | None:
        """Gives what the page answered."""
        if not (save := self._fields.save):
            # A page that saves by itself does so once the field is left, or after a pause in the typing.
            await self._refilling.call("press_key", key="Tab", tab_id=self._tab_id)
            await self._refilling.call("wait_for", timeout_secs=1.5, tab_id=self._tab_id)
            return None
        if not (selector := await self._reach(lambda: self._find(save.target))):
            raise TabwrightError("not_found", phrase("undo_control_missing", label=short(save.target.name)))
        return answer_to(await self._refilling.press(save, self._tab_id, selector, self._fields.questions))[1]

    async def checked(self, success: Phrase, answer: Phrase | None = None) -> Verdict:
        self._is_renamed = False
        for edit, value in zip(self._fields.edits, await self.values(_holds_before), strict=True):
            if value is None:
                cause = phrase("undo_control_missing", label=label_of(edit))
                return Verdict("unknown", phrase("undo_unchecked", record=self._fields.record, cause=cause))
            if not _holds_before(edit, value):
                kept = phrase("undo_not_taken", record=self._fields.record, label=label_of(edit), value=short(value))
                return Verdict("failed", joined(kept, answer))
        return Verdict("succeeded", success)

    async def _value(self, edit: FieldEdit, is_wanted: Holds, patience: float) -> str | None:
        value: str | None = None

        async def look() -> str | None:
            nonlocal value
            selector = await self._selector(edit)
            value = await self._refilling.value(self._tab_id, selector) if selector else None
            return selector if is_wanted(edit, value) else None

        await self._reach(look, patience)
        return value

    async def _reach(self, look: Callable[[], Awaitable[str | None]], patience: float = PATIENCE_SECS) -> str | None:
        """Presses as few of the openers as it takes, the latest first."""
        unused = list(self._fields.openers) if self._fields.is_saved else []
        deadline = time.monotonic() + patience
        while (found := await look()) is None:
            if await self._press_one_of(unused):
                deadline = time.monotonic() + patience
            elif time.monotonic() >= deadline:
                return None
            else:
                await asyncio.sleep(RETRY_SECS)
        return found

    async def _press_one_of(self, openers: list[Press]) -> bool:
        for opener in reversed(openers):
            if selector := await self._find(opener.target):
                openers.remove(opener)
                with suppress(TabwrightError):  # as when the dialog that it opens covers it
                    await self._refilling.press(opener, self._tab_id, selector, [])
                return True
        return False

    async def _selector(self, edit: FieldEdit) -> str | None:
        return edit.selector or await self._find(edit.field)

    async def _find(self, described: ElementDescriptor) -> str | None:
        renamed = _renamed(described, self._fields.edits)
        # The other name may be another record's by now, so it comes second, and the values are compared after it.
        names = [renamed, described] if self._is_renamed else [described, renamed]
        for name in names[: 1 if renamed == described else 2]:
            if selector := await self._refilling.find(self._tab_id, name):
                return selector
        return None


def _renamed(described: ElementDescriptor, edits: list[FieldEdit]) -> ElementDescriptor:
    """A row or a heading that showed an earlier value shows the run's value now."""

    def now(text: str) -> str:
        for edit in edits:
            if edit.before and edit.after and not edit.is_choice and edit.before in text:
                return text.replace(edit.before, edit.after, 1)
        return text

    is_field = any(edit.field is described for edit in edits)
    name = described.name if is_field else now(described.name)
    return replace(described, name=name, context=now(described.context), row=[now(cell) for cell in described.row])


def _left(fields: Fields, edit: FieldEdit, value: str | None) -> Verdict:
    if value is None:
        return Verdict(
            "failed", phrase("undo_record_missing", record=fields.record, url=fields.url, label=label_of(edit))
        )
    said = phrase("undo_changed_since", record=fields.record, url=fields.url, label=label_of(edit), value=short(value))
    return Verdict("failed", said)


def _holds_after(edit: FieldEdit, value: str | None) -> bool:
    return value != edit.before and _is_same(value, edit.after)


def _holds_before(edit: FieldEdit, value: str | None) -> bool:
    return value != edit.after and _is_same(value, edit.before)


def _is_same(held: str | None, wanted: str | None) -> bool:
    """A site may trim a text, and write 12.5 as 12.50."""
    if held is None or wanted is None:
        return False
    if held.split() == wanted.split():
        return True
    try:
        return "." in held + wanted and Decimal(held) == Decimal(wanted)
    except InvalidOperation:
        return False


async def _unless_missing(request: Awaitable[str | None]) -> str | None:
    try:
        return await request
    except TabwrightError as error:
        if error.code not in MISSING:
            raise
        return None
