"""Which column of a table feeds which of a routine's inputs."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.store.routines import Parameter

REMARK = re.compile(r"[(\[（][^()\[\]（）]*[)\]）]")  # such as (required) or [EUR]
NEARLY = 0.7

Parameters = Mapping[str, Parameter]


def label_of(key: str, parameters: Parameters) -> str:
    return parameters[key].label or key


def columns_named_like(columns: Sequence[str], parameters: Parameters) -> dict[str, list[int]]:
    """For each input, the columns that have its name or its label. Remarks in brackets count only where they must."""
    found: dict[str, list[int]] = {}
    ways: list[tuple[Callable[[str], str], Callable[[str], str]]] = [
        (_plain, _plain),
        (_plain, lambda key: _plain(parameters[key].label)),
        (_bare, lambda key: _bare(label_of(key, parameters))),
    ]
    for of_column, of_input in ways:
        taken = {at for places in found.values() for at in places}
        titles = {key: of_input(key) for key in parameters if key not in found}
        for key, title in titles.items():
            places = [at for at, column in enumerate(columns) if at not in taken and of_column(column) == title]
            places = [at for at in places if not _differ_in_remark(columns[at], label_of(key, parameters))]
            if title and places and list(titles.values()).count(title) == 1:
                found[key] = places
    return found


def nearest_column(key: str, parameters: Parameters, columns: Sequence[str]) -> str | None:
    """One to suggest, and never to use unasked."""
    title, by_title = _bare(label_of(key, parameters)), {_bare(column): column for column in columns if _bare(column)}
    near = difflib.get_close_matches(title, by_title, 1, NEARLY) or [
        other for other in by_title if title and len(other) > 2 and (other in title or title in other)
    ]
    return by_title[near[0]] if near else None


def input_named(name: str, parameters: Parameters) -> str:
    """By its name or its label."""
    found = [name] if name in parameters else list(columns_named_like([name], parameters))
    if not found:
        raise TabwrightError("invalid_arguments", phrase("table_input_unknown", name=name, names=", ".join(parameters)))
    return found[0]


def column_named(name: str, columns: Sequence[str]) -> int:
    """By its name, or by its number where two have the same."""
    places = [at for at, column in enumerate(columns) if column == name]
    places = places or [at for at, column in enumerate(columns) if _plain(column) == _plain(name)]
    places = places or [at for at in range(len(columns)) if name == f"#{at + 1}"]
    if len(places) > 1:
        raise TabwrightError("invalid_arguments", phrase("table_column_twice", name=name, number=places[0] + 1))
    if not places:
        raise TabwrightError("invalid_arguments", phrase("column_missing", name=name, names=", ".join(columns)))
    return places[0]


def _differ_in_remark(column: str, label: str) -> bool:
    """As "Weight (lb)" does from "Weight (kg)", and "Discount %" from "Discount €"."""

    def remarks(title: str) -> set[str]:
        signs = {letter for letter in title if letter == "%" or unicodedata.category(letter) == "Sc"}
        return signs | set(filter(None, map(_plain, REMARK.findall(title))))

    own, other = remarks(column), remarks(label)
    return bool(own and other) and own.isdisjoint(other)


def _plain(title: str) -> str:
    letters = unicodedata.normalize("NFKC", title).casefold()
    return "".join(letter for letter in letters if unicodedata.category(letter)[0] in "LNM")


def _bare(title: str) -> str:
    return _plain(REMARK.sub("", title))
