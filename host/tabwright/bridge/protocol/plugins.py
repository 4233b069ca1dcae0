"""Runtimes, MCP servers and skills, for the admin page."""

from typing import Any

from msgspec import Struct

from tabwright.bridge.protocol.base import HostCall


class BackendState(Struct):
    name: str
    problem: str | None  # why it is unavailable, and how to get it


class RuntimeReport(Struct):
    backends: list[BackendState]
    chosen: str | None
    reason: str
    isolation: str


class GetRuntime(HostCall[RuntimeReport], tag="runtime.report"):
    pass


class TryCommand(HostCall[Any], tag="runtime.test"):
    """Gives the result of `shell`."""

    command: str


class TryServer(HostCall[list[str]], tag="mcp.test"):
    """Gives the names of its tools."""

    name: str


class SkillSummary(Struct):
    name: str
    description: str
    scripts: list[str]
    warnings: list[str]


class SkillsView(Struct):
    skills: list[SkillSummary]
    problems: list[str]


class ListSkills(HostCall[SkillsView], tag="skills.list"):
    pass


class AddSkill(HostCall[SkillSummary], tag="skills.add"):
    """From a folder or zip on this machine, or from an uploaded zip."""

    path: str | None = None
    archive: bytes | None = None


class RemoveSkill(HostCall[None], tag="skills.remove"):
    name: str
