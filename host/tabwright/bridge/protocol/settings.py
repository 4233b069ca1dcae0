"""Settings and keys, as the admin page and the panel edit them. No reply holds a key's value."""

from msgspec import Struct

from tabwright.bridge.protocol.base import HostCall
from tabwright.store.secrets import Place
from tabwright.store.settings import Changes, Settings


class SettingsView(Struct):
    """While the file is broken, `settings` is null and `problem` says why."""

    path: str
    settings: Settings | None = None
    warnings: list[str] = []
    problem: str | None = None


class ReadSettings(HostCall[SettingsView], tag="settings.read"):
    pass


class UpdateSettings(HostCall[SettingsView], tag="settings.update"):
    """By dotted key. Null removes a key, so that its default applies."""

    changes: Changes


class ToolSwitch(Struct):
    name: str
    description: str
    effect: str
    enabled: bool


class ListToolSwitches(HostCall[list[ToolSwitch]], tag="settings.tools"):
    pass


class SecretsView(Struct):
    places: dict[str, Place]
    has_keyring: bool


class ListSecrets(HostCall[SecretsView], tag="secrets.list"):
    pass


class SetSecret(HostCall[SecretsView], tag="secrets.set"):
    name: str
    value: str


class DeleteSecret(HostCall[SecretsView], tag="secrets.delete"):
    name: str
