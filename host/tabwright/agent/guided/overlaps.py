"""Each piece of a request fills one field. A small model also copies it into the fields around."""

import re
from collections.abc import Mapping

from tabwright.agent.guided.page import Widget
from tabwright.agent.guided.text import count_copies, stems_in

_GIVEN_NAME = re.compile(r"\b(?:(?:first|given|christian)[ _-]?|fore|f)name|الاسم الأول|^名字?$", re.I)
_FAMILY_NAME = re.compile(r"\b(?:(?:last|family)[ _-]?|sur|l)name|اسم العائلة|^姓氏?$", re.I)
_PLACE = re.compile(r"\b(?:address|street|city|town)", re.I)
_REPEATS = re.compile(r"\b(?:both|same|each|every|all|twice)\b", re.I)
_CONFIRMS = re.compile(r"\b(?:confirm|repeat|re-?(?:type|enter)|verify|again)|تأكيد|确认", re.I)


def without_overlaps(values: Mapping[Widget, str], said: str) -> dict[Widget, str]:
    """Takes out of a field's text what another field holds."""
    trimmed = {widget: _without_tail(widget, values, said) for widget in values}
    given = [one for one in values if _is_line(one) and _GIVEN_NAME.search(one.label)]
    family = [one for one in values if _is_line(one) and _FAMILY_NAME.search(one.label) and one not in given]
    for first, last in zip(given, family, strict=False):
        trimmed[first], trimmed[last] = _name_parts(trimmed[first], trimmed[last])
    return trimmed


def is_borrowed(widget: Widget, values: Mapping[Widget, str], said: str) -> bool:
    """Whether it only repeats an unlike field's value, as a model does that has nothing for a field."""
    value = values[widget]
    if widget.kind != "text" or value.isdecimal() or _CONFIRMS.search(widget.label):
        return False
    same = [one for one in values if one is not widget and values[one].casefold() == value.casefold()]
    if any(_are_alike(one, widget) for one in same) or count_copies(value, said) > len(same) or _REPEATS.search(said):
        return False
    order = list(values)

    def claim(field: Widget) -> tuple[bool, bool, bool, int]:
        is_typed = field.control.type not in ("text", "")
        return field.kind == "choice", is_typed and field.control.tag == "input", field.is_required, -order.index(field)

    return any(claim(one) > claim(widget) for one in same)


def _are_alike(one: Widget, other: Widget) -> bool:
    """Such as the city of two addresses. That both labels say "name" means little."""
    shared = stems_in(one.label) & stems_in(other.label) - {"name", "your"}
    return bool(shared) or one.label == other.label or one.control.type == other.control.type != "text"


def _is_line(widget: Widget) -> bool:
    return widget.kind == "text" and widget.control.tag == "input" and widget.control.type in ("text", "")


def _without_tail(widget: Widget, values: Mapping[Widget, str], said: str) -> str:
    """Cuts a street such as "9 Mill Lane, Leeds" before the parts that have fields of their own."""
    value = values[widget]
    if widget.kind != "text" or not _PLACE.search(widget.label):
        return value
    others = [values[one] for one in values if one is not widget and count_copies(values[one], said) == 1]
    if not others:
        return value
    part = "|".join(map(re.escape, others))
    return re.sub(rf"(?<=\w)(?:, *| in )(?:{part})(?:,? (?:{part})){{0,3}}$", "", value, flags=re.I)


def _name_parts(given: str, family: str) -> tuple[str, str]:
    first, last = given.split(), family.split()
    if first == last:
        return (first[0], last[1]) if len(first) == 2 else (given, family)
    if last and first[-len(last) :] == last:
        return " ".join(first[: -len(last)]), family
    if first and last[: len(first)] == first:
        return given, " ".join(last[len(first) :])
    return given, family
