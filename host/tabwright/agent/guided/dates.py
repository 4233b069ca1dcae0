"""The dates that a request names. A small model errs when it rewrites one, so it only chooses among these."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress

MONTHS = (
    "jan(?:uary)?|يناير",
    "feb(?:ruary)?|فبراير",
    "mar(?:ch)?|مارس",
    "apr(?:il)?|[أا]بريل",
    "may|مايو",
    "june?|يونيو",
    "july?|يوليو",
    "aug(?:ust)?|[أا]غسطس",
    "sep(?:t|tember)?|سبتمبر",
    "oct(?:ober)?|[أا]كتوبر",
    "nov(?:ember)?|نوفمبر",
    "dec(?:ember)?|ديسمبر",
)
_MONTH = rf"\b(?P<month>{'|'.join(MONTHS)})\b\.?"
_DAY = r"(?<![\d:])(?P<day>\d\d?)(?:st|nd|rd|th)?(?![\d:])"
_YEAR = r"(?:,?\s+(?P<year>\d{4})(?!\d))?"
_SHAPES = [
    re.compile(shape, re.I)
    for shape in (
        rf"{_DAY}\s+(?:of\s+)?{_MONTH}{_YEAR}",
        rf"{_MONTH}\s+(?:the\s+)?{_DAY}{_YEAR}",
        r"(?<!\d)(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)",
        r"(?<!\d)(?P<month>\d\d?)/(?P<day>\d\d?)/(?P<year>\d{4})(?!\d)",
        r"(?<!\d)(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.](?P<year>\d{4})(?!\d)",
        r"(?:(?P<year>\d{4})年)?(?<!\d)(?P<month>\d\d?)月(?P<day>\d\d?)[日号]",
    )
]
_RELATIVE = {"today": 0, "tonight": 0, "tomorrow": 1, "今天": 0, "明天": 1}


def dates_in(text: str) -> list[str]:
    """As ISO dates. 01/02/2030 gives both of its readings."""
    today = datetime.date.today()
    found = [date for shape in _SHAPES for match in shape.finditer(text) for date in _dates(match, text, today)]
    lower = text.lower()
    if "after tomorrow" not in lower:
        found += [today + datetime.timedelta(days) for word, days in _RELATIVE.items() if word in lower]
    return list(dict.fromkeys(date.isoformat() for date in found))


def _dates(match: re.Match[str], text: str, today: datetime.date) -> Iterator[datetime.date]:
    """Without a year it is the next such day, or that day in a year that the text names elsewhere."""
    name, day = match["month"], int(match["day"])
    numbers = (number for number, names in enumerate(MONTHS, 1) if re.fullmatch(names, name, re.I))
    month = int(name) if name.isdecimal() else next(numbers)
    upcoming = today.year + ((month, day) < (today.month, today.day))
    named = [int(year) for year in re.findall(r"(?<![\d-])20\d\d(?![\d-])", text) if int(year) >= upcoming]
    for year in [int(match["year"])] if match["year"] else named or [upcoming]:
        with suppress(ValueError):
            yield datetime.date(year, month, day)
