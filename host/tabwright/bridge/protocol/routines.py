"""Saving, editing, running and scheduling routines."""

from msgspec import Struct

from tabwright.bridge.protocol.base import HostCall, Notification
from tabwright.phrases import Phrase
from tabwright.store.routines import Expect, Notify, Permissions, Routine, RoutineStep
from tabwright.store.runs import Run


class ListedRoutine(Struct):
    """While its file is broken, `routine` is null and `problem` says why."""

    name: str
    path: str
    routine: Routine | None
    problem: Phrase | None
    runs: list[Run]
    next_run: float | None = None
    permissions: Permissions | None = None  # without what has been revoked
    remarks: list[Phrase] = []  # what its user should know before they leave it alone
    checks: list[list[Phrase]] = []  # of each step, in words
    can_watch: bool = False  # it reads something
    figures: list[tuple[float, float]] = []  # the time and the figure of the last kept value of each run


class ListRoutines(HostCall[list[ListedRoutine]], tag="routines.list"):
    pass


class SaveRoutine(HostCall[None], tag="routines.save"):
    conversation: str
    name: str


class Schedule(HostCall[None], tag="routines.schedule"):
    """A cron expression in local time, or null for none. Without `inputs`, those of its runs stay as they are."""

    name: str
    schedule: str | None
    inputs: dict[str, str] | None = None


class SetNotify(HostCall[None], tag="routines.notify"):
    name: str
    notify: Notify


class RemoveStep(HostCall[None], tag="routines.remove_step"):
    """`step` is the one that the user saw there."""

    name: str
    index: int
    step: RoutineStep


class SetExpect(HostCall[None], tag="routines.set_expect"):
    """Of the step that the user saw there, or of the kind of its script's calls that has the place `call`."""

    name: str
    index: int
    step: RoutineStep
    expect: Expect
    call: int | None = None


class ConfirmRun(HostCall[Phrase], tag="routines.confirm"):
    """The user says that the run of this conversation was right."""

    conversation: str


class DeleteRoutine(HostCall[None], tag="routines.delete"):
    name: str


class RunRoutine(HostCall[str], tag="routines.run"):
    """Returns at once, with the id of the conversation that shows the run. That is `chat`, if it can hold one."""

    name: str
    inputs: dict[str, str]
    chat: str = ""


class ScheduledRunEnded(Notification, tag="routines.ended"):
    name: str
    run: Run
