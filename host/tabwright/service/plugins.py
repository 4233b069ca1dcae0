"""Runtimes, MCP servers and skills, for the admin page."""

import asyncio
import io
from pathlib import Path
from typing import Any

from tabwright.agent.permissions.guard import UserGuard
from tabwright.bridge.protocol import plugins
from tabwright.plugins.skill import Skill
from tabwright.service.handler import App, handler
from tabwright.tools.context import Caller


@handler
async def get_runtime(call: plugins.GetRuntime, app: App) -> plugins.RuntimeReport:
    return await app.services.runtimes.report()


@handler
async def try_command(call: plugins.TryCommand, app: App) -> Any:
    caller, guard = Caller(tool_names=["shell"]), UserGuard(app.services.config)
    return (await app.toolbox.call("shell", {"command": call.command}, caller, guard)).value


@handler
async def try_server(call: plugins.TryServer, app: App) -> list[str]:
    return await app.plugins.try_server(call.name)


@handler
async def list_skills(call: plugins.ListSkills, app: App) -> plugins.SkillsView:
    skills, problems = app.plugins.skills.read()
    return plugins.SkillsView([_summary(skill) for skill in skills], problems)


@handler
async def add_skill(call: plugins.AddSkill, app: App) -> plugins.SkillSummary:
    source = Path(call.path.strip().strip("\"'")).expanduser() if call.path else io.BytesIO(call.archive or b"")
    return _summary(await asyncio.to_thread(app.plugins.skills.add, source))


@handler
async def remove_skill(call: plugins.RemoveSkill, app: App) -> None:
    app.plugins.skills.remove(call.name)


def _summary(skill: Skill) -> plugins.SkillSummary:
    return plugins.SkillSummary(skill.name, skill.description, [one.name for one in skill.scripts()], skill.warnings())
