"""Dates as they are written."""

import datetime
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import regex

from tabwright.documents.languages import month_name, months_named

ANY_ORDER = frozenset(("DMY", "MDY", "YMD"))
YEARS_AHEAD = 15  # a year of two digits is read as at most this far ahead
YEARS_BEHIND = 65
_TIME = (
    r"(?:(?:T|,?\s)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.0+)?)?(?:\s?(?P<half>[AaPp])\.?[Mm]\.?)?)?"
)
_WORD = r"\p{L}[\p{L}\p{M}]{2,14}\.?"
_YEAR_WORD = r"(?:\s?(?:г\.|р\.|r\.))?"
NUMERIC = regex.compile(
    r"(?P<a>\d{4}|\d\d?)(?:(?P<mark>[-/]|\. ?)(?P<b>\d\d?)(?P=mark)(?P<c>\d{4}|\d\d?)\.?"
    rf"|[年년] ?(?P<b>\d\d?)[月월] ?(?P<c>\d\d?)[日일]){_YEAR_WORD}{_TIME}",
    regex.ASCII,
)
NAMED = regex.compile(
    rf"(?:(?P<day>\d\d?)(?:\.|st|nd|rd|th|er)?[ -](?:de )?(?P<month>{_WORD})[ -](?:de )?"
    rf"|(?P<month>{_WORD}) (?P<day>\d\d?)(?:st|nd|rd|th)?,? )(?P<year>\d{{4}}|\d\d){_YEAR_WORD}{_TIME}"
)

Date = datetime.date | datetime.datetime


@dataclass(frozen=True)
class WrittenDate:
    readings: dict[str, Date]  # by the order of day, month and year
    tells_order: bool = False  # which holds for the other dates of its file
    has_short_year: bool = False
    is_dotted: bool = False


def may_be_date(shape: str) -> bool:
    return bool(NUMERIC.fullmatch(shape) or NAMED.fullmatch(shape))


def languages_of(texts: Iterable[str]) -> frozenset[str]:
    """Those in which all of these dates name a month."""
    words = {match["month"] for match in map(NAMED.fullmatch, texts) if match}
    each = [frozenset(language for _, language in months_named(word)) for word in words]
    return frozenset.intersection(*each) if each else frozenset()


@lru_cache(maxsize=8192)
def date_in(text: str, languages: frozenset[str] = frozenset()) -> WrittenDate | None:
    """`languages` settle a month's name that means another month elsewhere."""
    if match := NUMERIC.fullmatch(text):
        return _numeric(match)
    if not (match := NAMED.fullmatch(text)):
        return None
    months = {month for month, language in months_named(match["month"]) if language in languages or not languages}
    if len(months) != 1 or not (date := _date(match["year"], months.pop(), match["day"], match)):
        return None
    return WrittenDate(dict.fromkeys(ANY_ORDER, date), has_short_year=len(match["year"]) == 2)


def written_like(date: Date, example: str, order: str) -> str | None:
    """As `example` is written, which is a date in that order. None if that has no room for the date's time."""
    if not (match := NUMERIC.fullmatch(example) or NAMED.fullmatch(example)):
        return None
    time = date.time() if isinstance(date, datetime.datetime) else datetime.time()
    if (time != datetime.time() and not match["hour"]) or (time.second and not match["second"]):
        return None
    values = {"D": date.day, "M": date.month, "Y": date.year}
    parts: dict[str, str] = {}
    if match.re is NUMERIC:
        order = "YMD" if len(match["a"]) == 4 else order
        fields = dict(zip(order, "abc", strict=True))
        width = min(len(match[fields["D"]]), len(match[fields["M"]]))
        parts = {fields[letter]: f"{values[letter]:0{width}}" for letter in "DM"}
        year = fields["Y"]
    else:
        language = min((language for _, language in months_named(match["month"])), key=lambda tag: (tag != "en", tag))
        parts = {"day": f"{date.day:0{2 if match['day'][0] == '0' else 1}}"}
        parts["month"], year = month_name(date.month, language, match["month"]), "year"
    is_short = len(match[year]) == 2 and _year(f"{date.year % 100:02}") == date.year
    parts[year] = f"{date.year % 100:02}" if is_short else str(date.year)
    hour = (time.hour % 12 or 12) if match["half"] else time.hour
    half = "ap"[time.hour >= 12]
    parts |= {"hour": f"{hour:02}", "minute": f"{time.minute:02}", "second": f"{time.second:02}"}
    parts["half"] = half.upper() if (match["half"] or "").isupper() else half
    for name in sorted((name for name in parts if match[name]), key=match.start, reverse=True):
        example = example[: match.start(name)] + parts[name] + example[match.end(name) :]
    return re.sub(r"(?<=\d)(st|nd|rd|th|er)\b", "", example)


def _numeric(match: regex.Match[str]) -> WrittenDate | None:
    a, b, c, mark = match["a"], match["b"], match["c"], match["mark"] or ""
    if len(a) == 4 or not mark:
        date = _date(a, b, c, match)
        return WrittenDate(dict.fromkeys(ANY_ORDER, date)) if date else None
    is_dotted = mark.startswith(".")
    if is_dotted and len(c) == 2 and len(a + b) < 4:  # such as the version 1.2.10
        return None
    readings = {"DMY": _date(c, b, a, match), "MDY": _date(c, a, b, match)}
    if len(c) < 4:
        readings["YMD"] = _date(a, b, c, match)
    valid = {order: date for order, date in readings.items() if date}
    return WrittenDate(valid, True, len(c) < 4, is_dotted) if valid else None


def _date(year: str, month: str | int, day: str, match: regex.Match[str]) -> Date | None:
    with suppress(ValueError):
        date = datetime.date(_year(year), int(month), int(day))
        if not match["hour"]:
            return date
        hour = int(match["hour"])
        if match["half"]:
            hour = hour % 12 + (12 if match["half"] in "pP" else 0)
        return datetime.datetime.combine(date, datetime.time(hour, int(match["minute"]), int(match["second"] or 0)))
    return None


def _year(digits: str) -> int:
    """Zero, which is no year, where it can't be known."""
    if len(digits) != 2:
        return int(digits) if len(digits) == 4 and "1000" <= digits < "2400" else 0  # later ones are Buddhist years
    now = datetime.date.today().year
    return next((year for year in range(now - YEARS_BEHIND, now + YEARS_AHEAD + 1) if year % 100 == int(digits)), 0)
