"""Writes a conversation to the history as it happens."""

from contextlib import suppress

from tabwright.agent.versions import Versions
from tabwright.errors import TabwrightError
from tabwright.events import (
    Answered,
    Done,
    Event,
    Failed,
    Paused,
    Question,
    Retracted,
    Status,
    Steering,
    SubAgentEvent,
    TasksChanged,
    Text,
    Thinking,
    ToolOutput,
    UserSaid,
)
from tabwright.store.entries import Entry, Shown
from tabwright.store.history import Heading, History
from tabwright.store.masking import Mask, is_worth_masking


class Journal:
    """What can't be written, as on a full disk, is kept and written with the next `save`."""

    def __init__(self, history: History, heading: Heading) -> None:
        self._history, self.heading = history, heading
        self.is_kept = True
        self._position = 0
        self._unsaved: list[Entry] = []
        self._streams: dict[str, list[Event]] = {}  # the deltas of each agent's unfinished turn
        self._tasks: TasksChanged | None = None  # stored once for each run, at its end
        self._questions: set[str] = set()
        self._unindexed: list[str] = []
        self._index_due = False
        self._masks: list[Mask] = []

    @property
    def is_saved(self) -> bool:
        return not self._unsaved or not self.is_kept

    def record(self, entry: Entry) -> None:
        self._unsaved.append(entry)

    def show(self, event: Event) -> bool:
        """Records an event, with deltas merged. Tells whether there is something new to save."""
        agent, inner = (event.agent_id, event.event) if isinstance(event, SubAgentEvent) else ("", event)
        if isinstance(event, TasksChanged):
            self._tasks = event
        if isinstance(inner, Status | ToolOutput | TasksChanged):
            return False
        if isinstance(inner, Text | Thinking):
            self._streams.setdefault(agent, []).append(event)
            return False
        if isinstance(inner, Retracted):
            self._streams.pop(agent, None)
            return False
        if isinstance(event, Steering | Paused):  # the model's turn goes on
            self._keep(event.message if isinstance(event, Steering) else event)
            return True
        for one in _merged(self._streams.pop(agent, [])):
            self._keep(one)
        if self._tasks and isinstance(event, Done | Failed):
            self._keep(self._tasks)
            self._tasks = None
        self._keep(event)
        return True

    def save(self) -> None:
        if not self.is_saved:
            searchable = " ".join(self._unindexed) + " " if self._index_due else ""
            self._position = self._history.append(self.heading, self._unsaved, searchable, self._masks)
            self._unsaved = []
            if self._index_due:
                self._unindexed, self._index_due = [], False

    def hide(self, secret: str) -> None:
        """Masks it in all that is stored, and in all that will be."""
        if self.is_kept and is_worth_masking(secret) and all(mask.secret != secret for mask in self._masks):
            self.save()
            self._masks.append(self._history.hide(self.heading, secret))

    def try_save(self) -> None:
        with suppress(TabwrightError):  # the loop saves before it acts, and reports this then
            self.save()

    def catch_up(self) -> bool:
        """Tells whether there are entries that this process has not seen: all at first, and later another's."""
        if not self.heading.updated:
            return False
        self.heading = self._history.heading(self.heading.id)
        seen, self._position = self._position, self._history.last_position(self.heading.id)
        return self._position != seen

    def versions(self) -> Versions:
        return Versions(self.all_entries())

    def entries(self) -> list[Entry]:
        """Those of the version on show."""
        versions = self.versions()
        return versions.entries() + versions.undelivered

    def all_entries(self) -> list[Entry]:
        """Those of every version, as they were added."""
        return self._history.entries(self.heading.id) + self._unsaved

    def events(self, versions: Versions | None = None) -> list[Event]:
        """Those of the version on show. `versions` saves reading them again."""
        versions = versions or self.versions()
        events = [entry.event for entry in versions.entries() if isinstance(entry, Shown)]
        if self._tasks:
            events.append(self._tasks)
        for deltas in self._streams.values():
            events += _merged(deltas)
        for entry in versions.undelivered:
            if isinstance(entry, Shown) and isinstance(entry.event, UserSaid):
                events.append(Steering(entry.event))
        return events

    def _keep(self, event: Event) -> None:
        self.record(Shown(event))
        match event:
            case UserSaid(text=text) | Text(text) | SubAgentEvent(event=Done(text)):
                self._unindexed.append(text)
            case Question():
                self._questions.add(event.id)
                self._unindexed += [event.question, *event.options]
            case Answered(answer=str(answer)) if event.id in self._questions:  # not an approval's choice
                self._unindexed.append(answer)
                self._index_due = True
        if isinstance(event, UserSaid | Question | Done | Failed):
            self._index_due = True


def _merged(deltas: list[Event]) -> list[Event]:
    """One agent's turn, as its thinking and then its text."""
    if deltas and isinstance(first := deltas[0], SubAgentEvent):
        inner = _merged([delta.event for delta in deltas if isinstance(delta, SubAgentEvent)])
        return [SubAgentEvent(first.agent_id, first.description, event) for event in inner]
    thinking = "".join(delta.delta for delta in deltas if isinstance(delta, Thinking))
    text = "".join(delta.delta for delta in deltas if isinstance(delta, Text))
    return [event for event in (Thinking(thinking), Text(text)) if event.delta]
