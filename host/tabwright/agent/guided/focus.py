"""Choosing the part of a large page that fits a request: one form, or the links and buttons that match."""

from collections.abc import Sequence

from tabwright.agent.guided.page import Line, Widget
from tabwright.agent.guided.session import Primer, Session, record, shorten
from tabwright.agent.guided.showing import show, show_line
from tabwright.agent.guided.text import estimate_tokens
from tabwright.ranking.passages import Passage
from tabwright.store.messages import UserMessage

WHOLE_PAGE_TOKENS = 260
FORM_TOKENS = 600
MATCH_TOKENS = 160
LINES_AROUND = 3
MAX_FORMS = 6
MAX_FIELDS = 40
MAX_LISTED_FIELDS = 4
MAX_LISTED_CHARS = 24
MAX_REQUEST_CHARS = 300
MAX_REPLY_TOKENS = 12
LINKS = "links and buttons, with nothing to type"

PRIMER = Primer(
    "Choose the part of the page that the request is for.",
    [
        (
            "Request: I'm Ben Ito, ben@ito.jp. Ask them for a quote for 40 chairs.\n1. Search [Go]\n"
            f"2. Name, Email, Details [Get a quote]\n3. Email [Subscribe]\n4. {LINKS}",
            {"part": 2},
        ),
        (f"Request: Go to the returns policy\n1. Search [Search]\n2. User, Password [Log in]\n3. {LINKS}", {"part": 3}),
        (f"Request: look for desk lamps here\n1. Find a product [Go]\n2. Email [Join]\n3. {LINKS}", {"part": 1}),
    ],
)


async def focus(lines: Sequence[Line], request: str, session: Session) -> list[Line]:
    forms = _forms(lines)
    has_menu_field = any(widget.control.in_menu for fields in forms for widget in fields)
    if len(forms) <= 1 and not has_menu_field and estimate_tokens(show(lines, request)) <= WHOLE_PAGE_TOKENS:
        return list(lines)
    largest = sorted(forms, key=len, reverse=True)[:MAX_FORMS]
    parts = [_lines_of(fields, lines, request) for fields in forms if fields in largest]
    if parts:
        listed = [f"{number}. {text}" for number, text in enumerate([*map(_outline, parts), LINKS], 1)]
        question = UserMessage("\n".join([f"Request: {shorten(request, MAX_REQUEST_CHARS)}", *listed]))
        schema = record({"part": {"enum": list(range(1, len(listed) + 1))}})
        number = (await session.choose(PRIMER, [question], schema, MAX_REPLY_TOKENS))["part"]
        if number <= len(parts):
            return await _within_limit(parts[number - 1], request, session)
    return await _matching(lines, request, session)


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
    return [singles[one.passage.start] for one in await session.agent.parts.ranker.rank(request, passages)]


def _outline(part: Sequence[Line]) -> str:
    widgets = [widget for line in part for widget in line.widgets]
    names = [shorten(one.label, MAX_LISTED_CHARS) for one in widgets if one.is_field]
    buttons = [shorten(one.label, MAX_LISTED_CHARS) for one in widgets if one.control.type == "submit"]
    more = ", …" if len(names) > MAX_LISTED_FIELDS else ""
    return ", ".join(names[:MAX_LISTED_FIELDS]) + more + "".join(f" [{button}]" for button in buttons[:1])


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
