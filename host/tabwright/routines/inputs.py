"""The inputs of a routine that is being recorded: one for each field, however often the agent corrected it."""

import re
import unicodedata
from typing import Literal

from msgspec.structs import replace

from tabwright.agent.steps import traits_of
from tabwright.routines.columns import REMARK
from tabwright.routines.placeholders import PLACEHOLDER, is_distinctive
from tabwright.store.descriptor import Choice, ElementDescriptor
from tabwright.store.masking import has_mask, is_strong
from tabwright.store.routines import Parameter, RoutineStep
from tabwright.store.unrememberable import has_card_number, is_called_secret

MAX_NAME_CHARS = 40
DASHES = re.compile(r"[-–—_ ]+")  # an option that stands for none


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
        label = _label(field)
        if field.secret or _seems_secret(field, value) or (value in self.secrets and is_strong(value)):
            self.parameters[name] = Parameter(secret=True, label=label)
            if value:
                self.secrets.setdefault(value, name)
        else:
            options = list(filter(None, field.options)) if value in field.options else []
            control = "choice" if options else _control(field, value)
            may_be_empty = "" in field.options or any(map(DASHES.fullmatch, field.options[:1]))
            language = field.language if control == "text" else ""
            self.parameters[name] = Parameter(
                value, False, label, control, options, is_composed, may_be_empty=may_be_empty, language=language
            )
            self.values[name] = value
        return f"{{{{{name}}}}}"

    def upload(self, target: ElementDescriptor, path: str) -> str:
        name = self._left_over(target, path) or self._new_name(target, "file")
        self.parameters[name] = Parameter(path, label=_label(target), control="file")
        self.values[f"{name}|file"] = path.rpartition("/")[2]  # a page learns only the file's name
        return f"{{{{{name}}}}}"

    def choose(self, target: ElementDescriptor, choice: Choice, steps: list[RoutineStep]) -> ElementDescriptor | None:
        """Gives the descriptor that finds whichever option the input names. None if the options have no names."""
        is_by_row = bool(target.row) and target.row[0] in target.options
        value = target.row[0] if is_by_row else target.name
        if not value:
            return None
        title = target.row[0] if target.row and not is_by_row else choice.title
        group = ElementDescriptor("choice", title, target.context, markup=choice.markup)
        # Only the last of several clicks in a row counts.
        corrected = input_of(steps[-1]) if steps else None
        if corrected and self._fields.get(corrected) == _key(group) and choice.markup:
            name = corrected
            steps.pop()
        else:
            name = self._left_over(group, value) or self._new_name(group, "choice")
        options = target.options if value in target.options else []
        self.parameters[name] = Parameter(value, False, _label(group), "choice" if options else "text", options)
        self._fields[name], self.values[name] = _key(group), value
        placeholder = f"{{{{{name}}}}}"
        named = {"row": [placeholder]} if is_by_row else {"name": placeholder}
        return replace(
            target, **named, markup="", options=[], amounts=[], language="", choice=Choice(markup=choice.markup)
        )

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

    def _new_name(self, field: ElementDescriptor, otherwise: str = "") -> str:
        base, taken = _base_name(field, otherwise), self.parameters.keys() | self.left_over.keys()
        names = [base, *(f"{base}_{number}" for number in range(2, len(taken) + 2))]
        name = next(name for name in names if name not in taken)
        self._groups[name] = field.row[0] if field.row else field.context
        return name


def input_of(step: RoutineStep) -> str | None:
    """The one that it types, uploads or chooses."""
    traits, target = traits_of(step.tool), next(iter(step.find), None)
    typed = step.arguments.get(traits.typed or traits.uploads)
    if target and target.choice:
        typed = target.name if PLACEHOLDER.fullmatch(target.name) else "".join(target.row)
    if not isinstance(typed, str):
        return None
    found = PLACEHOLDER.fullmatch(typed.rstrip("\r\n"))
    return found[2] if found and not found[1] else None


def _seems_secret(field: ElementDescriptor, value: str) -> bool:
    """A PIN or a key may be asked for in an ordinary field, or by a prompt."""
    is_one_line = field.role in ("textbox", "number") and not field.multiline
    return is_one_line and bool(value) and (is_called_secret(field.name) or has_card_number(value) or has_mask(value))


def _key(field: ElementDescriptor) -> tuple[object, ...]:
    """A page that has refused a form may show a message in the field's row."""
    return (field.role, field.name, field.markup, field.context, field.row[:1])


def _label(field: ElementDescriptor) -> str:
    """Its name or, for a field that has none, what its server or its page's code calls it."""
    in_code = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", field.markup.partition("=")[0]).strip().capitalize()
    return re.sub(r"^[\s*]+|[\s*:：]+$", "", field.name) if re.search(r"\w", field.name) else in_code


def _base_name(field: ElementDescriptor, otherwise: str = "") -> str:
    """Without a remark such as (required), and without the marks that a placeholder can't hold."""
    label = _label(field)
    words = REMARK.sub(" ", label) if re.search(r"\w", REMARK.sub("", label)) else label
    letters = "".join(letter for letter in words.lower() if not unicodedata.category(letter).startswith("M"))
    return re.sub(r"\W+", "_", letters)[:MAX_NAME_CHARS].strip("_") or otherwise or field.role or "value"


def _moves_on(step: RoutineStep) -> bool:
    traits = traits_of(step.tool)
    return traits.presses(step.arguments) or (traits.only_moves and traits.shows_outcome)


def _control(field: ElementDescriptor, value: str) -> Literal["text", "lines", "box", "number", "date"]:
    if field.multiline or "\n" in value:
        return "lines"
    if (field.choice or field.role in ("checkbox", "switch", "radio")) and value.lower() in ("true", "false"):
        return "box"
    if field.role == "date" and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        return "date"
    return "number" if field.role == "number" else "text"
