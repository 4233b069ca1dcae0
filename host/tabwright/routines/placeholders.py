"""`{{name}}` in a routine's texts.

`{{name|url}}` is escaped for an address, `{{name|file}}` is a path's last part, and `{{!name}}` is those very braces.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote

import msgspec

from tabwright.store.descriptor import ElementDescriptor

PLACEHOLDER = re.compile(r"\{\{(!?)(!*(?:\w+(?:\|url|\|file)?|\*))\}\}")
ANY = "{{*}}"  # in a check, any words
# Of scripts that set words apart.
LETTER = r"[0-9A-Za-z\u00c0-\u052f\u0600-\u06ff]"


def each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {name: each_text(inner, change) for name, inner in value.items()}
    if isinstance(value, list):
        return [each_text(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value


def filled(value: Any, values: Mapping[str, str]) -> Any:
    def fill(found: re.Match[str]) -> str:
        if found[1]:
            return f"{{{{{found[2]}}}}}"
        return found[0] if (text := value_of(found[2], values)) is None else text

    return each_text(value, lambda text: PLACEHOLDER.sub(fill, text))


def with_values(text: str, values: Mapping[str, str]) -> str:
    """Unlike `filled`, it leaves all other braces as they are."""
    return PLACEHOLDER.sub(lambda found: found[0] if found[1] else values.get(found[2], found[0]), text)


def value_of(placeholder: str, values: Mapping[str, str]) -> str | None:
    name, _, form = placeholder.partition("|")
    if placeholder in values or name not in values:
        return values.get(placeholder)
    return quote(values[name], safe="") if form == "url" else values[name].rpartition("/")[2]


def escaped(value: Any) -> Any:
    """So that a template which the agent wrote stays as it is."""
    return each_text(value, lambda text: PLACEHOLDER.sub(r"{{!\1\2}}", text))


def names_in(value: Any) -> set[str]:
    text = msgspec.json.encode(value).decode()
    return {name.partition("|")[0] for is_literal, name in PLACEHOLDER.findall(text) if not is_literal}


def is_distinctive(value: str) -> bool:
    """Whether it is unlikely to stand somewhere by chance."""
    if value.lower() in ("true", "false"):
        return False
    if not any(character.isalpha() for character in value):
        return len(value) >= 4
    return len(value.encode()) >= 3


def whole(text: str) -> str:
    """A pattern for it as whole words, and not as a part of a longer word or number."""
    return rf"(?<!{LETTER})(?<!\d[.,:/-](?=\d)){re.escape(text)}(?!{LETTER})(?!(?<=\d)[.,:/-]\d)"


def holds(text: str, words: str) -> bool:
    """In any letter case and spacing."""
    return re.search(whole(" ".join(words.split())), " ".join(text.split()), re.IGNORECASE) is not None


def with_placeholders(text: str, values: Mapping[str, str]) -> str:
    """The reverse of `filled`. Of two values that overlap, the longer counts."""
    names = sorted((name for name in values if values[name].strip()), key=lambda name: -len(values[name]))
    patterns = [r"\{\{[!\w|]+\}\}", *(f"({whole(values[name].strip())})" for name in names)]

    def replace(found: re.Match[str]) -> str:
        return f"{{{{{names[found.lastindex - 1]}}}}}" if found.lastindex else found[0]

    return re.sub("|".join(patterns), replace, text)


def filled_element(
    element: ElementDescriptor, values: Mapping[str, str], recorded: Mapping[str, str]
) -> ElementDescriptor:
    name, context, row = filled([element.name, element.context, element.row], values)
    markup = element.markup
    # A row that is named by another input is another record, whose other cells are not known.
    if row and row[0] != filled(element.row[0], recorded):
        row, markup = row[:1], ""
    elif name != filled(element.name, recorded) and element.role == "link":
        row, markup = [], ""
    given = [at for at, cell in enumerate(element.row[: len(row)]) if names_in(cell)]
    return msgspec.structs.replace(element, name=name, context=context, row=row, given_cells=given, markup=markup)
