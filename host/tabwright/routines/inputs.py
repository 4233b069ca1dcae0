"""The inputs of a routine that is being recorded: one for each field, however often the agent corrected it."""

import re
from typing import Literal

from msgspec.structs import replace

from tabwright.agent.steps import traits_of
from tabwright.routines.placeholders import PLACEHOLDER, is_distinctive
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.masking import is_strong
from tabwright.store.routines import Parameter, RoutineStep

MAX_NAME_CHARS = 40


class Inputs:
    def __init__(self) -> None:
        self.parameters: dict[str, Parameter] = {}
        self.values: dict[str, str] = {}  # of those that have been typed so far, without secrets
        self.secrets: dict[str, str] = {}  # each one's input
        self.left_over: dict[str, str] = {}  # the values of a run's inputs that its own steps had not typed yet
        self._fields: dict[str, tuple[object, ...]] = {}
        self._groups: dict[str, str] = {}

    @property
    def distinctive(self) -> dict[str, str]:
        return {name: value for name, value in self.values.items() if is_distinctive(value)}

    def adopt(self, step: RoutineStep) -> None:
        """A step of a routine that is being mended, whose field the agent may fill again."""
        if traits_of(step.tool).sets_value and step.find and (name := input_of(step)):
            self._fields[name] = _key(step.find[0])

    def placeholder(
        self,
        field: ElementDescriptor,
        value: str,
        steps: list[RoutineStep],
        *,
        earlier: str | None = None,
        is_composed: bool = False,
    ) -> str:
        """Takes a fill that this one corrects out of `steps`. `earlier` is what the field held."""
        name = self._corrected(field, value, earlier, steps) or self._left_over(field, value) or self._new_name(field)
        self._fields[name] = _key(field)
        label = re.sub(r"^[\s*]+|[\s*:：]+$", "", field.name)
        if field.secret or (value in self.secrets and is_strong(value)):
            self.parameters[name] = Parameter(secret=True, label=label)
            if value:
                self.secrets.setdefault(value, name)
        else:
            options = list(filter(None, field.options)) if value in field.options else []
            control = "choice" if options else _control(field, value)
            self.parameters[name] = Parameter(value, False, label, control, options, is_composed)
            self.values[name] = value
        return f"{{{{{name}}}}}"

    def labelled(self) -> dict[str, Parameter]:
        """Namesakes are told apart by their group or row."""
        labels = [parameter.label for parameter in self.parameters.values()]
        parameters = dict(self.parameters)
        for name, parameter in self.parameters.items():
            if labels.count(parameter.label) > 1 and (group := self._groups.get(name)):
                parameters[name] = replace(parameter, label=f"{parameter.label} ({group})")
        return parameters

    def _corrected(
        self, field: ElementDescriptor, value: str, earlier: str | None, steps: list[RoutineStep]
    ) -> str | None:
        for at in reversed(range(len(steps))):
            name = input_of(steps[at])
            if name is None or self._fields.get(name) != _key(field):
                continue
            moves = [step for step in steps[at:] if _moves_on(step)]
            if not moves and traits_of(steps[at].tool).sets_value and "find" not in steps[at].arguments:
                del steps[at]
                return name
            # It went on and came back to a field that still held its value, and nothing was sent for good.
            has_returned = len(moves) > 1 and not any(step.expect and step.expect.commits for step in moves)
            if has_returned and earlier == self.values.get(name):
                return name
            return name if self.values.get(name) == value or self.secrets.get(value) == name else None
        return None

    def _left_over(self, field: ElementDescriptor, value: str) -> str | None:
        same = [name for name, left in self.left_over.items() if left.casefold() == value.casefold()]
        name = _base_name(field) if _base_name(field) in self.left_over else next(iter(same), None)
        self.left_over.pop(name or "", None)
        return name

    def _new_name(self, field: ElementDescriptor) -> str:
        base, taken = _base_name(field), self.parameters.keys() | self.left_over.keys()
        names = [base, *(f"{base}_{number}" for number in range(2, len(taken) + 2))]
        name = next(name for name in names if name not in taken)
        self._groups[name] = field.row[0] if field.row else field.context
        return name


def input_of(step: RoutineStep) -> str | None:
    """The one that it types."""
    typed = step.arguments.get(traits_of(step.tool).typed)
    if not isinstance(typed, str):
        return None
    found = PLACEHOLDER.fullmatch(typed.rstrip("\r\n"))
    return found[2] if found and not found[1] else None


def _key(field: ElementDescriptor) -> tuple[object, ...]:
    """A page that has refused a form may show a message in the field's row."""
    return (field.role, field.name, field.markup, field.context, field.row[:1])


def _base_name(field: ElementDescriptor) -> str:
    return re.sub(r"\W+", "_", field.name.lower()).strip("_")[:MAX_NAME_CHARS] or "value"


def _moves_on(step: RoutineStep) -> bool:
    traits = traits_of(step.tool)
    return traits.presses(step.arguments) or (traits.only_moves and traits.shows_outcome)


def _control(field: ElementDescriptor, value: str) -> Literal["text", "lines", "box", "number", "date"]:
    if field.multiline or "\n" in value:
        return "lines"
    if field.role in ("checkbox", "switch", "radio") and value.lower() in ("true", "false"):
        return "box"
    if field.role == "date" and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        return "date"
    return "number" if field.role == "number" else "text"
