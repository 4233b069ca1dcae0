"""Reading and changing settings and keys."""

import asyncio

from tabwright.agent.toolbox import misnamed_tools
from tabwright.bridge.protocol import settings
from tabwright.errors import TabwrightError
from tabwright.plugins import stored_keys
from tabwright.service.handler import App, handler
from tabwright.store import key_receivers
from tabwright.store.config import Config, RefusedChange, typed_changes

KEEP_DAYS = "history.keep_days"


@handler
async def read_settings(call: settings.ReadSettings, app: App) -> settings.SettingsView:
    return settings_view(app.services.config)


@handler
async def update_settings(call: settings.UpdateSettings, app: App) -> settings.SettingsView:
    config = app.services.config
    before = config.settings
    sites = [*before.permissions.allow_sites, *before.permissions.block_sites]
    try:
        # Another process may hold the file's lock, and a run must not wait for that.
        await asyncio.to_thread(config.update, typed_changes(call.changes, sites))
    except RefusedChange as error:
        raise TabwrightError("invalid_arguments", error.reason) from None
    await stored_keys.keep_receivers(before, config.settings, app.services.secrets)
    await app.plugins.servers.clear_up_after(before)
    if KEEP_DAYS in call.changes:
        await app.conversations.delete_expired()
    return settings_view(config)


@handler
async def count_expiring(call: settings.CountExpiring, app: App) -> int:
    try:
        days = typed_changes({KEEP_DAYS: call.days})[KEEP_DAYS]
    except RefusedChange:  # saving it will say why
        return 0
    return len(app.conversations.history.older_than(days)) if isinstance(days, int) and days > 0 else 0


@handler
async def list_tool_switches(call: settings.ListToolSwitches, app: App) -> settings.ToolSwitches:
    for server in await app.plugins.servers.enabled():
        server.begin()
    switches = [
        settings.ToolSwitch(name, tool.description, tool.effect.value, app.toolbox.is_enabled(name))
        for name, tool in sorted((await app.toolbox.all()).items())
    ]
    return settings.ToolSwitches(switches, await app.toolbox.missing())


@handler
async def list_secrets(call: settings.ListSecrets, app: App) -> settings.SecretsView:
    return await _secrets_view(app)


@handler
async def set_secret(call: settings.SetSecret, app: App) -> settings.SecretsView:
    await stored_keys.store_key(call.name, call.value, app.services.config, app.services.secrets)
    return await _after_change_of(call.name, app)


@handler
async def delete_secret(call: settings.DeleteSecret, app: App) -> settings.SecretsView:
    await stored_keys.delete_key(call.name, app.services.secrets)
    return await _after_change_of(call.name, app)


@handler
async def reassign_secret(call: settings.ReassignSecret, app: App) -> settings.SecretsView:
    if receivers := stored_keys.present_receivers(app.services.config).get(call.name):
        await key_receivers.assign(call.name, receivers, app.services.secrets)
    return await _after_change_of(call.name, app)


def settings_view(config: Config) -> settings.SettingsView:
    try:
        now = config.settings
        return settings.SettingsView(
            str(config.path), now, config.warnings + misnamed_tools(now), None, config.mistakes
        )
    except TabwrightError as error:
        return settings.SettingsView(str(config.path), problem=error.phrase)


async def _after_change_of(secret: str, app: App) -> settings.SecretsView:
    await app.plugins.servers.key_changed(secret)
    return await _secrets_view(app)


async def _secrets_view(app: App) -> settings.SecretsView:
    secrets, receivers = app.services.secrets, stored_keys.present_receivers(app.services.config)
    survey = await secrets.survey(also=receivers)
    stored = [name for name in receivers if name in survey and survey[name][0] != "environment"]
    return settings.SecretsView(
        places={name: place for name, (place, _) in survey.items()},
        has_keyring=await secrets.has_keyring(),
        marks={name: mark for name, (_, mark) in survey.items()},
        withheld=[name for name in stored if await key_receivers.is_withheld(name, receivers[name], secrets)],
    )
