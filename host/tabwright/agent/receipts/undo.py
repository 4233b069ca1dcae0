"""Putting back what a run changed. It needs no model, and is the user's own act."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from tabwright.agent.conversation import Conversation
from tabwright.agent.receipts.items import Change, changes_in, new_id, undone_in
from tabwright.agent.receipts.refilling import Refilling, Verdict
from tabwright.bridge.protocol.tabs import GetTab, ReopenTab, Tab
from tabwright.errors import TabwrightError, as_known
from tabwright.events import ChangedField, Done, Receipt, ReceiptItem, Status
from tabwright.phrases import joined, phrase
from tabwright.store.entries import Changed
from tabwright.store.reversals import Fields, Files, MovedTab
from tabwright.tools.summaries import short

MAX_NAMED = 10


def start_undo(conversation: Conversation, receipt: str, item_ids: Sequence[str] | None = None) -> None:
    """As a run of the conversation, which ends with a receipt of its own."""
    conversation.require_not_elsewhere()
    if conversation.running:
        raise TabwrightError("busy", phrase("run_under_way"))
    entries = conversation.journal.all_entries()
    undone = undone_in(entries, receipt)
    wanted = [change for change in changes_in(entries, receipt) if item_ids is None or change.id in item_ids]
    changes = [change for change in wanted if change.reversal and change.id not in undone]
    if not changes:
        is_final = bool(wanted) and not any(change.reversal for change in wanted)
        raise TabwrightError("not_found", phrase("undo_all_final") if is_final else phrase("undo_nothing_left"))
    conversation.resume(_Undo(conversation, receipt, changes).run)


class _Undo:
    def __init__(self, conversation: Conversation, receipt: str, changes: list[Changed]) -> None:
        self._conversation, self._receipt = conversation, receipt
        self._services = conversation.agent.services
        # The latest first, and tabs last, so that they come back showing what was put back.
        self._changes = sorted(changes, key=lambda change: not isinstance(change.reversal, MovedTab))[::-1]
        self._refilling = Refilling(conversation.agent)

    async def run(self) -> Done:
        conversation = self._conversation
        verdicts: dict[str, Verdict] = {}
        try:
            await self._undo_files(verdicts)
            for number, change in enumerate(self._changes):
                if change.id in verdicts:
                    continue
                await conversation.agent.pause.hold()
                said = phrase("undo_progress", number=number + 1, count=len(self._changes))
                conversation.emit(Status.of(said, number / len(self._changes)))
                verdicts[change.id] = Verdict("unknown", phrase("receipt_stopped"))
                verdicts[change.id] = await self._undo(change)
        except asyncio.CancelledError:
            pass  # what is left keeps its Undo button, and Continue would ask the model
        await self._refilling.close()
        changes = [change for change in reversed(self._changes) if change.item and change.id in verdicts]
        items = [_item(change.item, verdicts[change.id]) for change in changes if change.item]
        conversation.agent.ledger.forget_forms()
        conversation.emit(Receipt(new_id(), items, undoes=self._receipt))
        self._tell_model(items)
        return Done("")

    async def _undo_files(self, verdicts: dict[str, Verdict]) -> None:
        """All together, since a command may have changed a file between two writes of it."""
        reversals = {change.id: change.reversal for change in self._changes if isinstance(change.reversal, Files)}
        if not reversals:
            return
        try:
            authors = [author for files in reversals.values() for author in files.authors]
            undone = await self._services.workspace.undo(list(dict.fromkeys(authors)))
        except TabwrightError as error:
            verdicts |= dict.fromkeys(reversals, Verdict("failed", phrase("undo_failed", cause=error.phrase)))
            return
        for item_id, files in reversals.items():
            results = [undone.get(author) for author in files.authors]
            changed = sorted({path for result in results if result for path in result.changed_since})
            expired = sorted({path for result in results if result for path in result.expired})
            if None in results:
                verdicts[item_id] = Verdict("failed", phrase("undo_files_unknown"))
            elif changed or expired:
                left = phrase("undo_files_changed", paths=_named(changed)) if changed else None
                lost = phrase("undo_files_expired", paths=_named(expired)) if expired else None
                verdicts[item_id] = Verdict("failed", joined(left, lost))
            else:
                verdicts[item_id] = Verdict("succeeded", phrase("undo_files_done"))

    async def _undo(self, change: Changed) -> Verdict:
        reversal = change.reversal
        assert isinstance(reversal, Fields | MovedTab)
        try:
            return await (self._refilling.undo(reversal) if isinstance(reversal, Fields) else self._undo_tab(reversal))
        except Exception as error:
            name = reversal.record if isinstance(reversal, Fields) else reversal.title
            return Verdict("failed", phrase("undo_failed_for", record=name, cause=as_known(error).phrase))

    async def _undo_tab(self, moved: MovedTab) -> Verdict:
        browser, now = self._services.browser, None
        if moved.left_at is None:
            if self._refilling.guard.is_blocked(moved.url):
                raise TabwrightError("denied", phrase("site_blocked", site=self._refilling.guard.site_of(moved.url)))
            tab = Tab(moved.id, moved.url, moved.title, moved.active, moved.window_id, moved.index, False, "")
            await browser.request(ReopenTab(tab))
            return Verdict("succeeded", phrase("undo_tab_back", title=moved.title))
        with suppress(TabwrightError):
            now = await browser.request(GetTab(moved.id))
        if now is None or now.url not in (moved.left_at, moved.url):
            return Verdict("failed", phrase("undo_tab_changed", title=moved.title, url=moved.url))
        if now.url != moved.url:
            await self._refilling.call("open_tab", url=moved.url, tab_id=moved.id, active=False)
        return Verdict("succeeded", phrase("undo_tab_back", title=moved.title))

    def _tell_model(self, items: list[ReceiptItem]) -> None:
        """Only in our own words: a page's would reach it as the user's."""
        transcript = self._conversation.agent.transcript
        done = sum(item.outcome == "succeeded" for item in items)
        if done and transcript.messages and not transcript.queue:
            transcript.note(
                f"the user undid {done} of your earlier changes. Look again before you rely on any of them."
            )
            transcript.deliver()


def _item(original: ReceiptItem, verdict: Verdict) -> ReceiptItem:
    fields = [ChangedField(field.label, field.after, field.before) for field in original.fields]
    shown = fields if verdict.outcome == "succeeded" else []
    item = Change(original.id, original.kind, original.subject, verdict.said, shown, verdict.outcome).as_item()
    assert item
    return item


def _named(paths: list[str]) -> str:
    more = f" +{len(paths) - MAX_NAMED}" if len(paths) > MAX_NAMED else ""
    return ", ".join(short(path, 200) for path in paths[:MAX_NAMED]) + more
