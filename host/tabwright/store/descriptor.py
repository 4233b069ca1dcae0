"""How routines, the history and the extension describe an element."""

from msgspec import Struct


class Choice(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """Of a radio button, a list's option, a box, or the label of one."""

    title: str = ""  # of its group, or a box's own name
    markup: str = ""  # what a server knows its group by
    was_ticked: bool | None = None  # only of a box
    is_plain: bool = False  # a link or a button among others like it, which only the effect of a click shows to be one


class ElementDescriptor(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """An element as a person would describe it, which outlasts ids, classes and order."""

    role: str
    name: str
    context: str = ""  # the title of its group, or the whole text of its row
    secret: bool = False  # a password or card field
    row: list[str] = []  # the cells of its row or card
    had_twins: bool = False  # only the figures and dates in `row` told it from another; without a row, nothing did
    given_cells: list[int] = []  # the places in `row` that hold a run's input, which must stand there as it is
    markup: str = ""  # what a server knows it by: a field's name, or the path of a link or a form
    page_id: str = ""  # a number of its page's address that its words repeat, as on the page of one invoice
    is_region: bool = False  # a table or the like, whose `name` is its caption or its columns
    ends_at: str | None = None  # of a watched value: the words that followed it
    amounts: list[str] = []  # the sums of money beside it
    # Of a field, for the control that its input gets.
    options: list[str] = []
    multiline: bool = False
    language: str = ""  # as its page declares it
    choice: Choice | None = None
