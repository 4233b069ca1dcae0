"""A form as the user reviews it, and their corrections as its values."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from tabwright.agent.guided.forms.form import Field, Form, Value
from tabwright.events import Review, ReviewField
from tabwright.tools.typing import MASK


class Card:
    def __init__(self, form: Form, values: Mapping[Field, Value]) -> None:
        self._values = {one: values.get(one, one.value) for one in form.fields}
        self._lines = [(one, *line) for one, value in self._values.items() for line in _lines(one, value)]

    def review(self, of_press: Review) -> Review:
        """With what the page would send besides, such as a hidden amount or a field that can't be changed."""
        own = [line for _, _, line in self._lines]
        others = [one for one in of_press.fields if not one.is_typed and one.value not in ("", "☑", "☐")]
        return replace(of_press, fields=[*own, *others])

    def corrected(self, corrections: Mapping[int, str]) -> dict[Field, Value]:
        values = dict(self._values)
        for place, text in corrections.items():
            field, box, _ = self._lines[place]
            ticked = {*values[field], box} if text == "true" else set(values[field]) - {box}
            values[field] = tuple(name for name in field.options if name in ticked) if box else text
        return values


def _lines(field: Field, value: Value) -> Iterator[tuple[str, ReviewField]]:
    """Each with the name of its box, if it is one."""
    control, is_required = field.control, field.is_required
    if isinstance(value, tuple):
        group = field.name if len(field.options) > 1 else ""
        for name in field.options:
            state = str(name in value).lower()
            yield name, ReviewField(name, state, editor="box", group=group, is_required=is_required and not group)
    elif control.secret:
        yield "", ReviewField(field.name, MASK if value or not field.is_empty else "")
    else:
        line = ReviewField(field.name, value, editor="text", options=field.options, is_required=is_required)
        if field.kind == "choice":
            # While the page has none chosen, the user can take the model's choice back.
            line = replace(line, editor="choice", options=[""] * (not field.value) + field.options)
        elif control.tag != "input":
            line = replace(line, editor="lines")
        elif control.type in ("date", "time"):
            line = replace(line, editor=control.type)
        yield "", line
