"""Which controls a request names. A small model left to itself also clicks ones that nobody asked for."""

import re
from collections.abc import Sequence

from tabwright.agent.guided.page import Widget
from tabwright.agent.guided.text import is_copied

_QUOTED = re.compile(r'["“«]([^"“”«»]{1,80})["”»]')
_THEN = re.compile(r",?\s+(?:and\s+then|then|and)\s+(?=(?:click|press|tap)\b)", re.I)
_KIND = r"(?:button|link|tab)"
_CLICK = re.compile(
    rf"(?:please\s+)?(?:click|press|tap)(?:\s+on)?\s+(?:the\s+)?(?P<before>{_KIND}\s+)?(?P<name>.+?)(?P<after>\s+{_KIND})?",
    re.I,
)
_PLACE = re.compile(r"^(?:here|(?:on|in) (?:this|the) \w+)[:,]\s*", re.I)
_FINAL_CLICK = re.compile(rf"\b(?:click|press|tap|open)\w*\b[^.\"]{{0,60}}{_QUOTED.pattern}(?:\s+{_KIND})?\W*$", re.I)
CROSSES = ("x", "X", "×")


def dictated_clicks(request: str, widgets: Sequence[Widget]) -> list[Widget]:
    """For a request that is nothing but "click A, then click B", where each is exactly one control's label."""
    clicks = []
    for part in _THEN.split(_PLACE.sub("", request.strip()).removesuffix(".")):
        if not (found := _CLICK.fullmatch(part)):
            return []
        before, name, after = found["before"] or "", found["name"], found["after"] or ""
        quoted = _QUOTED.fullmatch(name)
        spellings = [quoted[1]] if quoted else [before + name + after, before + name, name + after, name]
        fitting = next(filter(None, (_labelled(one, widgets) for one in spellings)), [])
        if len(fitting) != 1:
            return []
        clicks += fitting
    return clicks if len(set(clicks)) == len(clicks) else []


def sought_controls(request: str, widgets: Sequence[Widget]) -> list[Widget]:
    """For a request that ends with a click on a quoted name: that control, or else what may be hiding it."""
    quoted = _QUOTED.findall(request)
    if len(quoted) != 1 or not _FINAL_CLICK.search(request) or any(one.is_field for one in widgets):
        return []
    if meant := _labelled(quoted[0], widgets):
        rest = _QUOTED.sub("", request)
        return [one for one in widgets if one in meant or is_named(one, rest)]
    return [one for one in widgets if one.is_closed]


def without_strays(request: str, clicks: Sequence[Widget]) -> list[Widget]:
    """What the model lists after a form's button or a named link is its noise, unless the request names that too."""
    kept: list[Widget] = []
    for widget in clicks:
        is_link = widget.control.role in ("link", "clickable")
        is_over = any(one.submits or (is_link and is_named(one, request)) for one in kept)
        if is_named(widget, request) or not is_over:
            kept.append(widget)
    return kept


def is_named(widget: Widget, request: str) -> bool:
    return is_copied(widget.label, request)


def _labelled(name: str, widgets: Sequence[Widget]) -> list[Widget]:
    """Letter case counts only where it tells two apart."""
    buttons = [one for one in widgets if not one.is_field]
    folded = (name.casefold(), "close") if name in CROSSES else (name.casefold(),)
    return [one for one in buttons if one.label == name] or [one for one in buttons if one.label.casefold() in folded]
