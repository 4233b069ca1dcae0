"""Saving, running and scheduling routines."""

from msgspec import Struct

from tabwright.bridge.protocol.base import HostCall, Notification
from tabwright.store.routines import Routine, Run


class ListedRoutine(Struct):
    """While its file is broken, `routine` is null and `problem` says why."""

    name: str
    path: str
    routine: Routine | None
    problem: str | None
    runs: list[Run]


class ListRoutines(HostCall[list[ListedRoutine]], tag="routines.list"):
    pass


class SaveRoutine(HostCall[None], tag="routines.save"):
    conversation: str
    name: str


class Schedule(HostCall[None], tag="routines.schedule"):
    """A cron expression in local time, or null for none."""

    name: str
    schedule: str | None


class DeleteRoutine(HostCall[None], tag="routines.delete"):
    name: str


class RunRoutine(HostCall[str], tag="routines.run"):
    """Returns at once, with the id of the run's conversation."""

    name: str
    inputs: dict[str, str]


class ScheduledRunEnded(Notification, tag="routines.ended"):
    name: str
    run: Run
