"""Telling a value that the user gave from one that the model made up."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress

from tabwright.agent.guided.text import numbers_in, stems_in, words_in
from tabwright.documents.languages import months_named

MIN_SHARE_OF_PROSE = 0.5
MIN_INFLECTED_CHARS = 5
MAX_ENDING_CHARS = 3
DAY_WORDS_APART = 2
_FIGURES = (re.compile(r"\d+(?:[.,:/]\d+)*"), re.compile(r"\d(?:[ ().,/-]{0,2}\d)*"))  # the second is for telephones
_IN_FIGURES = re.compile(r"(?<![\d.])(?:(\d{4})[-/.年] ?)?(\d\d?)[-/.月] ?(\d\d?)(?:[-/.](\d{4}))?(?!\d)")


def is_given(value: str, said: str, *, is_prose: bool = False) -> bool:
    """Whether its words are the user's."""
    words = words_in(value)
    if "@" in value and " " not in value:
        return bool(re.search(rf"(?<![a-z0-9._+-]){re.escape(value)}(?!\.?[a-z0-9])", said, re.IGNORECASE))
    if is_prose:
        stems = stems_in(value)
        return len(stems & stems_in(said)) >= MIN_SHARE_OF_PROSE * len(stems)
    if all(map(str.isdecimal, words)):  # a figure may be grouped in another way
        return _digits(value) in {_digits(one) for pattern in _FIGURES for one in pattern.findall(said)}
    known = words_in(said)
    return all(any(_is_form_of(word, other) for other in known) for word in words)


def _is_form_of(word: str, written: str) -> bool:
    """Many languages inflect a name, or join other words to it."""
    if word.isdecimal() or len(word) < MIN_INFLECTED_CHARS:
        return word == written or (not word.isascii() and word in written)
    return word[:-1] in written and len(written) - len(word) <= MAX_ENDING_CHARS


def dates_in(text: str, *, wanted: int = 0) -> list[str]:
    """As ISO dates. A small model errs when it rewrites one, so it only chooses among these.

    Where fewer are written than `wanted`, a bare number may be a day of the same month, as in "3 May until the 9th".
    """
    today = datetime.date.today()
    years = [number for number in numbers_in(text) if today.year <= number < today.year + 10]
    found = []
    for year, month, day in _days_in(text):
        upcoming = today.year + ((month, day) < (today.month, today.day))
        for one in [year] if year else years or [upcoming]:
            with suppress(ValueError):
                found.append(datetime.date(one, month, day).isoformat())
    if 0 < len(set(found)) < wanted:
        named = datetime.date.fromisoformat(found[-1])
        for day in sorted(numbers_in(text)):
            with suppress(ValueError, OverflowError):
                found.append(named.replace(day=day).isoformat())
    return list(dict.fromkeys(found))


def _days_in(text: str) -> Iterator[tuple[int, int, int]]:
    """The year is zero if it isn't given. 01/02/2030 gives both of its readings."""
    for match in _IN_FIGURES.finditer(text):
        leading, first, second, trailing = (int(part or 0) for part in match.groups())
        if leading or trailing or "月" in match[0] or "/" in match[0] or text[match.end() : match.end() + 1] == ".":
            yield leading or trailing, first, second
            if not leading and "月" not in match[0]:
                yield trailing, second, first
    words = words_in(text)
    for at, word in enumerate(words):
        for month in {month for month, _ in months_named(word)} if len(word) > 2 else ():
            near = words[max(at - DAY_WORDS_APART - 1, 0) : at + DAY_WORDS_APART + 1]
            after = words[at + 1 : at + 2 * DAY_WORDS_APART + 1]
            year = next((int(one) for one in after if one.isdecimal() and len(one) == 4), 0)
            yield from ((year, month, int(one)) for one in near if one.isdecimal() and len(one) <= 2)


def _digits(text: str) -> str:
    """With a point before any decimals."""
    whole, decimals = re.fullmatch(r"(.*?)(?:[.,](\d\d?))?", text, re.DOTALL).groups("")  # type: ignore[union-attr]
    return ".".join(
        "".join(str(int(sign)) for sign in part if sign.isdecimal()) for part in (whole, decimals.rstrip("0"))
    )
