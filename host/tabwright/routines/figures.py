"""What a page's figures are worth, and whether they relate to each other as the recording's did."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import combinations

# One for each way to group digits. A page's language doesn't settle it, since many sites ignore that.
NOTATIONS = ("en", "de", "hi")
SEPARATORS = str.maketrans("٫٬", ".,", " \u00a0\u202f'’")
MAX_DIGITS = 24
MAX_RELATED = 60


@dataclass(frozen=True)
class Pair:
    """A figure of the recording, and the one that stands in its place now."""

    recorded: Decimal
    now: Decimal
    line: int = 0


@lru_cache(maxsize=4096)
def readings(figure: str) -> frozenset[Decimal]:
    """`1.200` has two. Something like `1.2.3` has none."""
    from babel.numbers import NumberFormatError, parse_decimal

    plain = re.sub(r"\d", lambda digit: str(unicodedata.digit(digit[0])), figure.translate(SEPARATORS))
    found = set()
    for notation in NOTATIONS if len(plain) <= MAX_DIGITS else ():
        with suppress(NumberFormatError):
            found.add(parse_decimal(plain, notation, strict=True))
    return frozenset(found)


def relate_alike(pairs: Sequence[Pair]) -> bool:
    """Zero stays zero, equal figures stay equal, and a part stays less than its whole."""
    if any(pair.recorded.compare(0) != pair.now.compare(0) for pair in pairs):
        return False
    for first, second in combinations(pairs[:MAX_RELATED], 2):
        apart = abs(first.line - second.line)
        if first.recorded == second.recorded:
            # Ones and twos far apart are most often equal by chance.
            is_related = first.recorded > 2 or apart <= 1
        else:
            is_related = apart == 0 and first.recorded % 1 == second.recorded % 1 == 0
        if is_related and first.recorded.compare(second.recorded) != first.now.compare(second.now):
            return False
    return True


def changes_plural(pair: Pair, language: str) -> bool:
    from babel import Locale

    plural_form = Locale(language).plural_form
    return plural_form(pair.recorded) != plural_form(pair.now)
