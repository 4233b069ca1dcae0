"""Choosing the part of a large page that fits a request: one form, or the links and buttons that match."""

import re
from collections.abc import Sequence
from operator import itemgetter

from tabwright.agent.guided.page import Line, Widget
from tabwright.agent.guided.session import Session
from tabwright.agent.guided.showing import show, show_line
from tabwright.agent.guided.text import estimate_tokens, stems_in, words_in
from tabwright.ranking.passages import Passage

WHOLE_PAGE_TOKENS = 260
FORM_TOKENS = 600
MATCH_TOKENS = 160
LINES_AROUND = 3
MAX_FORMS = 20
MAX_FIELDS = 40
MAX_SIZE_POINTS = 8
SEARCH_POINTS = 10
SHORT_REQUEST_WORDS = 10
_SEARCH = re.compile(r"\b(?:search|look (?:\w+ )?(?:for|up)|find)\b|بحث|搜|查找", re.I)
_FOR_A_FORM = re.compile(r"\w@\w|\b(?:form|fill)\b|نموذج|表单|填", re.I)


async def focus(lines: Sequence[Line], request: str, session: Session) -> list[Line]:
    """The host chooses, since a small model asked to pick among forms takes the first."""
    forms = _forms(lines)
    has_menu_field = any(widget.control.in_menu for fields in forms for widget in fields)
    if len(forms) <= 1 and not has_menu_field and estimate_tokens(show(lines, request)) <= WHOLE_PAGE_TOKENS:
        return list(lines)
    largest = sorted(forms, key=len, reverse=True)[:MAX_FORMS]
    parts = [_lines_of(fields, lines, request) for fields in largest]
    points, best = max(((_points(part, request), part) for part in parts), key=itemgetter(0), default=(0, []))
    if points > _points_of_links(lines, request):
        return await _within_limit(best, request, session)
    return await _matching(lines, request, session)


def _points(form: Sequence[Line], request: str) -> int:
    """Two for each of the request's words in the form and, if the request brings values, one for each field."""
    widgets = [widget for line in form for widget in line.widgets]
    fields = [widget for widget in widgets if widget.is_field]
    if len(fields) == 1 and any(one.control.role == "searchbox" or _SEARCH.search(one.label) for one in widgets):
        return SEARCH_POINTS if _SEARCH.search(request) and not _FOR_A_FORM.search(request) else 0
    texts = [*(line.words for line in form), *(text for one in fields for text in (one.label, *one.options))]
    has_values = len(words_in(request)) >= SHORT_REQUEST_WORDS or _FOR_A_FORM.search(request)
    size = min(len(fields), MAX_SIZE_POINTS) if has_values else 0
    return size + 2 * len(stems_in(request) & stems_in(" ".join(texts)))


def _points_of_links(lines: Sequence[Line], request: str) -> int:
    """For a link or a button outside any form that a request without values names."""
    if _FOR_A_FORM.search(request):
        return 0
    outside = (one for line in lines for one in line.widgets if not one.is_field and not one.control.form)
    said = stems_in(request)
    return max((2 * len(stems) for one in outside if (stems := stems_in(one.label)) <= said), default=0)


def _forms(lines: Sequence[Line]) -> list[list[Widget]]:
    """The fields of each form. Those outside any form go by whether they are in a dialog, a menu or the content."""
    forms: dict[tuple[str, str, bool], list[Widget]] = {}
    for widget in (widget for line in lines for widget in line.widgets if widget.is_field):
        forms.setdefault(_place(widget), []).append(widget)
    return list(forms.values())


def _place(widget: Widget) -> tuple[str, str, bool]:
    return widget.control.form, widget.control.dialog, widget.control.in_menu


def _lines_of(fields: Sequence[Widget], lines: Sequence[Line], request: str) -> list[Line]:
    """A form's fields with the text between them, its heading, and its buttons."""
    place = _place(fields[0])
    own_fields = set(fields)
    numbers = [number for number, line in enumerate(lines) if not own_fields.isdisjoint(line.widgets)]
    first, last = numbers[0], numbers[-1]
    for number in range(last + 1, len(lines)):
        buttons = [one for one in lines[number].widgets if _place(one) == place and one.control.role == "button"]
        if buttons and (number <= last + LINES_AROUND or any(one.submits for one in buttons)):
            last = number
    before = [line for line in lines[max(first - LINES_AROUND, 0) : first] if line.words.startswith("#")]
    own = [
        Line([part for part in line.parts if isinstance(part, str) or _place(part) == place])
        for line in lines[first : last + 1]
    ]
    shown = [*before[-1:], *(line for line in own if line.parts)]
    if estimate_tokens(show(shown, request)) > FORM_TOKENS:
        shown = [line for line in shown if any(one.is_field or one.control.role == "button" for one in line.widgets)]
    return shown


async def _within_limit(form: list[Line], request: str, session: Session) -> list[Line]:
    """Of a form with very many fields, those that match the request best, and its last buttons."""
    with_fields = [line for line in form if any(one.is_field for one in line.widgets)]
    if sum(one.is_field for line in with_fields for one in line.widgets) <= MAX_FIELDS:
        return form
    singles = [Line([one]) for line in form for one in line.widgets]
    fields = [line for line in singles if line.widgets[0].is_field]
    buttons = [line for line in singles if line.widgets[0].control.role == "button"]
    kept = {*(await _ranked(fields, request, session))[:MAX_FIELDS], *buttons[-LINES_AROUND:]}
    return [line for line in singles if line in kept]


async def _ranked(singles: Sequence[Line], request: str, session: Session) -> list[Line]:
    passages = [Passage(line.words, line.widgets[0].name, start=number) for number, line in enumerate(singles)]
    return [singles[one.passage.start] for one in await session.agent.services.ranker.rank(request, passages)]


async def _matching(lines: Sequence[Line], request: str, session: Session) -> list[Line]:
    """The links and buttons that match best, and those of a dialog, in the page's order."""
    singles = [Line([one]) for line in lines for one in line.widgets if not one.is_field and not one.is_enter_key]
    ranked = await _ranked(singles, request, session)
    in_dialog = [line for line in singles if line.widgets[0].control.dialog][:LINES_AROUND]
    chosen: set[Line] = set()
    room = MATCH_TOKENS
    for line in (*in_dialog, *ranked):
        room -= estimate_tokens(show_line(line, request)) + 1
        if room < 0:
            break
        chosen.add(line)
    return [line for line in singles if line in chosen]
