"""Models, for the first screen and the settings."""

import asyncio
from typing import Literal

from tabwright.bridge.protocol.models import (
    ChooseProvider,
    EmbeddedChanged,
    EmbeddedOption,
    EmbeddedState,
    FindLack,
    GetEmbedded,
    ListedModel,
    ListEmbeddedOptions,
    ListModels,
    ListProviders,
    ModelTested,
    PauseDownload,
    ProviderInfo,
    StartDownload,
    TryModel,
)
from tabwright.bridge.protocol.settings import SettingsView
from tabwright.models.providers import PROVIDERS, secret_name
from tabwright.service.handler import App, Job, handler
from tabwright.service.settings import settings_view
from tabwright.store.provider_choice import choose_provider


@handler
async def list_providers(call: ListProviders, app: App) -> list[ProviderInfo]:
    return [
        ProviderInfo(provider, traits.base_url, traits.model, secret_name(provider), traits.needs_key)
        for provider, traits in PROVIDERS.items()
    ]


@handler
async def choose(call: ChooseProvider, app: App) -> SettingsView:
    await asyncio.to_thread(choose_provider, app.services.config, call.provider)
    return settings_view(app.services.config)


@handler
async def find_lack(call: FindLack, app: App) -> Literal["key", "address"] | None:
    model = app.services.config.settings.model
    if not (secret := secret_name(model.provider)):
        return None
    traits = PROVIDERS[model.provider]
    if not (model.base_url or traits.base_url):
        return "address"
    return "key" if traits.needs_key and not await app.services.secrets.get(secret) else None


@handler
async def list_models(call: ListModels, app: App) -> list[ListedModel]:
    return await app.services.models.listed(call.choice)


@handler
async def try_model(call: TryModel, app: App) -> ModelTested:
    return await app.services.models.test(call.choice)


@handler
async def list_embedded_options(call: ListEmbeddedOptions, app: App) -> list[EmbeddedOption]:
    return await app.services.models.embedded_options()


@handler
async def get_embedded(call: GetEmbedded, app: App) -> EmbeddedState:
    return await app.services.models.weights(call.name).sized()


@handler
async def start_download(call: StartDownload, app: App) -> None:
    app.services.models.weights(call.name).start()


@handler
async def pause_download(call: PauseDownload, app: App) -> None:
    await app.services.models.weights(call.name).pause()


@Job
async def announce_downloads(app: App) -> None:
    app.services.models.on_change = lambda state: app.services.browser.notify(EmbeddedChanged(state))
