"""Choosing, testing and downloading a model. A call without `choice` or `name` means the saved settings."""

from typing import Literal

from msgspec import Struct

from tabwright.bridge.protocol.base import HostCall, Notification
from tabwright.bridge.protocol.settings import SettingsView
from tabwright.phrases import Phrase
from tabwright.store.settings import ModelChoice, Provider


class ProviderInfo(Struct):
    provider: Provider
    base_url: str | None
    model: str | None  # the default; with none, the first that the server lists
    secret: str | None
    needs_key: bool


class ListedModel(Struct):
    """What a server tells of one of its models."""

    name: str
    context_tokens: int | None = None
    sees_images: bool | None = None


class ModelTested(Struct):
    name: str
    reply: str
    seconds: float
    context_tokens: int
    sees_images: bool


class EmbeddedState(Struct):
    name: str
    phase: Literal["absent", "downloading", "converting", "ready"]
    total_bytes: int | None = None  # of the download or, once ready, of the model; null if the hub hasn't told
    done_bytes: int = 0
    fraction: float | None = None  # of the phase
    error: Phrase | None = None  # why the size is unknown, or the last download ended
    read_tokens_per_sec: float | None = None
    written_tokens_per_sec: float | None = None


class EmbeddedOption(Struct, frozen=True):
    """A model of the catalog."""

    name: str  # for `model.name`
    label: str
    tier: Literal["light", "standard", "strong"]
    download_bytes: int  # as published; `models.embedded` asks the hub
    tested: bool = False  # Tabwright's developers have run it
    recommended: bool = False
    downloaded: bool = False


class ListProviders(HostCall[list[ProviderInfo]], tag="models.providers"):
    pass


class ChooseProvider(HostCall[SettingsView], tag="models.choose"):
    """Puts aside what is set for the provider in use, and brings back what was set for this one."""

    provider: Provider


class FindLack(HostCall[Literal["key", "address"] | None], tag="models.lack"):
    """What the provider in use still needs from the user. It makes no request."""


class ListModels(HostCall[list[ListedModel]], tag="models.list"):
    choice: ModelChoice | None = None


class TryModel(HostCall[ModelTested], tag="models.test"):
    """Makes one real call, with the stored key."""

    choice: ModelChoice | None = None


class ListEmbeddedOptions(HostCall[list[EmbeddedOption]], tag="models.embedded_options"):
    """Those that suit this machine, the recommended one first."""


class GetEmbedded(HostCall[EmbeddedState], tag="models.embedded"):
    """Asks the hub for the size of a model that is absent, and downloads nothing."""

    name: str | None = None


class StartDownload(HostCall[None], tag="models.download"):
    """Returns at once. Progress comes as `models.embedded_changed`."""

    name: str | None = None


class PauseDownload(HostCall[None], tag="models.pause_download"):
    name: str | None = None


class EmbeddedChanged(Notification, tag="models.embedded_changed"):
    state: EmbeddedState
