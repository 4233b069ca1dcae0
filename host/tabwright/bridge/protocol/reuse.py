"""Slash commands, and sharing routines."""

from typing import Literal

from msgspec import Struct

from tabwright.bridge.protocol.base import HostCall
from tabwright.phrases import Phrase
from tabwright.store.routines import Parameter, Routine


class SlashCommand(Struct):
    kind: Literal["routine", "skill", "prompt"]
    name: str
    text: str  # a routine's goal, a skill's description, or the prompt itself
    parameters: dict[str, Parameter] = {}


class ListCommands(HostCall[list[SlashCommand]], tag="commands.list"):
    pass


class RoutineOutline(Struct):
    """A routine as it is shown before the user takes it."""

    routine: Routine
    sites: list[str]
    checks: list[list[Phrase]]  # of each step
    remarks: list[Phrase]


class ExportRoutine(HostCall[str], tag="routines.export"):
    name: str


class PreviewRoutine(HostCall[RoutineOutline], tag="routines.preview"):
    """Stores nothing."""

    file_name: str
    content: bytes


class ImportRoutine(HostCall[None], tag="routines.import"):
    name: str
    content: bytes
