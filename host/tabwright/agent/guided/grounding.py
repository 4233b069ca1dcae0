"""Telling a value that the user gave, or asked for, from one that the model made up."""

import calendar
import re

from tabwright.agent.guided.page import Widget
from tabwright.agent.guided.session import Primer, Session, record, shorten
from tabwright.agent.guided.text import numbers_in, words_in
from tabwright.store.messages import UserMessage

MAX_REQUEST_CHARS = 600
MAX_VALUE_CHARS = 80
MAX_REPLY_TOKENS = 10
MIN_STEM_CHARS = 4
# Nobody can work these out: they are the user's to give.
PERSONAL = ("email", "tel", "url", "password", "date", "month", "datetime-local")
_DATE = re.compile(r"(\d{4})-(\d\d)(?:-(\d\d))?")
_TIME = re.compile(r"(\d\d?):(\d\d)")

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
    if _is_in_words(widget, value, said):
        return True
    if widget.control.secret or widget.control.type in PERSONAL or "@" in value:
        return not widget.control.secret and _is_copied(value, page_text)
    if widget.kind == "text" and _is_copied(value, page_text):
        return True
    shown = {"true": "ticked", "false": "unticked"}[value] if widget.kind == "box" else value
    question = f"Request: {said[-MAX_REQUEST_CHARS:]}\n{widget.name}: {shorten(shown, MAX_VALUE_CHARS)}"
    schema = record({"made up": {"type": "boolean"}})
    return not (await session.choose(PRIMER, [UserMessage(question)], schema, MAX_REPLY_TOKENS))["made up"]


def _is_in_words(widget: Widget, value: str, said: str) -> bool:
    if widget.kind == "box":
        return _shares_a_word(widget.label, said)
    if widget.kind == "choice":
        return _shares_a_word(value, said) or bool(numbers_in(value) & numbers_in(said, spelt_out=True))
    if widget.control.secret:
        return value in said
    if _is_copied(value, said):
        return True
    numbers = numbers_in(said, spelt_out=True)
    if date := _DATE.match(value):
        year, month, day = (int(part or 0) for part in date.groups())
        return {year, day or year} <= numbers and (month in numbers or _names_month(said, month))
    if time := _TIME.fullmatch(value):
        hour, minute = map(int, time.groups())
        return bool({hour, hour % 12 or 12} & numbers) and (not minute or minute in numbers)
    return value.isdecimal() and numbers_in(value) <= numbers


def _is_copied(value: str, text: str) -> bool:
    """Whatever the letter case, the spaces and the punctuation."""
    wanted, words = "".join(words_in(value)), words_in(text)
    if not wanted:
        return value in text
    joined, edges = "", {0}
    for word in words:
        joined += word
        edges.add(len(joined))
    return any(joined.startswith(wanted, start) and start + len(wanted) in edges for start in edges)


def _shares_a_word(label: str, said: str) -> bool:
    """A short word, such as "the", counts only with the whole label."""
    stems = {word[: MIN_STEM_CHARS + 1] for word in words_in(said)}
    long_words = [word for word in words_in(label) if len(word) >= MIN_STEM_CHARS]
    return _is_copied(label, said) or any(word[: MIN_STEM_CHARS + 1] in stems for word in long_words)


def _names_month(said: str, month: int) -> bool:
    """Only English names are known here, so in another script the day and the year have to do."""
    if not 1 <= month <= 12:
        return False
    words = words_in(said)
    return any(word.startswith(calendar.month_abbr[month].lower()) or not word.isascii() for word in words)
