"""Reads a conversation's entries, which are only ever added to, as the version that is on show."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from tabwright.events import Done, Failed, Receipt, UserSaid
from tabwright.store.entries import Delivered, Entry, Fact, Queued, Rewound, Shown, Switched


@dataclass(eq=False)
class _Turn:
    """A message of the user's, and all up to the next one. Several `followers` are versions of that next message."""

    message_id: str = ""
    previous: "_Turn | None" = None
    entries: list[Entry] = field(default_factory=list)
    followers: list["_Turn"] = field(default_factory=list)
    chosen: "_Turn | None" = None


class Versions:
    """A message that steers is stored when it is sent, but stands where the model got it: between two steps.

    So a version never ends between a call and its result.
    """

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._start = self._last = _Turn()
        self._turns: dict[str, _Turn] = {}
        self.in_run = False  # one began, and nothing has ended it
        self.undelivered: list[Entry] = []  # what was sent to steer that run, and waits for its next step
        for entry in entries:
            self._read(entry)

    def __contains__(self, message_id: str) -> bool:
        return message_id in self._turns

    def entries(self) -> list[Entry]:
        return [entry for turn in self._path() for entry in turn.entries]

    def choices(self) -> dict[str, list[str]]:
        """For each message on show that has other versions: the ids of them all, oldest first."""
        return {
            turn.chosen.message_id: [one.message_id for one in turn.followers]
            for turn in self._path()
            if turn.chosen and len(turn.followers) > 1
        }

    def _read(self, entry: Entry) -> None:
        match entry:
            case Rewound() | Switched():
                self._move(entry)
            case Shown(UserSaid()) if self.in_run:
                self.undelivered.append(entry)
            case Queued() if self.undelivered:
                self.undelivered.append(entry)
            case Fact() if self.undelivered and not isinstance(self.undelivered[-1], Queued):
                self.undelivered.append(entry)  # the message named it, so it goes where that goes
            case Delivered() | Shown(Done() | Failed()):
                for one in (*self.undelivered, entry):
                    self._add(one)
                self.undelivered = []
                self.in_run = isinstance(entry, Delivered)
            case _:
                self._add(entry)
                # A table's or an MCP client's receipt stands outside any run.
                if isinstance(entry, Shown) and not isinstance(entry.event, Receipt):
                    self.in_run = True

    def _add(self, entry: Entry) -> None:
        if isinstance(entry, Shown) and isinstance(entry.event, UserSaid):
            turn = self._turns[entry.event.id] = _Turn(entry.event.id, self._last)
            self._last.followers.append(turn)
            self._last.chosen = turn
            self._last = turn
        self._last.entries.append(entry)

    def _move(self, entry: Rewound | Switched) -> None:
        target = turn = self._turns[entry.message]
        while turn.previous:
            turn.previous.chosen = turn
            turn = turn.previous
        if isinstance(entry, Rewound) and target.previous:
            target.previous.chosen = None
        self._last = self._path()[-1]
        self.in_run = False

    def _path(self) -> list[_Turn]:
        path = [self._start]
        while following := path[-1].chosen:
            path.append(following)
        return path
