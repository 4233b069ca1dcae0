"""Text that changes while its meaning stays. The extension reads the same definition, which build/ writes."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import msgspec

if TYPE_CHECKING:
    import regex

Kind = Literal["date", "day", "name", "age", "money", "number"]


@cache
def _definition() -> dict[str, Any]:
    return msgspec.json.decode(Path(__file__).with_name("volatile.json").read_bytes(), type=dict[str, Any])


def base_language(tag: str) -> str:
    """English stands in for one that the definition lacks."""
    language = tag.lower().replace("_", "-").partition("-")[0]
    return language if language in _definition()["languages"] else "en"


@cache
def volatile(*kinds: Kind, language: str = "en") -> "regex.Pattern[str]":
    import regex

    definition = _definition()
    sources = [definition["everywhere"], *(definition["languages"][known] for known in {"en", language})]

    def names(slot: "regex.Match[str]") -> str:
        return "|".join(source[slot[1]] for source in sources if slot[1] in source).replace("#", r"(?:\p{Nd}+|an?)")

    pattern = regex.sub(r"<(\w+)>", names, "|".join(definition["kinds"][kind] for kind in kinds))
    # A currency's code is told from a word by its capitals.
    return regex.compile(pattern, 0 if "money" in kinds else regex.IGNORECASE)
