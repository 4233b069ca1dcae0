"""Watches every call of a run, and keeps what it changed. A model's words have no part in that."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from tabwright.agent.receipts.files import WrittenFiles, command_change
from tabwright.agent.receipts.forms import Forms, acting_address, stopped_press
from tabwright.agent.receipts.items import Change, new_id, receipt_of
from tabwright.agent.receipts.tabs import RunTabs
from tabwright.agent.steps import activates, traits_of
from tabwright.agent.witness import Observed, as_object
from tabwright.bridge.protocol.workspace import EditedFile
from tabwright.errors import TabwrightError
from tabwright.events import ChangedField, Receipt
from tabwright.store.entries import Changed, Step
from tabwright.store.outcome import StepOutcome
from tabwright.tools.plan import Effect, Plan
from tabwright.tools.result import ToolResult
from tabwright.tools.runner import plans_begun
from tabwright.tools.services import Services
from tabwright.workspace.authors import current_author

LOOK_SECS = 3
COPY_SECS = 1  # that a receipt waits for a command's files. Undo waits for the rest.


@dataclass(frozen=True)
class _FileWork:
    """A call that may have changed the workspace."""

    author: str
    subject: str
    plan: Plan
    ended: StepOutcome | None = None


class Ledger:
    """Shared by an agent and its sub-agents. `record` stores each change as it happens, so a crash loses none."""

    def __init__(
        self, services: Services, owner: str, title: Callable[[], str], record: Callable[[Changed], None]
    ) -> None:
        self._services, self._record = services, record
        self.tabs = RunTabs(services.browser, owner, title)
        self._forms, self._files = Forms(), WrittenFiles()
        self._receipt = new_id()
        self._changes: dict[str, Changed] = {}
        self._unsettled: list[_FileWork] = []

    async def watch(self, tool: str, arguments: Any, observe: Callable[[], Awaitable[Observed]]) -> Observed:
        if traits_of(tool).calls_tools:  # its calls are watched one by one
            return await observe()
        author, begun = new_id(), list[Plan]()
        tokens = current_author.set(author), plans_begun.set(begun)
        try:
            result, step = await observe()
        except asyncio.CancelledError:
            for plan in begun[:1]:
                self._note_stopped(tool, as_object(arguments), plan, author)
            raise
        finally:
            current_author.reset(tokens[0])
            plans_begun.reset(tokens[1])
        if result.plan and result.has_run:
            await self._note(step, result, result.plan, author)
        return result, step

    async def close(self) -> Receipt | None:
        """Ends the receipt. Later calls go on another."""
        if self._unsettled:
            with suppress(TabwrightError, TimeoutError):
                await asyncio.wait_for(self._services.workspace.await_syncs(), COPY_SECS)
        for work in list(self._unsettled):
            await self._note_files(work)
        receipt = receipt_of(list(self._changes.values()))
        self._receipt, self._changes, self._unsettled, self._files = new_id(), {}, [], WrittenFiles()
        self._forms.begin_receipt()
        self.tabs.begin_receipt()
        return receipt

    def adopt(self, changes: list[Changed]) -> None:
        """Those of a routine that this run has run, in a conversation of its own."""
        for change in changes:
            self._changes[change.id] = entry = replace(change, receipt=self._receipt)
            self._record(entry)

    def forget_forms(self) -> None:
        """They no longer hold what was typed."""
        self._forms = Forms()

    async def _note(self, step: Step, result: ToolResult, plan: Plan, author: str) -> None:
        fields = result.value if isinstance(result.value, dict) else {}
        url_after = plan.tab.url if plan.tab else None
        if isinstance(told := fields.get("url"), str) and traits_of(step.tool).shows_outcome:
            url_after = told
        if traits_of(step.tool).closes_tab and not result.error:
            url_after = None
        if step.outcome.consequential and not plan.elements and plan.loads:
            self._keep([acting_address(plan.loads[0].url)])
        elif plan.tab:
            self._keep(self._forms.follow(step, plan, url_after))
        # A picture that gets a name of its own replaces nothing, and is how a model looks at a page.
        is_glance = traits_of(step.tool).is_picture and plan.effect is Effect.READS
        if plan.effect is Effect.RUNS_COMMAND or step.outcome.downloads or (plan.writes_workspace and not is_glance):
            self._unsettled.append(work := _FileWork(author, _subject(step.tool, step.arguments), plan, step.outcome))
            await self._note_files(work)
        self._keep(await self.tabs.follow(step, plan, url_after))

    def _note_stopped(self, tool: str, arguments: dict[str, Any], plan: Plan, author: str) -> None:
        if plan.effect is Effect.RUNS_COMMAND or plan.writes_workspace:
            self._unsettled.append(_FileWork(author, _subject(tool, arguments), plan))
        if plan.effect is Effect.ACTS and plan.tab and activates(tool, arguments, plan.elements):
            self._keep([stopped_press(plan.tab, list(plan.elements))])

    async def _note_files(self, work: _FileWork) -> None:
        is_command = work.plan.effect is Effect.RUNS_COMMAND
        is_copying = is_command and self._services.workspace.is_syncing
        edited: list[EditedFile] | None = None
        with suppress(TabwrightError, TimeoutError):
            edited = await asyncio.wait_for(self._services.workspace.edited_by(work.author), LOOK_SECS)
        if is_command:
            self._keep(
                [command_change(work.author, work.subject, work.plan, work.ended, edited, is_copying=is_copying)]
            )
        else:
            self._keep(self._files.follow(work.author, edited or []))
        if not is_copying and work in self._unsettled:
            self._unsettled.remove(work)

    def _keep(self, changes: list[Change]) -> None:
        redact = self._services.secrets.redact
        for change in changes:
            if item := change.as_item():
                item.subject, item.summary, item.phrase = (
                    redact(item.subject),
                    redact(item.summary),
                    item.phrase.with_texts(redact),
                )
                item.fields = [
                    ChangedField(
                        field.label, field.before and redact(field.before), field.after and redact(field.after)
                    )
                    for field in item.fields
                ]
            if item or change.id in self._changes:
                self._changes[change.id] = entry = Changed(self._receipt, change.id, item, change.reversal)
                self._record(entry)


def _subject(tool: str, arguments: dict[str, Any]) -> str:
    return str(arguments.get(traits_of(tool).code) or tool)
