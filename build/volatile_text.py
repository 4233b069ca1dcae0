"""Writes the one definition of text that changes by itself, which the host and the extension both read.

Its names of months, days and currencies, and its ways to say "3 days ago", are those of the Unicode CLDR, by way of
Babel. With --check, it fails if the file is out of date.
"""

import json
import re
import sys
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from babel import Locale
from babel.core import get_global
from babel.numbers import get_currency_symbol, get_territory_currencies

TARGET = Path(__file__).parent.parent / "host/tabwright/routines/volatile.json"
LANGUAGES = (
    "af ar bg bn ca cs da de el en es et eu fa fi fil fr ga gl he hi hr hu hy id is it ja ka kk ko lt lv mk ms nb nl "
    "no pl pt ro ru sk sl sq sr sv sw ta th tr uk ur vi zh"
)
UNITS = ("second", "minute", "hour", "day", "week", "month", "year", "second-short", "minute-short", "hour-short")
CURRENCIES_OF = date(2025, 1, 1)

# Each pattern must mean the same to JavaScript and to Python's `regex`.
DIGIT = r"\p{Nd}"
# Only these scripts set their words apart.
LETTER = r"[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Devanagari}]"
NUMBER = rf"{DIGIT}+(?:[.,'’٫٬]{DIGIT}+|[ \u00a0\u202f]{DIGIT}{{3}}(?!{DIGIT}))*"
DAY = rf"(?<!{DIGIT}){DIGIT}{{1,2}}"
YEAR = rf"{DIGIT}{{4}}(?!{DIGIT})"
JOINT = r"(?:\p{L}{1,2} )?"  # as in "4 de enero de 2027"


def word(names: str) -> str:
    return rf"(?<!{LETTER})(?:{names})(?!{LETTER})\.?"


MONTH, WEEKDAY = word("<months>"), word("<weekdays>")
DAY_AND_MONTH = (
    rf"(?:{DAY}(?:\.|\p{{L}}{{0,2}}) {JOINT}{MONTH}|{MONTH} {DAY}(?!{DIGIT})(?:[a-z]{{2}}(?!{LETTER}))?"
    rf"|{DAY} ?[月월] ?{DAY} ?[日일])"
)
WITH_YEAR = (
    rf"(?:{YEAR} ?[-/.年년] ?{DAY} ?[-/.月월] ?{DAY}[日일]?|{DAY}[-/.] ?{DAY}[-/.] ?{YEAR}|{DAY}/{DAY}/{DAY}"
    rf"|{DAY_AND_MONTH}[,،]? {JOINT}{YEAR}|{YEAR}\.? {DAY_AND_MONTH})"
)
TIME = rf"(?:{DAY}:{DIGIT}{{2}}(?::{DIGIT}{{2}})?(?: ?(?:[ap]\.m|<periods>)(?!{LETTER})\.?)?|{DAY} ?[ap]\.m\.)"
TIME = rf"(?:{TIME}|{DAY} ?[時时点시] ?{DAY} ?[分분]|{DAY} ?h ?{DIGIT}{{2}}(?!{DIGIT}))"


def on_weekday(pattern: str) -> str:
    return rf"(?:{WEEKDAY}[,،]? )?{pattern}"


def escaped(text: str) -> str:
    return re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", " ".join(re.sub("[\u200e\u200f]", "", text).split()))


def alternatives(texts: Iterable[str]) -> str:
    """The longest first, since a short one may be the start of another."""
    return "|".join(sorted({text for text in texts if text}, key=lambda text: (-len(text), text)))


def names(table: object, width: str) -> list[str]:
    found = [name for context in ("format", "stand-alone") for name in table[context][width].values()]
    return [escaped(name.lower().rstrip(".")) for name in found if not re.search(r"\d", name)]


def ages(locale: Locale) -> list[str]:
    fields = locale._data["date_fields"]  # Babel has no public way to list these
    counted = [text for unit in UNITS for tense in ("past", "future") for text in fields[unit][tense].values()]
    named = [text for unit in ("second", "day") for text in fields[unit]["relative"].values()]
    return [escaped(text.lower()).replace(r"\{0\}", "#") for text in counted + named]


def periods(locale: Locale) -> list[str]:
    halves = locale.day_periods["format"]["abbreviated"]
    return [escaped(halves[half].lower()) for half in ("am", "pm")]


def currency_signs(locale: Locale) -> list[str]:
    territories = get_global("territory_currencies")
    codes = {code for territory in territories for code in get_territory_currencies(territory, CURRENCIES_OF)}
    signs = [*codes, *(get_currency_symbol(code, locale) for code in codes)]
    # A single letter beside a figure is more often something else.
    return [escaped(sign).removesuffix(r"\.") for sign in signs if len(sign) > 1]


def names_of(locale: Locale) -> dict[str, str]:
    slots = {
        "months": alternatives(names(locale.months, "abbreviated")),
        "weekdays": alternatives(names(locale.days, "abbreviated")),
        "periods": alternatives(periods(locale)),
        "ages": alternatives(ages(locale)),  # with # for the figure
    }
    # Some languages only number their months, and an empty pattern would match everywhere.
    return {slot: pattern for slot, pattern in slots.items() if pattern}


def generate() -> str:
    locales = {language: Locale(language) for language in LANGUAGES.split()}
    signs = word(alternatives(sign for locale in locales.values() for sign in currency_signs(locale)))
    currency = rf"(?:\p{{Sc}}|[円元원]|{signs})"
    definition = {
        "kinds": {
            "date": f"{on_weekday(WITH_YEAR)}(?:[,،]? {TIME})?|{TIME}",
            "day": on_weekday(DAY_AND_MONTH),
            "name": f"{MONTH}|{WEEKDAY}",
            "age": word("<ages>"),
            "money": rf"{currency} ?{NUMBER}|{NUMBER} ?{currency}",
            "count": rf"\({DIGIT}+\)|{NUMBER} ?%",
            "decimal": rf"(?<![{DIGIT}.,]){DIGIT}[{DIGIT},]*[.,]{DIGIT}{{1,2}}(?![.,]?{DIGIT})",
            "measure": rf"{DIGIT}+ ?(?:ms|s|min|h|[kmg]b)(?!{LETTER})",
            "number": NUMBER,
        },
        # Many pages declare no language or the wrong one, so whole names count on every page.
        "everywhere": {
            "months": alternatives(name for locale in locales.values() for name in names(locale.months, "wide")),
            "weekdays": alternatives(name for locale in locales.values() for name in names(locale.days, "wide")),
        },
        "languages": {language: names_of(locale) for language, locale in locales.items()},
    }
    return json.dumps(definition, ensure_ascii=False, indent=1) + "\n"


if __name__ == "__main__":
    if "--check" not in sys.argv:
        TARGET.write_text(generate(), encoding="utf-8")
    elif TARGET.read_text(encoding="utf-8") != generate():
        sys.exit(f"{TARGET.name} is out of date. Run build/volatile_text.py.")
