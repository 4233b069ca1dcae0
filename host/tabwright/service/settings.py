"""Reading and changing settings and keys."""

import asyncio
import contextlib

from tabwright.agent.toolbox import misnamed_tools
from tabwright.bridge.protocol import settings
from tabwright.errors import TabwrightError
from tabwright.plugins import mcp_keys
from tabwright.service.handler import App, handler
from tabwright.store.config import Config, RefusedChange, typed_changes
from tabwright.store.runtime_settings import McpServer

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
    await mcp_keys.store_key(call.name, call.value, _servers_by_key(app).get(call.name), app.services.secrets)
    return await _after_change_of(call.name, app)


@handler
async def delete_secret(call: settings.DeleteSecret, app: App) -> settings.SecretsView:
    await mcp_keys.delete_key(call.name, app.services.secrets)
    return await _after_change_of(call.name, app)


@handler
async def reassign_secret(call: settings.ReassignSecret, app: App) -> settings.SecretsView:
    if server := _servers_by_key(app).get(call.name):
        await mcp_keys.assign_key(call.name, server, app.services.secrets)
    return await _after_change_of(call.name, app)


def settings_view(config: Config) -> settings.SettingsView:
    try:
        now = config.settings
        return settings.SettingsView(
            str(config.path), now, config.warnings + misnamed_tools(now), None, config.mistakes
        )
    except TabwrightError as error:
        return settings.SettingsView(str(config.path), problem=error.message)


async def _after_change_of(secret: str, app: App) -> settings.SecretsView:
    await app.plugins.servers.key_changed(secret)
    return await _secrets_view(app)


async def _secrets_view(app: App) -> settings.SecretsView:
    secrets, servers = app.services.secrets, _servers_by_key(app)
    survey = await secrets.survey(also=servers)
    stored = [name for name in servers if name in survey and survey[name][0] != "environment"]
    return settings.SecretsView(
        places={name: place for name, (place, _) in survey.items()},
        has_keyring=await secrets.has_keyring(),
        marks={name: mark for name, (_, mark) in survey.items()},
        withheld=[name for name in stored if await mcp_keys.is_withheld(name, servers[name], secrets)],
    )


def _servers_by_key(app: App) -> dict[str, McpServer]:
    with contextlib.suppress(TabwrightError):  # keys don't depend on a sound file
        return mcp_keys.key_names(app.services.config.settings)
    return {}
