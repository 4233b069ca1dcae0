"""A receipt's items, and reading them back from a conversation's entries."""

import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from tabwright.events import ChangedField, Outcome, Receipt, ReceiptItem
from tabwright.phrases import Phrase
from tabwright.store.entries import Changed, Entry, Shown
from tabwright.store.reversals import Reversal
from tabwright.tools.summaries import short

MAX_VALUE_CHARS = 300
CONTEXT_CHARS = 40


@dataclass(frozen=True)
class Change:
    """An item before it has a receipt. Without `said`, it withdraws the one with its id."""

    id: str
    kind: Literal["sent", "edited", "file", "tab", "command"] = "sent"
    subject: str = ""
    said: Phrase | None = None
    fields: Sequence[ChangedField] = ()
    outcome: Outcome = "succeeded"
    reversal: Reversal | None = None

    def as_item(self) -> ReceiptItem | None:
        if self.said is None:
            return None
        can_undo = self.reversal is not None
        subject = short(self.subject, 1000) if self.kind == "command" else self.subject
        return ReceiptItem(
            self.id, self.kind, subject, str(self.said), list(self.fields), self.outcome, can_undo, self.said
        )


def new_id() -> str:
    return uuid.uuid4().hex


def changed_field(label: str, before: str | None, after: str | None) -> ChangedField:
    """Of long values, the part from where they differ."""
    start = 0
    if before and after and max(len(before), len(after)) > MAX_VALUE_CHARS:
        pairs = enumerate(zip(before, after, strict=False))
        same = next((at for at, (old, new) in pairs if old != new), min(len(before), len(after)))
        start = max(same - CONTEXT_CHARS, 0)

    def shown(value: str | None) -> str | None:
        if value is None:
            return None
        end = start + MAX_VALUE_CHARS
        return ("…" if start else "") + value[start:end] + ("…" if len(value) > end else "")

    return ChangedField(label, shown(before), shown(after))


def standing(changes: Iterable[Changed]) -> list[Changed]:
    """The latest of each, in the order in which they first came."""
    return [change for change in {change.id: change for change in changes}.values() if change.item]


def changes_in(entries: Iterable[Entry], receipt: str) -> list[Changed]:
    return standing(entry for entry in entries if isinstance(entry, Changed) and entry.receipt == receipt)


def receipt_of(changes: Sequence[Changed]) -> Receipt | None:
    items = [change.item for change in standing(changes) if change.item]
    return Receipt(changes[0].receipt, items) if items else None


def unreported(entries: Iterable[Entry]) -> list[Changed]:
    """Those of a run that died before its receipt."""
    changes: list[Changed] = []
    for entry in entries:
        if isinstance(entry, Changed):
            changes.append(entry)
        elif isinstance(entry, Shown) and isinstance(entry.event, Receipt):
            changes = []
    return [change for change in changes if change.receipt == changes[-1].receipt]


def undone_in(entries: Iterable[Entry], receipt: str) -> set[str]:
    events = (entry.event for entry in entries if isinstance(entry, Shown))
    undoings = (event for event in events if isinstance(event, Receipt) and event.undoes == receipt)
    return {item.id for undoing in undoings for item in undoing.items if item.outcome == "succeeded"}
