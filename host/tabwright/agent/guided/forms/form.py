"""A page's forms, from its controls as data. A group of radio buttons or of boxes is one field."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from tabwright.agent.guided.session import shorten
from tabwright.agent.guided.text import stems_in, unique_names
from tabwright.bridge.protocol.pages import Control

MAX_NAME_CHARS = 70
MAX_FIELDS = 40
MAX_SIZE_POINTS = 8
MIN_UNTITLED_BOXES = 3
BOXES = ("checkbox", "switch", "menuitemcheckbox")
NOT_TYPED = ("button", "submit", "reset", "image", "file")

Value = str | tuple[str, ...]  # for boxes, the names of those that are ticked


@dataclass(eq=False)
class Field:
    kind: Literal["text", "choice", "boxes"]
    name: str  # unique in its form
    control: Control
    members: dict[str, Control] = field(default_factory=dict)  # its radio buttons or boxes, by their names

    @property
    def options(self) -> list[str]:
        return list(self.members or dict.fromkeys(filter(None, self.control.options)))

    @property
    def value(self) -> Value:
        ticked = tuple(name for name, member in self.members.items() if "checked" in member.states)
        if self.kind == "boxes":  # or else a list of which several can be chosen
            return (
                ticked if self.members else tuple(o for o in self.options if f", {o}, " in f", {self.control.value}, ")
            )
        if self.members:
            return ticked[0] if ticked else ""
        return self.control.value if self.kind == "text" or self.control.value in self.options else ""

    @property
    def is_required(self) -> bool:
        return any("required" in control.states for control in (self.control, *self.members.values()))

    @property
    def is_empty(self) -> bool:
        return not self.value and "filled" not in self.control.states

    def entries(self, value: Value) -> list[dict[str, str]]:
        """What `fill_form` must do to give it that value."""
        if isinstance(value, tuple) and self.members:
            changed = [name for name in self.members if (name in value) != (name in self.value)]
            pairs = [(self.members[name].selector, str(name in value).lower()) for name in changed]
        elif value == self.value:
            pairs = []
        elif isinstance(value, str) and self.members:
            pairs = [(self.members[value].selector, "true")] if value else []
        else:
            pairs = [(self.control.selector, value if isinstance(value, str) else ", ".join(value))]
        return [{"selector": selector, "value": text} for selector, text in pairs]


@dataclass
class Form:
    key: tuple[str, str, bool]
    fields: list[Field]
    buttons: dict[str, Control]  # those that may send it, by their names

    @property
    def is_search(self) -> bool:
        texts = [one for one in self.fields if one.kind == "text"]
        return len(texts) == 1 and (texts[0].control.role == "searchbox" or texts[0].control.markup_name in ("q", "s"))

    @property
    def is_in_menu(self) -> bool:
        return self.key[2]

    @property
    def words(self) -> str:
        return " ".join([*self.buttons, *(text for one in self.fields for text in (one.name, *one.options))])


def place_of(control: Control) -> tuple[str, str, bool]:
    """Fields outside any form go by whether they are in a dialog, a menu or the content."""
    return control.form, control.dialog, control.in_menu


def forms_in(controls: Sequence[Control]) -> list[Form]:
    places: defaultdict[tuple[str, str, bool], list[Control]] = defaultdict(list)
    for control in controls:
        places[place_of(control)].append(control)
    forms = [Form(key, _fields(own), _buttons(own)) for key, own in places.items()]
    return [form for form in forms if form.fields]


def best_form(forms: Sequence[Form], request: str, *, is_search: bool) -> Form | None:
    """The host chooses, since a small model that is asked to pick among forms takes the first."""
    said = stems_in(request)

    def rank(form: Form) -> tuple[bool, ...] | tuple[bool, bool, int]:
        if is_search:
            return form.is_search, sum(one.kind == "text" for one in form.fields) == 1
        size = min(sum(len(one.members) or 1 for one in form.fields), MAX_SIZE_POINTS)
        return not form.is_search, not form.is_in_menu, size + 2 * len(said & stems_in(form.words))

    return max(forms, key=rank, default=None)


def most_fitting(fields: Sequence[Field], request: str) -> list[Field]:
    """As many as a small model can take, in the form's order."""
    said = stems_in(request)
    kept = sorted(fields, key=lambda one: -len(said & stems_in(one.name)))[:MAX_FIELDS]
    return [one for one in fields if one in kept]


