"""Runtimes, MCP servers and skills, for the admin page."""

from typing import Any

from msgspec import Struct

from tabwright.bridge.protocol.base import HostCall, Notification
from tabwright.phrases import Phrase


class BackendState(Struct):
    name: str
    problem: Phrase | None  # why it is unavailable, and how to get it


class RuntimeReport(Struct):
    backends: list[BackendState]
    chosen: str | None
    reason: Phrase
    isolation: Phrase | None


class GetRuntime(HostCall[RuntimeReport], tag="runtime.report"):
    pass


class CommandTried(Struct):
    result: Any  # that of `shell`
    warnings: list[Phrase]


class TryCommand(HostCall[CommandTried], tag="runtime.test"):
    command: str


class TryServer(HostCall[list[str]], tag="mcp.test"):
    """Gives the names of its tools."""

    name: str


class ServerState(Struct):
    problem: Phrase | None = None  # why it could not be used the last time
    needs_sign_in: bool = False
    is_signed_in: bool = False
    sign_in_is_in_memory: bool = False  # for want of a keyring
    has_network: bool = False  # for a command: by its own setting, or else by the runtime's
    is_isolated: bool = True  # if not, nothing can keep it off the network
    private_folder: str = ""  # empty where it can't have one
    is_sandboxed: bool = False  # by bubblewrap, which its own setting can lift
    also_sees: list[str] = []  # files and folders of the user's, beside those shared with it
    unshared_folders: list[str] = []  # that its command line names, and it can't reach


class ListServers(HostCall[dict[str, ServerState]], tag="mcp.list"):
    """By name. It starts none, and never opens the keyring."""


class SignInToServer(HostCall[None], tag="mcp.sign_in"):
    """Returns once the user has finished on the page that `mcp.sign_in_began` names, and the server has answered."""

    name: str


class SignInBegan(Notification, tag="mcp.sign_in_began"):
    name: str
    url: str


class SignOutOfServer(HostCall[None], tag="mcp.sign_out"):
    name: str


class SkillSummary(Struct):
    name: str
    description: str
    scripts: list[str]
    warnings: list[Phrase]
    compatibility: str


class SkillsView(Struct):
    skills: list[SkillSummary]
    problems: dict[str, Phrase]  # by the folder that is no usable skill


class ListSkills(HostCall[SkillsView], tag="skills.list"):
    pass


class SkillAdded(Struct):
    name: str
    is_installed: bool  # if not, one of that name exists, and `replace` was not set


class AddSkill(HostCall[SkillAdded], tag="skills.add"):
    """From a folder or zip on this machine, or from an uploaded zip."""

    path: str | None = None
    archive: bytes | None = None
    replace: bool = False


class RemoveSkill(HostCall[None], tag="skills.remove"):
    name: str
