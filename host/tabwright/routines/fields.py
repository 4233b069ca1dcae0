"""Whether an agent that took over put each input into its own field, and touched no other."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tabwright.agent.steps import traits_of, writes_of
from tabwright.routines.calls import commits, presses
from tabwright.routines.placeholders import PLACEHOLDER, filled, filled_element
from tabwright.routines.progress import Progress
from tabwright.routines.words import is_same
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.entries import Step
from tabwright.store.routines import RoutineStep
from tabwright.tools.traits import Arguments

BOXES = ("checkbox", "switch", "radio")


@dataclass(frozen=True)
class Entry:
    field: ElementDescriptor | None  # None if the step has only a selector
    value: str


def has_same_fields(left: Sequence[RoutineStep], made: Sequence[Step], progress: Progress) -> bool:
    """`left` are the steps that the agent was to do."""
    wanted, known = _recorded(left, progress), _recorded(progress.routine.steps, progress)
    entered = _entries(
        (step.tool, step.arguments, step.target or [], presses(step) and bool(writes_of(step))) for step in made
    )
    markups = {entry.field.markup for entry in known if entry.field}
    sent = {name for step in made for request in writes_of(step) for name in request.keywords}

    def is_alike(entry: Entry, recorded: Entry) -> bool:
        # A value that is still a placeholder is a secret, or one for the model to work out.
        is_value = bool(PLACEHOLDER.search(recorded.value)) or is_same(entry.value, recorded.value)
        return is_value and _is_same_field(entry.field, recorded.field, markups)

    def is_left_off(recorded: Entry) -> bool:
        return recorded.value in ("false", "") and (recorded.field is None or recorded.field.markup not in sent)

    has_all = all(is_left_off(recorded) or any(is_alike(entry, recorded) for entry in entered) for recorded in wanted)
    return has_all and all(any(is_alike(entry, recorded) for recorded in known) for entry in entered)


def _recorded(steps: Sequence[RoutineStep], progress: Progress) -> list[Entry]:
    values, recorded = progress.values, progress.recorded
    return _entries(
        (
            step.tool,
            filled(step.arguments, values),
            [filled_element(field, values, recorded) for field in step.find],
            commits(step),
        )
        for step in steps
    )


def _entries(calls: Iterable[tuple[str, Arguments, Sequence[ElementDescriptor], bool]]) -> list[Entry]:
    """Each field's last value before each sending. A call is its tool, arguments, targets and whether it sends."""
    sent: list[Entry] = []
    unsent: dict[object, Entry] = {}
    for tool, arguments, targets, sends in calls:
        traits, field = traits_of(tool), next(iter(targets), None)
        key = (field.markup, field.name, field.context, field.row[0] if field.row else "") if field else len(unsent)
        if traits.typed in arguments:
            unsent[key] = Entry(field, str(arguments[traits.typed]))
        elif field and field.role in BOXES and traits.presses(arguments):
            is_undone = field.role != "radio" and key in unsent and unsent[key].value == "true"
            unsent[key] = Entry(field, "false" if is_undone else "true")
        if sends:
            sent, unsent = [*sent, *unsent.values()], {}
    return [*sent, *unsent.values()]


def _is_same_field(field: ElementDescriptor | None, recorded: ElementDescriptor | None, markups: set[str]) -> bool:
    """What the server knows a field by counts before its label, which is what has most often changed."""
    if field is None or recorded is None:
        return recorded is None
    if field.row and recorded.row:
        # Its name for the server may hold its row's number, which another record may have by now.
        if not is_same(field.row[0], recorded.row[0]):
            return False
        if (
            field.markup not in markups
            and re.sub(r"\d+", "", field.markup) == re.sub(r"\d+", "", recorded.markup) != ""
        ):
            return True
    if field.markup and field.markup in markups:
        return field.markup == recorded.markup
    return is_same(field.name, recorded.name) and (not recorded.markup or is_same(field.context, recorded.context))
