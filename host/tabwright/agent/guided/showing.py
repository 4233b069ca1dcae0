"""Writing a page's lines for a small model, in few tokens."""

from collections.abc import Sequence

from tabwright.agent.guided.page import Line, Widget
from tabwright.agent.guided.session import shorten
from tabwright.agent.guided.text import words_in

MAX_TEXT_CHARS = 160
LINK_CONTEXT_CHARS = 40
MAX_VALUE_CHARS = 160
MAX_SHOWN_OPTIONS = 6
FORMATS = {"date": "YYYY-MM-DD", "time": "HH:MM", "month": "YYYY-MM", "datetime-local": "YYYY-MM-DDTHH:MM"}


def show(lines: Sequence[Line], request: str) -> str:
    return "\n".join(show_line(line, request) for line in lines)


def show_line(line: Line, request: str) -> str:
    limit = LINK_CONTEXT_CHARS if len(line.widgets) > 1 else MAX_TEXT_CHARS
    parts = line.parts
    if any(one.is_field for one in line.widgets):  # a form that is laid out as a table needs no borders
        parts = [part for part in parts if isinstance(part, Widget) or part.strip("| ")]
    return " ".join(shorten(part, limit) if isinstance(part, str) else _widget(part, request) for part in parts)


def _widget(widget: Widget, request: str) -> str:
    if widget.kind == "button":
        state = " (open)" if widget.is_showing else " (closed)" if "collapsed" in widget.control.states else ""
        return f"[{widget.name}]{state}"
    if widget.kind == "box":
        return f"{'[ ]' if widget.is_empty else '[x]'} {widget.name}"
    if widget.kind == "choice":
        is_usual = widget.is_empty or (widget.value == widget.options[0] and not widget.is_multiple)
        now = "" if is_usual else f" (now {shorten(widget.value, MAX_VALUE_CHARS)})"
        return f"{widget.name}: {' / '.join(_likely_options(widget, request))}{now}"
    held = "" if widget.is_empty else f'"{shorten(widget.value or "…", MAX_VALUE_CHARS)}"'
    return f"{widget.name}: {held or FORMATS.get(widget.control.type, '___')}"


def _likely_options(widget: Widget, request: str) -> list[str]:
    """Of a long list, those that the request names come first. The model may still choose any."""
    options = widget.options
    if len(options) <= MAX_SHOWN_OPTIONS:
        return options
    said = set(words_in(request))
    ranked = sorted(options, key=lambda option: -len(said & (words := set(words_in(option)))) / max(len(words), 1))
    return [*ranked[: MAX_SHOWN_OPTIONS // 2], "…"]
