"""The tools by which a model uses skills."""

import asyncio
import dataclasses
import os
import shlex
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from tabwright.bridge.protocol.pages import RunInSandbox
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.plugins.skill import NODE_KINDS, Script, Skill, read_text
from tabwright.plugins.skill_packages import IMAGES, Packages, declared_packages, install_skill_packages
from tabwright.plugins.skill_store import SkillStore
from tabwright.runtime.adapter import Options
from tabwright.runtime.programs import needed_by
from tabwright.tools.commands import CommandPlan, plan_command, run_command
from tabwright.tools.context import Context
from tabwright.tools.definition import Card, the_workspace, tool
from tabwright.tools.excerpt import Offset, excerpt
from tabwright.tools.plan import Effect, Isolation, Plan
from tabwright.tools.result import ToolResult
from tabwright.tools.schema import read_arguments

MAX_NAMED_FILES = 100


class LoadSkill(Struct):
    skill_name: str


class ReadReference(Struct):
    skill_name: str
    reference_name: str
    offset: Offset = 0


class RunScript(Struct):
    skill: str
    script: str
    params: dict[str, Any] = {}
    args: Annotated[list[str], Meta(description="Command-line arguments")] = []


@tool(Effect.NONE, replayed=False, card=Card("puzzle", ["reference_name", "skill_name"]), is_common=True)
async def load_skill(arguments: LoadSkill, context: Context) -> dict[str, Any]:
    """Get a skill's instructions, scripts and references."""
    skill = SkillStore(context.services.paths).get(arguments.skill_name)
    scripts = [
        {"name": script.name, "description": script.description, "parameters": script.parameters}
        for script in skill.scripts()
    ]
    about = {"name": skill.name, "description": skill.description, "instructions": skill.instructions}
    needs = {"compatibility": skill.compatibility, "packages": declared_packages(skill)}
    return (
        about
        | {"scripts": scripts, "references": skill.references()}
        | {key: need for key, need in needs.items() if need}
    )


@tool(Effect.NONE, replayed=False, card=Card("puzzle", ["reference_name", "skill_name"]))
async def read_reference(arguments: ReadReference, context: Context) -> ToolResult:
    """Read any text file of a skill, by its path."""
    skill = SkillStore(context.services.paths).get(arguments.skill_name)
    if not (file := skill.file(arguments.reference_name)):
        paths = ", ".join(list(skill.files())[:MAX_NAMED_FILES])
        raise TabwrightError("not_found", phrase("skill_file_missing", files=paths))
    part = await excerpt(read_text(file), context, prompt=None, offset=arguments.offset, max_length=None)
    return ToolResult(part.fields(), cut=part.cut)


async def _plan(arguments: RunScript, context: Context) -> Plan:
    skill, script = _find(arguments, context)
    line = f"{skill.name}/{script.name} {shlex.join(arguments.args)}".rstrip()
    detail = f"{line}\n{msgspec.json.encode(arguments.params).decode()}"
    if any("\0" in word for word in arguments.args):
        raise TabwrightError("invalid_arguments", phrase("skill_argument_nul"))
    if script.is_skill_script:
        if arguments.args:
            raise TabwrightError("invalid_arguments", phrase("skill_script_no_command_line", script=script.name))
        return Plan(effect=Effect.RUNS_COMMAND, isolation=Isolation(from_files=True, is_confined=True))
    runtimes = context.services.runtimes
    return plan_command(
        await (runtimes.wasm() if script.file.suffix.lower() == ".wasm" else runtimes.chosen()), detail, context
    )


@tool(Effect.RUNS_COMMAND, _plan, touches=the_workspace, card=Card("code", ["script"]), timeout_secs=None)
async def execute_skill_script(arguments: RunScript, plan: Plan, context: Context) -> Any:
    """Run one of a skill's scripts."""
    skill, script = _find(arguments, context)
    if not isinstance(plan, CommandPlan):
        return await _run_skill_script(script, arguments.params, context)
    kind = script.file.suffix.lower()
    options = Options(stdin=msgspec.json.encode(arguments.params))
    if kind == ".wasm":
        return await run_command(plan, context, [str(script.file), *arguments.args], options)
    if plan.adapter.name == "wasm":
        raise TabwrightError("unavailable", phrase("skill_script_not_wasm", script=script.name))
    if kind == ".py" and b"\0" in script.file.read_bytes():
        raise TabwrightError("invalid_skill", phrase("skill_script_utf16", script=script.name))
    if kind == ".py":
        words, image = ["python3", str(script.file)], IMAGES["pip"]
    elif kind in NODE_KINDS:
        words, image = ["node", str(script.file)], IMAGES["npm"]
    else:  # a shell can't read a script that was saved with CRLF, so it gets the text
        text = read_text(script.file)
        words, image = ["bash" if "bash" in text.partition("\n")[0] else "sh", "-c", text, str(script.file)], None
    readable = [skill.folder, *(needed_by(words[:1]) if plan.adapter.sandbox else ())]
    options = dataclasses.replace(options, image=image, readable=readable)
    return await run_command(plan, context, [*words, *arguments.args], options, env=_search_paths(skill, plan))


def _search_paths(skill: Skill, plan: CommandPlan) -> dict[str, str]:
    """With the skill's own folder, since published scripts import their neighbours as `scripts.NAME`."""
    packages = Packages(skill, plan.adapter)
    separator = ":" if plan.adapter.name == "docker" else os.pathsep
    return {
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONPATH": separator.join(map(packages.seen_as, (skill.folder, packages.folder("pip")))),
        "NODE_PATH": packages.seen_as(packages.folder("npm") / "node_modules"),
    }


async def _run_skill_script(script: Script, params: dict[str, Any], context: Context) -> dict[str, Any]:
    as_tool = dataclasses.replace(execute_skill_script, name=script.name, arguments=script.parameters)
    call = RunInSandbox(read_text(script.file), read_arguments(as_tool, params), script.grants)
    await context.services.workspace.flush_mirror()
    seconds = context.services.config.settings.runtime.capped(context.timeout(script.timeout_secs))
    try:
        return {"result": await asyncio.wait_for(context.services.browser.request(call), seconds)}
    except TimeoutError:
        raise TabwrightError("timeout", phrase("skill_script_timeout", script=script.name)) from None


def _find(arguments: RunScript, context: Context) -> tuple[Skill, Script]:
    skill = SkillStore(context.services.paths).get(arguments.skill)
    scripts, wanted = skill.scripts(), arguments.script.replace("\\", "/").removeprefix("./")
    scripts.sort(key=lambda script: not script.path.startswith("scripts/"))
    bare = wanted.removeprefix("scripts/")
    exact = [script for script in scripts if wanted in (script.name, script.path)]
    if found := exact or [script for script in scripts if bare in (script.name, script.file.name, script.file.stem)]:
        return skill, found[0]
    raise TabwrightError(
        "not_found", phrase("skill_script_missing", scripts=", ".join(script.name for script in scripts))
    )


SKILL_TOOLS = [load_skill, read_reference, execute_skill_script, install_skill_packages]
