"""Telling a value that the user gave, or asked for, from one that the model made up."""

import math
import re

from tabwright.agent.guided.dates import dates_in
from tabwright.agent.guided.page import Widget
from tabwright.agent.guided.session import Primer, Session, record, shorten
from tabwright.agent.guided.text import is_copied, numbers_in, stems_in
from tabwright.store.messages import UserMessage

MAX_REQUEST_CHARS = 600
MAX_VALUE_CHARS = 80
MAX_REPLY_TOKENS = 10
QUOTES = "\"'“”‘’«»`"
# Nobody can work these out: they are the user's to give.
PERSONAL = ("email", "tel", "url", "password", "date", "month", "datetime-local")
# Without one of these, an English request calls for no text but its own.
_CALLS_FOR_WORK = re.compile(
    r"\b(?:writ|compos|draft|repl(?:y|ies)|answer|ask|tell|say|thank|explain|describ|mention|note|translat|summar"
    r"|solv|calculat|comput|work out|add|sum|total|count|convert|guess|make up|any|random|letters)",
    re.I,
)
_CALLS_FOR_CHOOSING = re.compile(
    r"\b(?:(?:un|de)?(?:select|tick|check)|choose|pick|all|every\w*)\b(?![- ](?:(?:it|them|us|me) )?(?:up|in|out)\b)",
    re.I,
)
_NOT = re.compile(r"\b(?:no|not|without|never|\w+n['’]t)\b", re.I)
_REFUSAL = re.compile(rf"{_NOT.pattern}((?: (?!but\b|and\b)[\w-]+){{1,5}})", re.I)
_RANGE = re.compile(r"(?<![\d:])(\d{1,9}) ?(?:[-–]|to) ?(\d{1,9})(?![\d:-])")
_FROM = re.compile(
    r"^(?:(?:over|above|more than|>) ?\W?(\d{1,9})|\W?(\d{1,9}) ?(?:\+|or more|and (?:over|above)))", re.I
)
_UP_TO = re.compile(r"^(?:under|below|(?:less|fewer) than|up to|<) ?\W?(\d{1,9})", re.I)
_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d(?:T|$)|$)")
_SHAPES = {"email": re.compile("@"), "tel": re.compile(r"^\W*\d")}
_TIME = re.compile(r"(\d\d?):(\d\d)")
_DIGIT_GROUPS = re.compile(r"\+?\(?\d(?:[ ()-]{0,2}\d|,\d{3})*+(?:\.\d+)?")  # a phone number, a card, or 1,200.50

PRIMER = Primer(
    "A form was filled in for a request. Say whether the request calls for the value, or whether it was made up.",
    [
        ("Request: Sign me up, I'm Ana Ruiz.\nCity: Madrid", {"made up": True}),
        ("Request: Order it, and I need it by tomorrow.\nShipping: Express", {"made up": False}),
        ("Request: Book a room for Li Wei.\nAdd breakfast: ticked", {"made up": True}),
        ("Request: Add up the two prices and put in the total.\nTotal: 57", {"made up": False}),
        ("Request: Register Sam Cole for the course.\nComments: Looking forward to it", {"made up": True}),
        ("Request: Send them a short thank-you note.\nMessage: Thank you for your help!", {"made up": False}),
        ("Request: Reserve a table for Omar on Friday.\nGuests: 2", {"made up": True}),
    ],
)


async def is_grounded(widget: Widget, value: str, said: str, page_text: str, session: Session) -> bool:
    """`said` is all that the user wrote. The model is asked only where the words themselves don't tell."""
    if widget.control.type in _SHAPES and not _SHAPES[widget.control.type].search(value):
        return False  # the user's words, but for another field
    if _is_contradicted(widget, value, said):
        return False
    if _is_in_words(widget, value, said):
        return True
    is_on_page = widget.kind == "text" and is_copied(value, page_text)
    is_personal = widget.control.type in PERSONAL or "@" in value
    if widget.control.secret or (is_personal and not is_on_page):
        return False
    if is_on_page and not is_personal:
        return True
    if widget.kind == "text" and not is_on_page and not _may_be_worked_out(widget, value, said):
        return False
    if widget.kind != "text" and _is_unmentioned(widget, said):
        return False
    shown = {"true": "ticked", "false": "unticked"}[value] if widget.kind == "box" else value
    question = f"Request: {said[-MAX_REQUEST_CHARS:]}\n{widget.name}: {shorten(shown, MAX_VALUE_CHARS)}"
    schema = record({"made up": {"type": "boolean"}})
    return not (await session.choose(PRIMER, [UserMessage(question)], schema, MAX_REPLY_TOKENS))["made up"]


