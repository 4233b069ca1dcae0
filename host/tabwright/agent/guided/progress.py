"""What a job has done so far. It keeps steps from being repeated, and is all that the user is told at the end."""

from collections.abc import Sequence

from tabwright.agent.guided.page import Line, Widget
from tabwright.agent.guided.planning import Plan
from tabwright.agent.guided.session import shorten
from tabwright.agent.guided.wording import Wording
from tabwright.agent.markdown import literal

MAX_VALUE_CHARS = 100
MAX_CAUSE_CHARS = 300
MAX_QUOTED_CHARS = 300
MAX_FAILURES = 2  # of one control
HIDDEN_VALUE = "••••"


class Progress:
    def __init__(self, wording: Wording) -> None:
        self._wording = wording
        self.clicks = 0
        self._steps: list[str] = []
        self._values: set[tuple[str, str]] = set()  # by the field's name, which outlasts a reload
        self._filled: set[str] = set()
        self._clicked: set[str] = set()
        self._was_sent = False  # a button was pressed after a value was set
        self._pressed: set[str] = set()  # the names of buttons, since the last new value
        self._failures: dict[str, list[str]] = {}
        self._left: list[str] = []
        self._stop = ""
        self._page_says: str | None = None  # None before any click

    @property
    def has_steps(self) -> bool:
        return bool(self._steps)

    @property
    def may_be_done(self) -> bool:
        return self.has_steps and not self._failures

    @property
    def fell_short(self) -> bool:
        return bool(self._stop or self._failures) or not self.has_steps

    def blocks(self, button: Widget, fields: Sequence[Widget]) -> bool:
        """A form is not sent while one of its fields has refused its value."""
        refused = (one for one in fields if one.is_field and one.name in self._failures)
        return (button.submits or button.control.role == "button") and any(
            one.control.form == button.control.form for one in refused
        )

    def is_open(self, widget: Widget) -> bool:
        """Whether the model may still choose it."""
        if len(self._failures.get(widget.name, ())) >= MAX_FAILURES:
            return False
        if widget.is_field:
            return not self.has_filled(widget) or "invalid" in widget.control.states
        return widget.selector not in self._clicked and widget.name not in self._pressed

    def has_filled(self, widget: Widget) -> bool:
        return widget.selector in self._filled

    def has_left(self, widget: Widget) -> bool:
        return widget.name in self._left

    def repeats(self, plan: Plan) -> bool:
        """A form that is shown empty again after it was sent must not be sent twice."""
        values = {(widget.name, value) for widget, value in plan.values.items() if value != widget.value}
        names = {name for name, _ in self._values}
        is_correction = any(name in names for name, _ in values - self._values)
        return self._was_sent and not is_correction and 2 * len(values & self._values) > len(values)

    def filled(self, widget: Widget, value: str) -> None:
        if (widget.name, value) not in self._values:
            self._pressed.clear()
        self._values.add((widget.name, value))
        self._filled.add(widget.selector)
        self._failures.pop(widget.name, None)
        self._left = [name for name in self._left if name != widget.name]
        shown = {"true": "✓", "false": "✗"}[value] if widget.kind == "box" else shorten(value, MAX_VALUE_CHARS)
        shown = HIDDEN_VALUE if widget.control.secret else " ".join(shown.split())
        self._steps.append(self._wording.filled.format(field=literal(widget.name), value=literal(shown)))

    def clicked(self, widget: Widget) -> None:
        self.clicks += 1
        self._was_sent |= bool(self._values)
        if widget.control.role == "button" or widget.is_enter_key:
            self._pressed.add(widget.name)
        else:
            self._clicked.add(widget.selector)
        self._failures.pop(widget.name, None)
        self._page_says = ""
        self._steps.append(self._wording.clicked.format(name=literal(widget.name)))

    def turned_page(self) -> None:
        """A button such as Next means something else now, unless it may have sent values."""
        if not self._values:
            self._pressed.clear()

    def failed(self, widget: Widget, cause: str) -> None:
        self._failures.setdefault(widget.name, []).append(cause)

    def reopen_fields(self) -> None:
        self._filled.clear()

    def leave(self, widget: Widget) -> None:
        self._left.append(widget.name)

    def lacks(self, widget: Widget) -> None:
        template = self._wording.needs_secret if widget.control.secret else self._wording.needs_value
        self._stop = template.format(field=literal(widget.name))

    def stop(self, cause: str) -> None:
        self._stop, self._page_says = literal(cause), None

    def saw(self, fresh: Sequence[Line]) -> None:
        if self._page_says is not None and fresh:
            prose = (line.words.lstrip("# ") for line in fresh if any(isinstance(part, str) for part in line.parts))
            self._page_says = shorten(" / ".join(prose), MAX_QUOTED_CHARS)

    def report(self, *, is_complete: bool) -> str:
        """Facts alone: the steps that ran, those that failed, and what the page said to them."""
        wording = self._wording
        blocks = [self._stop] if self._stop else []
        if not self._stop and (self._failures or not is_complete):
            blocks.append(wording.unfinished)
        for name, causes in self._failures.items():
            cause = literal(shorten(causes[-1], MAX_CAUSE_CHARS))
            blocks.append(wording.failed.format(name=literal(name), cause=cause))
        if self._steps:
            blocks.append("\n".join([wording.did, *(f"- {step}" for step in self._steps)]))
        blocks += [wording.left_empty.format(field=literal(name)) for name in dict.fromkeys(self._left)]
        if self._page_says:
            blocks.append(f"{wording.page_says}\n> {literal(self._page_says)}")
        elif self._page_says is not None:
            blocks.append(wording.page_silent)
        elif self._steps and not self.clicks:
            blocks.append(wording.nothing_clicked)
        return "\n\n".join(blocks) or wording.nothing_done
