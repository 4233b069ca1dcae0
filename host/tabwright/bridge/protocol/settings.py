"""Settings and keys, as the admin page and the panel edit them. No reply holds a key's value."""

from msgspec import Struct

from tabwright.bridge.protocol.base import HostCall
from tabwright.phrases import Phrase
from tabwright.store.secrets import Place
from tabwright.store.settings import Changes, Settings


class SettingsView(Struct):
    """While the file is broken, `settings` is null and `problem` says why."""

    path: str
    settings: Settings | None = None
    warnings: list[Phrase] = []
    problem: Phrase | None = None
    mistakes: dict[str, Phrase] = {}  # by dotted key: stored values that keep a chat from running


class ReadSettings(HostCall[SettingsView], tag="settings.read"):
    pass


class UpdateSettings(HostCall[SettingsView], tag="settings.update"):
    """By dotted key. Null removes a key, so that its default applies. Text is read as the value that was meant.

    A failure with the code `invalid_arguments` is worded for the field.
    """

    changes: Changes


class CountExpiring(HostCall[int], tag="settings.expiring"):
    """How many chats `history.keep_days` would delete if it were this text."""

    days: str


class ToolSwitch(Struct):
    name: str
    description: str
    effect: str
    enabled: bool


class ToolSwitches(Struct):
    tools: list[ToolSwitch]
    missing: list[Phrase]  # why some servers' tools are not among them


class ListToolSwitches(HostCall[ToolSwitches], tag="settings.tools"):
    pass


class SecretsView(Struct):
    places: dict[str, Place]
    has_keyring: bool
    marks: dict[str, str]  # each changes with its key, and tells nothing of it
    withheld: list[str]  # servers' keys that were stored for another address or command


class ListSecrets(HostCall[SecretsView], tag="secrets.list"):
    pass


class SetSecret(HostCall[SecretsView], tag="secrets.set"):
    name: str
    value: str


class DeleteSecret(HostCall[SecretsView], tag="secrets.delete"):
    name: str


class ReassignSecret(HostCall[SecretsView], tag="secrets.reassign"):
    """Lets a withheld key go to its server as that is now."""

    name: str
