"""Clicks that no input steers, such as one on a plain link, where a table means another target in each row."""

from collections.abc import Sequence

from tabwright.agent.steps import traits_of
from tabwright.documents.cells import Column
from tabwright.phrases import Phrase, phrase
from tabwright.routines.placeholders import names_in
from tabwright.store.routines import Routine


def other_choices(routine: Routine, unused: Sequence[Column]) -> dict[int, Phrase]:
    """By row. A column is about a click if a cell names the target, or it has the title of the target's group."""
    found: dict[int, Phrase] = {}
    targets = [step.find[0] for step in routine.steps if step.find and not traits_of(step.tool).typed]
    for column in unused:
        cells = list(map(_plain, column.texts))
        for target in targets:
            fixed = [name for name in (target.name, *target.row[:1]) if name and not names_in(name)]
            named = [name for name in fixed if _plain(name) in cells]
            is_titled = target.name in fixed and _plain(column.name) == _plain(target.context)
            if clicked := next(iter(named), target.name if is_titled else ""):
                for row, cell in enumerate(cells):
                    if cell and cell != _plain(clicked):
                        text = column.texts[row]
                        found[row] = phrase("row_means_other_click", column=column.name, text=text, clicked=clicked)
    return found


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(":：")
