"""How far a run has come. It is kept in the run's conversation, so that any process can go on with it."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from tabwright.store.entries import Entry, Replayed
from tabwright.store.routines import Routine


class Reading(Struct):
    step: int
    tool: str
    text: str


class Row(Struct):
    table: str
    key: str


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
    misfit: str = ""  # why the agent took over
    own_calls: int = 0  # this many of the conversation's recorded calls are those of the routine's sub-agents
    is_over: bool = False

    def start_again(self, own_calls: int) -> None:
        self.done, self.acting_since, self.misfit, self.own_calls = 0, 0, "", own_calls
        self.tabs, self.spare_tabs, self.downloads, self.readings = {}, {}, {}, []

    @property
    def recorded(self) -> dict[str, str]:
        """The inputs' values in the recording."""
        return {name: one.default for name, one in self.routine.parameters.items() if one.default is not None}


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
