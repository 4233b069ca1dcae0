"""How long a server asks to be left alone."""

import math
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

# Gemini's `retryDelay: "34s"`, and sentences such as "try again in 1m2.5s" and "retry after 6 seconds".
IN_WORDS = re.compile(
    r"(?:retryDelay\W{1,8}|(?:retry|try again) (?:in|after) )((?:[\d.]{1,20} ?[a-z]{1,12} ?){1,4})", re.I
)
AMOUNT = re.compile(r"(\d+(?:\.\d+)?) ?(ms|milli|s|m(?!o)|h)", re.I)
UNIT_SECS = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600}


def named_wait(headers: Mapping[str, str], body: str) -> float | None:
    """The longest that is named, since one place may give it rounded down."""
    waits = [_in_headers(headers), *map(_seconds, IN_WORDS.findall(body))]
    return max((max(wait, 0) for wait in waits if wait is not None and math.isfinite(wait)), default=None)


def _seconds(duration: str) -> float | None:
    amounts = AMOUNT.findall(duration)
    return sum(float(number) * UNIT_SECS[unit.lower()] for number, unit in amounts) if amounts else None


def _in_headers(headers: Mapping[str, str]) -> float | None:
    milliseconds, after = headers.get("retry-after-ms"), headers.get("retry-after", "")
    try:
        return float(milliseconds) / 1000 if milliseconds else float(after)
    except ValueError:
        try:
            return parsedate_to_datetime(after).timestamp() - time.time()
        except ValueError:
            return None
