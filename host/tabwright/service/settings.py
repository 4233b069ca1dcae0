"""Reading and changing settings and keys."""

import asyncio

from tabwright.bridge.protocol.settings import (
    DeleteSecret,
    ListSecrets,
    ListToolSwitches,
    ReadSettings,
    SecretsView,
    SetSecret,
    SettingsView,
    ToolSwitch,
    UpdateSettings,
)
from tabwright.errors import TabwrightError
from tabwright.service.handler import App, handler
from tabwright.store.config import Config
from tabwright.store.secrets import Secrets


@handler
async def read_settings(call: ReadSettings, app: App) -> SettingsView:
    return _settings_view(app.services.config)


@handler
async def update_settings(call: UpdateSettings, app: App) -> SettingsView:
    # Another process may hold the file's lock, and a run must not wait for that.
    await asyncio.to_thread(app.services.config.update, call.changes)
    return _settings_view(app.services.config)


@handler
async def list_tool_switches(call: ListToolSwitches, app: App) -> list[ToolSwitch]:
    settings = app.services.config.settings
    return [
        ToolSwitch(name, tool.description, tool.effect.value, settings.tool(name).enabled)
        for name, tool in sorted((await app.toolbox.all()).items())
    ]


@handler
async def list_secrets(call: ListSecrets, app: App) -> SecretsView:
    return await _secrets_view(app.services.secrets)


@handler
async def set_secret(call: SetSecret, app: App) -> SecretsView:
    await app.services.secrets.set(call.name, call.value)
    return await _secrets_view(app.services.secrets)


@handler
async def delete_secret(call: DeleteSecret, app: App) -> SecretsView:
    await app.services.secrets.delete(call.name)
    return await _secrets_view(app.services.secrets)


def _settings_view(config: Config) -> SettingsView:
    try:
        return SettingsView(str(config.path), config.settings, config.warnings)
    except TabwrightError as error:
        return SettingsView(str(config.path), problem=error.message)


async def _secrets_view(secrets: Secrets) -> SecretsView:
    return SecretsView(await secrets.places(), await secrets.has_keyring())
