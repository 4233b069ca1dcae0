"""Remembered details and saved prompts, for their pages in the settings."""

from tabwright.bridge.protocol.base import HostCall
from tabwright.store.saved_texts import Kind, SavedText


class ListTexts(HostCall[list[SavedText]], tag="texts.list"):
    kind: Kind


class PutText(HostCall[None], tag="texts.put"):
    """`replaces` is the name of the one that was edited."""

    kind: Kind
    name: str
    value: str
    replaces: str | None = None


class DeleteText(HostCall[None], tag="texts.delete"):
    kind: Kind
    name: str
