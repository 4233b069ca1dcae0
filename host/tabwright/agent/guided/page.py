"""A page as a small model sees it: lines of text without selectors, and controls that have unique names."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from tabwright.agent.guided.session import shorten
from tabwright.bridge.protocol.pages import Control
from tabwright.ranking.notation import REGION_LINE

MAX_NAME_CHARS = 60
MAX_CONTEXT_CHARS = 30
MAX_LABEL_CHARS = 80
NEARBY_LINES = 6
ANNOTATION = re.compile(r" ?\{(\[w[a-z]*\d+\]|#[\w-]+)\}")
BOXES = ("checkbox", "switch", "menuitemcheckbox")
NATIVE = ("a", "button", "input")
TYPED = ("input", "textarea")
NOT_TYPED = ("button", "submit", "reset", "image", "file")

Kind = Literal["text", "choice", "box", "button"]


@dataclass(eq=False)
class Widget:
    """One control, or one group of radio buttons."""

    kind: Kind
    control: Control
    label: str  # which others may have too
    name: str = ""  # unique on the page
    is_enter_key: bool = False  # stands for pressing Enter in `control`
    radios: dict[str, Control] = field(default_factory=dict)

    @property
    def selector(self) -> str:
        return self.control.selector

    @property
    def is_field(self) -> bool:
        return self.kind != "button"

    @property
    def options(self) -> list[str]:
        return list(self.radios) or list(dict.fromkeys(filter(None, self.control.options)))

    @property
    def is_multiple(self) -> bool:
        return self.kind == "choice" and "multiple" in self.control.states

    @property
    def submits(self) -> bool:
        return self.is_enter_key or (self.control.type == "submit" and bool(self.control.form))

    @property
    def value(self) -> str:
        if self.radios:
            return next((name for name, radio in self.radios.items() if "checked" in radio.states), "")
        if self.kind == "box":
            return "true" if "checked" in self.control.states else "false"
        if self.kind == "choice" and not self.is_multiple and self.control.value not in self.control.options:
            return ""  # "Please choose"
        return self.control.value

    @property
    def is_empty(self) -> bool:
        return self.value in ("", "false") and "filled" not in self.control.states

    @property
    def is_showing(self) -> bool:
        """For a tab or a section: its content is on the page already."""
        return not self.is_field and not {"selected", "expanded"}.isdisjoint(self.control.states)

    @property
    def is_closed(self) -> bool:
        is_other_tab = self.control.role == "tab" and not self.is_showing
        return not self.is_field and (
            is_other_tab or "collapsed" in self.control.states or "expand" in self.label.lower()
        )

    @property
    def is_required(self) -> bool:
        is_starred = self.label.rstrip(" :").endswith("*")
        return is_starred or any("required" in one.states for one in (self.control, *self.radios.values()))


@dataclass(eq=False)
class Line:
    parts: list[str | Widget]

    @property
    def widgets(self) -> list[Widget]:
        return [part for part in self.parts if isinstance(part, Widget)]

    @property
    def texts(self) -> list[str]:
        """What could be copied from it: its text, and its fields' values."""
        return [part if isinstance(part, str) else part.value for part in self.parts]

    @property
    def words(self) -> str:
        """What it says, without its fields."""
        said = (part if isinstance(part, str) else "" if part.is_field else part.label for part in self.parts)
        return " ".join(" ".join(said).split())

    @property
    def labels(self) -> tuple[str, ...]:
        """The same in two reads, unless the page changed more than a value."""
        return tuple(part if isinstance(part, str) else part.label for part in self.parts)


@dataclass
class Page:
    url: str
    lines: list[Line]
    selectors: set[str]  # all that the read showed

    @property
    def widgets(self) -> list[Widget]:
        return [widget for line in self.lines for widget in line.widgets]


def page_of(url: str, content: str, controls: Sequence[Control]) -> Page:
    by_selector = {control.selector: control for control in controls}
    lines = [_line(text, by_selector) for text in content.splitlines() if not REGION_LINE.fullmatch(text)]
    _drop_wrappers(lines)
    _label_nameless(lines)
    _group_radios(lines)
    _add_enter_keys(lines)
    lines = [line for line in lines if line.parts]
    _name_uniquely(lines)
    return Page(url, lines, set(ANNOTATION.findall(content)))


def _line(text: str, controls: dict[str, Control]) -> Line:
    parts: list[str | Widget] = []
    pieces = ANNOTATION.split(text)
    for before, selector in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        control = controls.get(selector)
        if control:
            before = _without(control, before)
        if (before := before.strip()) and before != "-":
            parts.append(before)
        if control and "disabled" not in control.states:
            parts.append(Widget(_kind(control), control, " ".join(control.name.split())))
        elif control and control.name:
            parts.append(f"({control.name}: disabled)")
    return Line(parts)


def _without(control: Control, text: str) -> str:
    in_brackets = f"[{control.name}]{control.written.removeprefix(control.name)}"
    for written in (in_brackets, control.written):
        if text.endswith(written):
            return text.removesuffix(written)
    return text


def _kind(control: Control) -> Kind:
    if control.role in BOXES:
        return "box"
    if control.role == "radio" or (control.role == "select" and control.options):
        return "choice"
    takes_text = control.role == "textbox" or (control.tag in TYPED and control.type not in NOT_TYPED)
    return "text" if takes_text and "readonly" not in control.states else "button"


