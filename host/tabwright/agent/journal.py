"""Writes a conversation to the history as it happens."""

from contextlib import suppress

from tabwright.errors import TabwrightError
from tabwright.events import (
    Done,
    Event,
    Failed,
    Retracted,
    Status,
    SubAgentEvent,
    TasksChanged,
    Text,
    Thinking,
    ToolOutput,
    UserSaid,
)
from tabwright.store.entries import Entry, Shown
from tabwright.store.history import Heading, History


class Journal:
    """What can't be written, as on a full disk, is kept and written with the next `save`."""

    def __init__(self, history: History, heading: Heading) -> None:
        self._history, self.heading = history, heading
        self.is_kept = True
        self._position = 0
        self._unsaved: list[Entry] = []
        self._streams: dict[str, list[Event]] = {}  # the deltas of each agent's unfinished turn
        self._unindexed: list[str] = []
        self._index_due = False

    @property
    def is_saved(self) -> bool:
        return not self._unsaved or not self.is_kept

    def record(self, entry: Entry) -> None:
        self._unsaved.append(entry)

    def show(self, event: Event) -> bool:
        """Records an event, with deltas merged. Tells whether there is something new to save."""
        agent, inner = (event.agent_id, event.event) if isinstance(event, SubAgentEvent) else ("", event)
        if isinstance(inner, Status | ToolOutput | TasksChanged):
            return False
        if isinstance(inner, Text | Thinking):
            self._streams.setdefault(agent, []).append(event)
            return False
        if isinstance(inner, Retracted):
            self._streams.pop(agent, None)
            return False
        # A message that steers leaves the model's turn unfinished.
        ended = [] if isinstance(event, UserSaid) else _merged(self._streams.pop(agent, []))
        for one in (*ended, event):
            self.record(Shown(one))
            if isinstance(one, UserSaid | Text):
                self._unindexed.append(one.text if isinstance(one, UserSaid) else one.delta)
        self._index_due |= isinstance(event, UserSaid | Done | Failed)
        return True

    def save(self) -> None:
        if not self.is_saved:
            searchable = " ".join(self._unindexed) + " " if self._index_due else ""
            self._position = self._history.append(self.heading, self._unsaved, searchable)
            self._unsaved = []
            if self._index_due:
                self._unindexed, self._index_due = [], False

    def try_save(self) -> None:
        with suppress(TabwrightError):  # the loop saves before it acts, and reports this then
            self.save()

    def news(self) -> list[Entry]:
        """What this process has not seen yet: everything at first, and later what another process added."""
        if not self.heading.updated:
            return []
        self.heading = self._history.heading(self.heading.id)
        entries, self._position = self._history.entries(self.heading.id, self._position)
        return entries

    def entries(self) -> list[Entry]:
        return self._history.entries(self.heading.id)[0] + self._unsaved

    def events(self) -> list[Event]:
        streaming = [event for deltas in self._streams.values() for event in _merged(deltas)]
        return [entry.event for entry in self.entries() if isinstance(entry, Shown)] + streaming


def _merged(deltas: list[Event]) -> list[Event]:
    """One agent's turn, as its thinking and then its text."""
    if deltas and isinstance(first := deltas[0], SubAgentEvent):
        inner = _merged([delta.event for delta in deltas if isinstance(delta, SubAgentEvent)])
        return [SubAgentEvent(first.agent_id, first.description, event) for event in inner]
    thinking = "".join(delta.delta for delta in deltas if isinstance(delta, Thinking))
    text = "".join(delta.delta for delta in deltas if isinstance(delta, Text))
    return [event for event in (Thinking(thinking), Text(text)) if event.delta]
