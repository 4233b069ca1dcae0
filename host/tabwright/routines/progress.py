"""How far a run has come. It is kept in the run's conversation, so that any process can go on with it."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from tabwright.phrases import Phrase
from tabwright.store.entries import Entry, Replayed
from tabwright.store.outcome import PageOutcome
from tabwright.store.routines import Expect, ExpectedCall, Routine


class Reading(Struct):
    step: int
    tool: str
    text: str


class Row(Struct):
    table: str
    key: str


class Doubt(Struct):
    """A step whose outcome is unknown, with what the user accepts by confirming it."""

    step: int
    reason: Phrase
    said: str
    is_unchecked: bool = False  # the run went on after it
    page: PageOutcome | None = None
    expect: Expect | None = None  # by that page's answer
    call: ExpectedCall | None = None  # the kind, if it was a call of the step's script


class Progress(Struct):
    name: str
    routine: Routine  # as it was when the run began
    values: dict[str, str]  # without secrets
    began: float
    in_background: bool = False
    row: Row | None = None
    done: int = 0  # steps
    acting_since: float = 0  # while a step that may take effect is under way, or is in doubt
    has_committed: bool = False  # one that is done has taken effect
    session: str = ""  # of the browser that has the tabs
    tabs: dict[int, int] = {}  # their ids by their numbers
    spare_tabs: dict[int, str] = {}  # the addresses, by id, of those that opened and have no number
    downloads: dict[str, str] = {}  # this run's file for each recorded one; empty if it is not known which
    readings: list[Reading] = []
    doubts: list[Doubt] = []
    mismatch: Phrase | None = None  # why the agent took over
    own_steps: int = 0  # this many of the conversation's first steps are the replay's, and the rest the agent's
    is_over: bool = False

    def start_again(self, own_steps: int) -> None:
        self.done, self.acting_since, self.mismatch, self.own_steps = 0, 0, None, own_steps
        self.tabs, self.spare_tabs, self.downloads, self.readings, self.doubts = {}, {}, {}, [], []

    @property
    def recorded(self) -> dict[str, str]:
        """The inputs' values in the recording."""
        return {name: given.default for name, given in self.routine.parameters.items() if given.default is not None}


def progress_in(entries: Sequence[Entry]) -> Progress | None:
    """Each entry holds the fields that have changed."""
    fields: dict[str, Any] = {}
    for entry in entries:
        if isinstance(entry, Replayed):
            fields |= entry.progress
    return msgspec.convert(fields, Progress, strict=False, str_keys=True) if fields else None


def changes_of(progress: Progress, stored: dict[str, Any]) -> Replayed:
    """Brings `stored` up to date."""
    fields = msgspec.to_builtins(progress, str_keys=True)
    changed = {name: value for name, value in fields.items() if name not in stored or stored[name] != value}
    stored.update(changed)
    return Replayed(changed)