def _drop_wrappers(lines: Sequence[Line]) -> None:
    """A scripted element that only repeats the button after it would pass for a second one."""
    for line, following in pairwise(lines):
        match line.parts, following.parts:
            case [Widget() as outer], [Widget() as inner, *_] if outer.label == inner.label:
                if inner.control.role == "button" and outer.kind == "button" and outer.control.tag not in NATIVE:
                    line.parts.clear()


def _label_nameless(lines: Sequence[Line]) -> None:
    """Many a field has no label but the words in front of it or, for a box, behind it."""
    step = 1 if _has_labels_below(lines) else -1
    for number, line in enumerate(lines):
        for widget in line.widgets:
            control = widget.control
            if widget.label:
                continue
            at = line.parts.index(widget)
            if control.role == "radio" or widget.kind == "box":
                widget.label = _take_words(line, at + 1) or _take_words(line, at - 1)
            elif control.tag in (*TYPED, "select") and control.type not in NOT_TYPED:
                widget.label = _take_words(line, at - 1)
                if not widget.label and not at and 0 <= number + step < len(lines) and not control.placeholder:
                    widget.label = _take_label_line(lines[number + step])
            role = "textarea" if control.tag == "textarea" else control.role
            widget.label = widget.label or control.placeholder or control.markup_name or role


def _has_labels_below(lines: Sequence[Line]) -> bool:
    """Whether each of several nameless fields has words under it, and the first has none above."""
    bare = [
        number
        for number, line in enumerate(lines)
        if len(line.parts) == 1 and any(one.kind == "text" and not one.label for one in line.widgets)
    ]
    if len(bare) < 2 or (bare[0] and _is_label(lines[bare[0] - 1])):
        return False
    return all(number + 1 < len(lines) and _is_label(lines[number + 1]) for number in bare)


def _take_words(line: Line, at: int) -> str:
    if not 0 <= at < len(line.parts) or not isinstance(words := line.parts[at], str):
        return ""
    label = words.strip("|:：#- ").rpartition("|")[2].strip(":： ")
    if not label or len(label) > MAX_LABEL_CHARS:
        return ""
    if "|" not in words.strip("| "):
        del line.parts[at]
    return label


def _take_label_line(line: Line) -> str:
    return _take_words(line, 0) if _is_label(line) else ""


def _is_label(line: Line) -> bool:
    """A sentence or a heading is about more than one field."""
    words = line.words
    return (
        bool(words) and not line.widgets and not words.startswith(("#", "|")) and not words.endswith((".", "!", "。"))
    )


def _group_radios(lines: Sequence[Line]) -> None:
    """The first radio button of a group stands for the whole group, as a choice."""
    groups: dict[tuple[str, str], Widget] = {}
    names: defaultdict[Widget, _Names] = defaultdict(_Names)
    for number, line in enumerate(lines):
        for widget in line.widgets:
            control = widget.control
            if control.role != "radio":
                continue
            group = groups.setdefault((control.form, control.group or control.legend or control.selector), widget)
            group.radios[names[group].unique(shorten(widget.label, MAX_NAME_CHARS))] = control
            if group is not widget:
                line.parts.remove(widget)
                continue
            before = lines[number - 1] if number else Line([])
            if control.legend and before.parts == [control.legend]:
                before.parts.clear()
            title = control.legend or _take_words(line, line.parts.index(widget) - 1) or _take_label_line(before)
            widget.label = title or "radio"


def _add_enter_keys(lines: Sequence[Line]) -> None:
    """For a search box or a form that has no button."""
    with_buttons = {one.control.form for line in lines for one in line.widgets if one.control.role == "button"}
    last_fields: dict[str, tuple[Line, Control]] = {}
    for line in lines:
        for control in (one.control for one in line.widgets if one.kind == "text" and one.control.tag == "input"):
            if control.form not in with_buttons if control.form else control.role == "searchbox":
                last_fields[control.form or control.selector] = line, control
    for line, control in last_fields.values():
        line.parts.append(Widget("button", control, "Enter key", is_enter_key=True))


def _name_uniquely(lines: Sequence[Line]) -> None:
    counts = Counter(widget.label for line in lines for widget in line.widgets)
    names = _Names()
    for number, line in enumerate(lines):
        for widget in line.widgets:
            name = shorten(widget.label.rstrip(" :：*=") or widget.label, MAX_NAME_CHARS)
            if counts[widget.label] > 1 and (context := _context(widget, lines, number, counts)):
                name = f"{name} ({shorten(context, MAX_CONTEXT_CHARS)})"
            widget.name = names.unique(name)


def _context(widget: Widget, lines: Sequence[Line], number: int, counts: Counter[str]) -> str:
    """What tells a control from its namesakes: its group's title, or the words that begin its row or its card."""
    if widget.control.legend:
        return widget.control.legend
    if widget.is_field:
        cells = (cell.strip() for part in lines[number].parts if isinstance(part, str) for cell in part.split("|"))
        return next(filter(None, cells), "")
    nearest_text = ""
    for line in reversed(lines[max(number - NEARBY_LINES, 0) : number + 1]):
        first = line.parts[0]
        if line is not lines[number] and any(one.label == widget.label for one in line.widgets):
            break
        if isinstance(first, Widget) and counts[first.label] == 1:
            return first.label
        if isinstance(first, str) and first.startswith(("|", "#")):
            return first.strip("|# ").partition("|")[0]
        if isinstance(first, str):
            nearest_text = nearest_text or first.strip("- ")
    return nearest_text


class _Names:
    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def unique(self, name: str) -> str:
        """The name itself at first, and then with a number."""
        self._uses[name] += 1
        return name if self._uses[name] == 1 else self.unique(f"{name} {self._uses[name]}")
