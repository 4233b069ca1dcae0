"""How languages write numbers, dates and yes or no. Babel is imported only when a table needs it."""

from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase

if TYPE_CHECKING:
    from babel import Locale

# Names of months and currencies are looked up in these, since loading all of Babel's locales takes seconds.
COMMON = (
    "en en_GB de fr es it pt pt_PT nl pl cs sk hu ro sv da nb fi el tr ru uk bg hr sl lt lv et ca ar he hi id ms th vi "
    "zh ja ko"
)
# Babel has no words for yes and no. These are CLDR's, and the names that spreadsheets give TRUE and FALSE.
YES = (
    "true yes y on checked 1 x ✓ ✔ ☑ ☒ ja j oui sí si sì sim tak ano áno igen da kyllä evet да так ναι نعم כן "
    "是 はい 예 네 wahr vrai verdadero vero verdadeiro "
    "waar prawda pravda igaz sant sann sand tosi doğru истина істина صحيح"
)
NO = (
    "false no n off unchecked 0 ☐ nein non não nao nee nie ne nem nu nej nei ei hayır нет ні όχι لا לא 否 "
    "いいえ 아니요 falsch faux falso onwaar fałsz nepravda hamis falskt usann falsk epätosi yanlış ложь хибність خطأ"
)
_ANSWERS = dict.fromkeys(YES.split(), True) | dict.fromkeys(NO.split(), False)


def yes_or_no(text: str) -> bool | None:
    return _ANSWERS.get(text.strip().lower())


def require_locale(tag: str) -> None:
    if tag and not _locale(tag):
        raise TabwrightError("invalid_arguments", phrase("locale_unknown", locale=tag[:50]))


def decimal_mark(tag: str) -> str:
    """Empty for a language that is not known."""
    locale = _locale(tag)
    return str(locale.number_symbols["latn"]["decimal"]) if locale else ""


def date_order(tag: str) -> str:
    """Such as DMY. Empty where the language alone doesn't say: English has the month first in only a few countries."""
    if not (locale := _locale(tag)):
        return ""
    pattern = locale.date_formats["short"].pattern.upper()
    order = "".join(sorted("DMY", key=pattern.find))
    return "" if order == "MDY" and not locale.territory else order


@cache
def months_named(word: str) -> frozenset[tuple[int, str]]:
    """The months of that name, each with its language."""
    return frozenset(_months().get(word.casefold().rstrip("."), ()))


def month_name(month: int, language: str, like: str) -> str:
    """In the width and the grammatical form of `like`, which names another month in that language."""
    forms = _month_forms(language)
    names = next(
        names for names in forms if like.casefold().rstrip(".") in (n.casefold().rstrip(".") for n in names.values())
    )
    return names[month]


@cache
def currency_signs() -> frozenset[str]:
    """Those that are written in letters, such as EUR, zł and kr."""
    from babel.numbers import get_currency_symbol, get_territory_currencies

    signs = {"元", "円", "원", "руб", "р", "Fr", "TL"}
    for tag in COMMON.split():
        for code in get_territory_currencies(_likely_territory(tag)):
            signs |= {code, get_currency_symbol(code, tag).rstrip(".\u200f")}
    return frozenset(signs | {"CHF", "CAD", "AUD", "NZD", "MXN", "ZAR", "AED", "SAR", "SGD", "HKD", "ر.س", "د.إ"})


def signs_of(currency: str) -> set[str]:
    """Such as € for EUR."""
    from babel.numbers import get_currency_symbol

    return {get_currency_symbol(currency, tag) for tag in ("en", "de")}


@cache
def _locale(tag: str) -> "Locale | None":
    if not tag:
        return None
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(tag.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        return None


def _likely_territory(tag: str) -> str:
    from babel.core import get_global

    return str(get_global("likely_subtags").get(tag, tag).rpartition("_")[2])


def _month_forms(language: str) -> list[dict[int, str]]:
    from babel.dates import get_month_names

    return [
        dict(get_month_names(width, context, language))
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
    ]


@cache
def _months() -> dict[str, set[tuple[int, str]]]:
    months = defaultdict(set)
    for language in COMMON.split():
        for names in _month_forms(language):
            for month, name in names.items():
                months[name.casefold().rstrip(".")].add((month, language))
    return months