def is_field(control: Control) -> bool:
    is_typed = control.role == "textbox" or (control.tag in ("input", "textarea") and control.type not in NOT_TYPED)
    return is_typed or control.role in (*BOXES, "radio") or (control.role == "select" and bool(control.options))


def _fields(controls: Sequence[Control]) -> list[Field]:
    groups: list[list[Control]] = []
    for control in controls:
        if is_field(control) and {"disabled", "readonly"}.isdisjoint(control.states):
            if own := _group_of(control, groups):
                own.append(control)
            else:
                groups.append([control])
    fields = [one for group in groups for one in _as_fields(group)]
    counts = Counter(one.name for one in fields)
    labels = (
        f"{one.name} ({one.control.legend})" if counts[one.name] > 1 and one.control.legend else one.name
        for one in fields
    )
    for one, name in zip(fields, unique_names(labels), strict=True):
        one.name = name
    return fields


def _group_of(control: Control, groups: Sequence[list[Control]]) -> list[Control] | None:
    """Boxes belong together while no words and no other field come between them."""
    if control.role == "radio" and (key := control.group or control.legend):
        radios = (group for group in groups if group[0].role == "radio")
        return next((group for group in radios if (group[0].group or group[0].legend) == key), None)
    if control.role not in BOXES or not groups or (last := groups[-1][-1]).role not in BOXES:
        return None
    is_apart = control.before not in ("", last.after) and not (
        control.legend or control.markup_name == last.markup_name
    )
    # One that must be ticked is a consent, which "all of them" doesn't give.
    is_consent = "required" in (*control.states, *last.states)
    has_ended = len(groups[-1]) > 1 and groups[-1][-2].markup_name == last.markup_name != control.markup_name
    return None if is_apart or is_consent or has_ended or control.legend != last.legend else groups[-1]


def _as_fields(group: Sequence[Control]) -> list[Field]:
    first = group[0]
    if first.role not in (*BOXES, "radio"):
        name = _short(first.name or first.before or first.placeholder or first.markup_name or first.role)
        if first.role != "select":
            return [Field("text", name, first)]
        return [Field("boxes" if "multiple" in first.states else "choice", name, first)]
    # Without labels, the words come after each box, unless none follow the last.
    are_before = not group[-1].name and not group[-1].after
    labels = (one.name or (one.before if are_before else one.after) or one.markup_name or one.role for one in group)
    members = dict(zip(unique_names(map(_short, labels)), group, strict=True))
    title = first.legend or ("" if are_before else first.before)
    if first.role == "radio":
        return [Field("choice", _short(title or first.markup_name or "Choice"), first, members)]
    if len(group) == 1 or (len(group) < MIN_UNTITLED_BOXES and not title):
        return [Field("boxes", name, box, {name: box}) for name, box in members.items()]
    return [Field("boxes", _short(title or "Options"), first, members)]


def _buttons(controls: Sequence[Control]) -> dict[str, Control]:
    """Its submit buttons or, where it has none, the buttons after its first field."""
    start = next((at for at, control in enumerate(controls) if is_field(control)), 0)
    buttons = [one for one in controls if one.role == "button" and one.type not in ("reset", "file")]
    submitting = [one for one in buttons if one.type == "submit" and one.form]
    chosen = submitting or [one for one in controls[start:] if one in buttons and not is_field(one)]
    # One that is disabled may wait for the form's values.
    chosen = [one for one in chosen if "disabled" not in one.states] or chosen
    return dict(zip(unique_names(_short(one.name or one.role) for one in chosen), chosen, strict=True))


def _short(label: str) -> str:
    return shorten(" ".join(label.split()).rstrip(" :：*=") or label, MAX_NAME_CHARS)
