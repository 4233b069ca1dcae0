"""The Python and Node packages that a skill's scripts import. They are installed in a hidden folder of the skill."""

import contextlib
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.plugins.mcp_server import settings_for
from tabwright.plugins.skill import Skill, read_text
from tabwright.plugins.skill_store import SkillStore
from tabwright.runtime.adapter import Folder, Options, RuntimeAdapter, in_container
from tabwright.runtime.factory import create_runtime
from tabwright.runtime.programs import needed_by
from tabwright.store.runtime_settings import McpServer
from tabwright.tools.commands import CommandPlan, plan_command, run_command
from tabwright.tools.context import Context
from tabwright.tools.definition import Card, the_workspace, tool
from tabwright.tools.plan import Effect
from tabwright.tools.result import ToolResult

Manager = Literal["pip", "npm"]

IMAGES: dict[Manager, str] = {"pip": "python:3.12-slim", "npm": "node:22-slim"}
INSTALL_SECS = 600
# A name in the registry, perhaps with versions: no option, path or address.
PACKAGE = r"^(@[\w.-]+/)?[A-Za-z0-9][\w.-]*(\[[\w,-]+\])?( ?[@<>=!~][\w.*,<>=!~^ -]*)?$"
INLINE_METADATA = re.compile(r"^# /// script$\s((?:^#(?: .*)?$\s)+?)^# ///$", re.MULTILINE)  # PEP 723


class InstallPackages(Struct):
    skill: str
    manager: Manager
    packages: Annotated[list[Annotated[str, Meta(pattern=PACKAGE, max_length=200)]], Meta(min_length=1, max_length=50)]


@dataclass(frozen=True)
class Packages:
    """Those of one skill, for one backend."""

    skill: Skill
    adapter: RuntimeAdapter

    def folder(self, manager: Manager) -> Path:
        # A compiled Python package fits only the Python that it was installed for.
        return self.skill.folder / ".packages" / (f"pip-{self.adapter.name}" if manager == "pip" else "npm")

    def seen_as(self, path: Path) -> str:
        return in_container(path) if self.adapter.name == "docker" else str(path)


class _NodePackage(Struct):
    dependencies: dict[str, str] = {}


def declared_packages(skill: Skill) -> dict[Manager, list[str]]:
    """From requirements.txt, package.json, and the comments at the top of Python scripts."""
    found: dict[Manager, list[str]] = {"pip": [], "npm": []}
    for file in skill.files().values():
        with contextlib.suppress(TabwrightError, ValueError, TypeError):  # the script's own error will name them
            if file.name == "requirements.txt":
                found["pip"] += (re.split("[#;]", line)[0].strip() for line in read_text(file).splitlines())
            elif file.name == "package.json":
                listed = msgspec.json.decode(read_text(file), type=_NodePackage).dependencies
                found["npm"] += (f"{name}@{version}" for name, version in listed.items())
            elif file.suffix == ".py" and (block := INLINE_METADATA.search(read_text(file))):
                metadata = tomllib.loads(re.sub(r"(?m)^# ?", "", block[1]))
                found["pip"] += map(str, metadata.get("dependencies", ()))
    named = {manager: [name for name in names if re.match(PACKAGE, name)] for manager, names in found.items()}
    return {manager: list(dict.fromkeys(names)) for manager, names in named.items() if names}


async def _plan(arguments: InstallPackages, context: Context) -> CommandPlan:
    """The backend on which the scripts run, but with the network. So the user is asked."""
    services = context.services
    skill, chosen = SkillStore(services.paths).get(arguments.skill), await services.runtimes.chosen()
    if chosen.name == "wasm" or (chosen.is_isolated and not chosen.can_mount_folders):
        raise TabwrightError("unavailable", phrase("skill_packages_unsupported"))
    if chosen.is_confined:
        online = McpServer(backend="docker" if chosen.name == "docker" else "native", network=True)
        chosen = await create_runtime(settings_for(online, services.config.settings), services.paths)
    return plan_command(chosen, f"{skill.name}: {arguments.manager} install {' '.join(arguments.packages)}", context)


@tool(
    Effect.RUNS_COMMAND, _plan, touches=the_workspace, replayed=False, card=Card("code", ["skill"]), timeout_secs=None
)
async def install_skill_packages(arguments: InstallPackages, plan: CommandPlan, context: Context) -> ToolResult:
    """Install the packages that a skill's scripts import and can't find. They stay installed, for that skill alone."""
    skill, adapter = SkillStore(context.services.paths).get(arguments.skill), plan.adapter
    packages = Packages(skill, adapter)
    folder = packages.folder(arguments.manager)
    if not folder.resolve().is_relative_to(skill.folder.resolve()):
        raise TabwrightError("denied", phrase("skill_packages_link"))
    (folder / ".scratch").mkdir(parents=True, exist_ok=True)
    target, scratch = packages.seen_as(folder), packages.seen_as(folder / ".scratch")
    if arguments.manager == "pip":
        words = ["python3", "-m", "pip", "install", "--quiet", "--no-cache-dir", "--upgrade", "--target", target]
    else:
        words = ["npm", "install", "--no-audit", "--no-fund", "--cache", scratch, "--prefix", target]
        # `import` looks only in the folders above a script.
        with contextlib.suppress(OSError):  # it has its own, or Windows refuses a link
            (skill.folder / "node_modules").symlink_to(Path(".packages/npm/node_modules"), target_is_directory=True)
    options = Options(
        image=IMAGES[arguments.manager],
        readable=needed_by(words[:1]) if adapter.sandbox else (),
        folders=[Folder(folder, target, is_writable=True)] if adapter.is_isolated else (),
    )
    try:
        # A container's /tmp counts against its memory.
        env, seconds = {"TMPDIR": scratch}, context.timeout(INSTALL_SECS)
        return await run_command(plan, context, [*words, *arguments.packages], options, env=env, timeout_secs=seconds)
    finally:
        if adapter.name == "docker":
            await adapter.aclose()  # its spare container, which nothing would use
