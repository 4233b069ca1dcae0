"""A page's own names that hold a typed value by chance, as "Privacy Policy" holds "privacy"."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import msgspec

from tabwright.routines.placeholders import each_text, holds, is_distinctive
from tabwright.routines.words import generalised, is_same
from tabwright.store.descriptor import ElementDescriptor

T = TypeVar("T")


class OwnWords:
    """The evidence is that a step was aimed at such a name before the value was typed.

    Each passes for an input while a step is generalised, where the longer of two values wins, and is then put back.
    """

    def __init__(self) -> None:
        self.values: dict[str, str] = {}  # by names that no input can have
        self.titles: set[str] = set()  # of the groups of fields that were typed into
        self._seen: dict[str, None] = {}
        self._originals: dict[str, str] = {}  # by their placeholders

    def note_targets(self, targets: Sequence[ElementDescriptor]) -> None:
        self._seen |= dict.fromkeys(
            text for target in targets for text in (target.name, target.context, *target.row[:1])
        )

    def note_typed(self, field: ElementDescriptor, value: str, earlier_values: Mapping[str, str]) -> None:
        # A chosen option is on the page beforehand as a matter of course.
        if field.options or field.role != "textbox" or not is_distinctive(value) or not any(map(str.isalpha, value)):
            return
        if field.context == value and value not in earlier_values.values():
            self.titles.add(value)
        for text in self._seen:
            if holds(text, value) and not is_same(text, value) and text not in self.values.values():
                name = f"_{len(self.values)}"
                self.values[name] = text
                self._originals[f"{{{{{name}}}}}"] = generalised(text, earlier_values, "en")

    def put_back(self, general: T) -> T:
        def in_text(text: str) -> str:
            for placeholder, original in self._originals.items():
                text = text.replace(placeholder, original)
            return text

        return (
            msgspec.convert(each_text(msgspec.to_builtins(general), in_text), type(general)) if self.values else general
        )