def _is_contradicted(widget: Widget, value: str, said: str) -> bool:
    """A box that the user turned down, or a range that holds none of their numbers. The model passes both."""
    if widget.kind == "box" and value == "true":
        refused, wanted = " ".join(_REFUSAL.findall(said)), _REFUSAL.sub(" ", said)
        share = _share_named(widget.label, refused)
        return share > 0 and share >= _share_named(widget.label, wanted) and not _NOT.search(widget.label)
    return widget.kind == "choice" and _holds_number(value, said) is False


def likely_options(widget: Widget, said: str) -> list[str]:
    """Without the ranges that hold none of the user's numbers, if another range does."""
    holds = {option: _holds_number(option, said) for option in widget.options}
    return [option for option in holds if holds[option] is not False or not any(holds.values())]


def _holds_number(option: str, said: str) -> bool | None:
    """For a range such as 10-49 or 50+: whether one of the user's numbers is in it. None for any other option."""
    if not (bounds := _bounds(option.replace(",", ""))):
        return None
    numbers = numbers_in(said, spelt_out=True)
    return is_copied(option, said) or any(bounds[0] <= number <= bounds[1] for number in numbers)


def _bounds(option: str) -> tuple[float, float] | None:
    if found := _RANGE.search(option):
        return int(found[1]), int(found[2])
    if found := _FROM.match(option):
        return int(found[1] or found[2]), math.inf
    if found := _UP_TO.match(option):
        return 0, int(found[1])
    return None


def _is_unmentioned(widget: Widget, said: str) -> bool:
    """For a box, or a choice that may stay open, of which the request has no word."""
    if (widget.kind == "choice" and widget.is_required) or not said.isascii() or _CALLS_FOR_CHOOSING.search(said):
        return False
    return not any(_share_named(text, said) or _holds_number(text, said) for text in (widget.label, *widget.options))


def _may_be_worked_out(widget: Widget, value: str, said: str) -> bool:
    """A figure or a longer text can be. A name or the like in a one-line field can only be guessed."""
    is_figure = not any(character.isalpha() for character in value)
    is_called_for = not said.isascii() or bool(_CALLS_FOR_WORK.search(said))
    return is_called_for and (is_figure or widget.control.tag != "input")


def _is_in_words(widget: Widget, value: str, said: str) -> bool:
    if widget.kind == "box":
        return _share_named(widget.label, said) == 1
    if widget.is_multiple:
        return all(_share_named(one, f"{said} {widget.value}") == 1 for one in value.split(", "))
    if widget.kind == "choice":
        share = _share_named(value, said)
        return share == 1 or all(share > _share_named(other, said) for other in widget.options if other != value)
    if widget.control.type == "password":
        return bool(re.search(rf"(?<![^\s:=：{QUOTES}]){re.escape(value)}[.,;。，]?(?![^\s{QUOTES}])", said))
    if is_copied(value, said):
        return True
    numbers = numbers_in(said, spelt_out=True)
    if _DATE.match(value):
        return any(date[: len(value)] == value[: len(date)] for date in dates_in(said))
    if time := _TIME.fullmatch(value):
        hour, minute = map(int, time.groups())
        return bool({hour, hour % 12 or 12} & numbers) and (not minute or minute in numbers)
    if _DIGIT_GROUPS.fullmatch(value) and _digits(value) in map(_digits, _DIGIT_GROUPS.findall(said)):
        return True
    return value.isdecimal() and numbers_in(value) <= numbers - numbers_in(said)  # spelt out


def _digits(text: str) -> str:
    return "".join(str(int(one)) if one.isdecimal() else one for one in text if one.isdecimal() or one == ".")


def _share_named(label: str, said: str) -> float:
    """How much of a label the user's words hold. A short word, such as "the", counts only with the whole label."""
    if is_copied(label, said):
        return 1
    stems, telling = stems_in(said) | set(map(str, numbers_in(said, spelt_out=True))), stems_in(label)
    return len(telling & stems) / max(len(telling), 1)
