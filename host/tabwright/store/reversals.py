"""How an item of a receipt is undone."""

from typing import Any

from msgspec import Struct

from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.outcome import FieldEdit


class BaseReversal(Struct, tag_field="reversal", tag=str.lower, omit_defaults=True):
    pass


class Files(BaseReversal):
    authors: list[str]  # the calls whose changes the extension takes back


class MovedTab(BaseReversal):
    """A tab of the user's, as it was before the run."""

    id: int
    url: str
    title: str
    window_id: int
    index: int
    active: bool
    left_at: str | None  # None if it was closed


class Press(Struct):
    """A call that can be made again, on the element that `target` then finds."""

    tool: str
    arguments: dict[str, Any]
    target: ElementDescriptor


class Fields(BaseReversal):
    tab_id: int
    url: str  # of their form
    record: str  # what the user knows it by
    edits: list[FieldEdit]
    openers: list[Press] = []  # these brought controls into view, and sent nothing
    is_saved: bool = False
    save: Press | None = None  # None where the page saves by itself
    questions: list[str] = []  # the page's own, which were accepted on saving


Reversal = Files | MovedTab | Fields
