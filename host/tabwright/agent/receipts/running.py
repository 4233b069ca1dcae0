"""A receipt that grows outside any one run: that of a table's rows, or of an MCP client's calls."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from tabwright.agent.receipts.items import new_id
from tabwright.errors import TabwrightError
from tabwright.events import Receipt
from tabwright.store.entries import Changed, Entry, Shown
from tabwright.store.history import Heading, History


class RunningReceipt:
    """It has a conversation of its own, which enters the history with the first change."""

    def __init__(self, history: History, title: str) -> None:
        self._history, self._title = history, title
        self._heading: Heading | None = None
        self._position = 0

    @property
    def conversation(self) -> str:
        return self._heading.id if self._heading else ""

    def has_others_entries(self) -> bool:
        """As after an undo."""
        return self._heading is not None and self._history.last_position(self._heading.id) != self._position

    def add(self, receipt: str, changes: Sequence[Changed]) -> None:
        """A history that can't be written stops no work that has been done already."""
        if not changes:
            return
        latest = {change.id: replace(change, receipt=receipt) for change in changes}
        items = [change.item for change in latest.values() if change.item]
        withdrawn = [change.id for change in latest.values() if not change.item]
        entries: list[Entry] = [*latest.values(), Shown(Receipt(receipt, items, withdrawn=withdrawn))]
        with suppress(TabwrightError):
            heading = self._heading if self._is_stored() else None
            heading = heading or Heading(new_id(), self._title, "ask")
            self._position = self._history.append(heading, entries, "" if heading.updated else f"{self._title} ")
            self._heading = heading

    def _is_stored(self) -> bool:
        """The user may have deleted it."""
        return self._heading is not None and self._history.last_position(self._heading.id) > 0
