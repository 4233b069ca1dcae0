"""Runtimes, MCP servers and skills, for the admin page."""

import asyncio
import contextlib
import io
from pathlib import Path

from tabwright.agent.permissions.guard import UserGuard
from tabwright.bridge.protocol import plugins
from tabwright.errors import TabwrightError
from tabwright.plugins.mcp_server import Server
from tabwright.plugins.skill import Skill
from tabwright.service.handler import App, handler
from tabwright.store.settings import Settings
from tabwright.tools.context import Caller


@handler
async def get_runtime(call: plugins.GetRuntime, app: App) -> plugins.RuntimeReport:
    return await app.services.runtimes.report()


@handler
async def try_command(call: plugins.TryCommand, app: App) -> plugins.CommandTried:
    caller, guard = Caller(tool_names=["shell"]), UserGuard(app.services.config)
    result = await app.toolbox.call("shell", {"command": call.command}, caller, guard)
    return plugins.CommandTried(result.require(), list(result.warnings))


@handler
async def try_server(call: plugins.TryServer, app: App) -> list[str]:
    return await app.plugins.try_server(call.name)


@handler
async def list_servers(call: plugins.ListServers, app: App) -> dict[str, plugins.ServerState]:
    enabled = {server.name: server for server in await app.plugins.servers.enabled()}
    states = {}
    for name in app.services.config.settings.mcp.servers:
        state = states[name] = await _state_of(enabled[name]) if name in enabled else plugins.ServerState()
        sign_in = app.plugins.servers.sign_in_of(name)
        if sign_in and sign_in.current() and not state.needs_sign_in:
            state.is_signed_in, state.sign_in_is_in_memory = True, app.services.secrets.is_in_memory(sign_in.entry)
    return states


@handler
async def sign_in_to_server(call: plugins.SignInToServer, app: App) -> None:
    async def open_url(url: str) -> None:
        app.services.browser.notify(plugins.SignInBegan(call.name, url))

    await (await app.plugins.servers.named(call.name)).authorize(open_url)


@handler
async def sign_out_of_server(call: plugins.SignOutOfServer, app: App) -> None:
    await app.plugins.servers.sign_out(call.name)


@handler
async def list_skills(call: plugins.ListSkills, app: App) -> plugins.SkillsView:
    def view() -> plugins.SkillsView:
        skills, problems = app.plugins.skills.read()
        return plugins.SkillsView([_summary(skill) for skill in skills], problems)

    return await asyncio.to_thread(view)


@handler
async def add_skill(call: plugins.AddSkill, app: App) -> plugins.SkillAdded:
    existing: list[str] = []

    def may_replace(old: Skill) -> bool:
        existing.append(old.name)
        return call.replace

    source = Path(call.path.strip().strip("\"'")).expanduser() if call.path else io.BytesIO(call.archive or b"")
    skill = await asyncio.to_thread(app.plugins.skills.add, source, may_replace)
    return plugins.SkillAdded(skill.name if skill else existing[0], is_installed=skill is not None)


@handler
async def remove_skill(call: plugins.RemoveSkill, app: App) -> None:
    app.plugins.skills.remove(call.name)


async def _state_of(server: Server) -> plugins.ServerState:
    state = plugins.ServerState()
    if server.problem:
        state.problem, state.needs_sign_in = server.problem.phrase, server.problem.code == "needs_key"
    with contextlib.suppress(TabwrightError):  # Test says why it has no runtime
        if adapter := await server.runtime():
            state.is_isolated = adapter.is_isolated
            state.has_network = _has_network(adapter.name, server.settings)
            if adapter.can_mount_folders or not adapter.is_isolated:
                state.private_folder = str(server.folders.private)
            if adapter.sandbox:
                state.is_sandboxed = True
                state.also_sees = server.folders.seen_unasked(server.settings.security.sandbox)
            if adapter.can_mount_folders:
                state.unshared_folders = server.folders.unshared()
    return state


def _has_network(backend: str, settings: Settings) -> bool:
    if backend == "docker":
        return settings.runtime.docker.network != "none"
    return settings.runtime.wasm.capabilities.network if backend == "wasm" else settings.security.sandbox.allow_network


def _summary(skill: Skill) -> plugins.SkillSummary:
    scripts = [script.name for script in skill.scripts()]
    return plugins.SkillSummary(skill.name, skill.description, scripts, skill.warnings(), skill.compatibility)
