"""Models, for the first screen and the settings."""

from tabwright.bridge.protocol.models import (
    EmbeddedChanged,
    EmbeddedOption,
    EmbeddedState,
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
from tabwright.models.providers import PROVIDERS, secret_name
from tabwright.service.handler import App, Job, handler


@handler
async def list_providers(call: ListProviders, app: App) -> list[ProviderInfo]:
    return [
        ProviderInfo(provider, traits.base_url, traits.model, secret_name(provider), traits.needs_key)
        for provider, traits in PROVIDERS.items()
    ]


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
