"""Recording what the user does in their tabs. The extension holds the recording until it is saved or thrown away."""

from typing import Any, Literal

from msgspec import Struct

from tabwright.bridge.protocol.base import BrowserCall, HostCall
from tabwright.bridge.protocol.tabs import Tab
from tabwright.bridge.protocol.triggers import Trigger
from tabwright.phrases import Phrase
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.outcome import StepOutcome
from tabwright.store.routines import Routine, RoutineStep

Purpose = Literal["check", "keep", "table", "watch"]


class Pointed(Struct):
    purpose: Purpose
    text: str


class ShownStep(Struct):
    """The tool call that would do what the user did. `arguments` may hold a password, and are never stored."""

    tool: str
    arguments: dict[str, Any]
    targets: list[ElementDescriptor]
    tab_id: int
    url: str  # where that tab was before
    frame_url: str
    outcome: StepOutcome
    pointed: Pointed | None = None
    trigger: Trigger | None = None


class Amendment(Struct):
    """A recording that goes into a saved routine, in place of the step that the user saw at `index`, or after it."""

    name: str
    index: int
    step: RoutineStep
    replaces: bool
    conversation: str = ""  # of a run that has stopped at that step, and goes on afterwards


class Recorded(Struct):
    steps: list[ShownStep]
    warnings: list[Phrase]  # about what can't be repeated
    is_on: bool
    is_watch: bool
    pointing: Purpose | None
    amendment: Amendment | None


class BeginRecording(BrowserCall[Tab], tag="recording.begin"):
    tab_id: int | None
    blocked: list[str]
    amendment: Amendment | None
    is_watch: bool  # it ends once the user has pointed at a value


class ReadRecording(BrowserCall[Recorded | None], tag="recording.read"):
    is_whole: bool  # with what each step's page answered


class BeginPointing(BrowserCall[None], tag="recording.point"):
    purpose: Purpose | None


class EndRecording(BrowserCall[None], tag="recording.end"):
    forgets: bool


class RecordingView(Struct):
    routine: Routine | None  # without checks; None until there is a step
    warnings: list[Phrase]
    is_on: bool
    is_watch: bool
    pointing: Purpose | None
    amendment: Amendment | None
    watched: str


class Record(HostCall[None], tag="routines.record"):
    """Without a tab, it records the one in front."""

    tab_id: int | None = None
    amendment: Amendment | None = None
    is_watch: bool = False


class ViewRecording(HostCall[RecordingView | None], tag="routines.recording"):
    pass


class Point(HostCall[None], tag="routines.point"):
    purpose: Purpose | None


class StopRecording(HostCall[None], tag="routines.stop_recording"):
    discards: bool = False


class SaveRecording(HostCall[None], tag="routines.save_recording"):
    """An amendment goes into its own routine, whatever the name."""

    name: str


class FindMendable(HostCall[Amendment | None], tag="routines.mendable"):
    """The step at which the run of this conversation has stopped, if the user can show it."""

    conversation: str


class MoveStep(HostCall[None], tag="routines.move_step"):
    """`step` is the one that the user saw there."""

    name: str
    index: int
    step: RoutineStep
    by: Literal[-1, 1]


class SetCondition(HostCall[None], tag="routines.condition"):
    """Limits as the user typed them. An empty one is no limit."""

    name: str
    below: str
    above: str
