"""One stored yes. The history, routines and the store of grants all hold these."""

from msgspec import Struct


class Grant(Struct, frozen=True):
    kind: str  # a `Concern`'s kind or, if it has one, its consequence
    subject: str
    source: str = ""  # for `send`: the one source whose content may go to the subject. Else the one control covered.
