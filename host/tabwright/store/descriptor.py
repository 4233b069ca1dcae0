"""How routines, the history and the extension describe an element."""

from msgspec import Struct


class ElementDescriptor(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """An element as a person would describe it, which outlasts ids, classes and order."""

    role: str
    name: str
    context: str = ""  # the title of its group, or the text of its row
    secret: bool = False  # a password or card field
