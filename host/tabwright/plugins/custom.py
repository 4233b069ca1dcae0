"""The tools of `[tools.custom]`."""

import shlex
from typing import Any

import msgspec

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.plugins.command_line import expanded, read_command
from tabwright.runtime.adapter import Options
from tabwright.runtime.programs import needed_by
from tabwright.store.runtime_settings import CustomTool
from tabwright.tools.commands import CommandPlan, plan_command, run_command
from tabwright.tools.context import Context
from tabwright.tools.definition import Tool
from tabwright.tools.plan import Effect
from tabwright.tools.result import ToolResult


def custom_tool(name: str, settings: CustomTool) -> Tool:
    program = settings.module if settings.type == "wasm" else settings.command

    def command() -> tuple[list[str], dict[str, str]]:
        # A module's name is no command line, and may hold spaces.
        if settings.type == "wasm" or (program or "").endswith(".wasm"):
            return [expanded(word) for word in (program or "", *settings.args)], {}
        return read_command(program or "", settings.args)

    async def prepare(arguments: dict[str, Any], context: Context) -> CommandPlan:
        if not program:
            key = "module" if settings.type == "wasm" else "command"
            raise TabwrightError("invalid_config", phrase("custom_tool_incomplete", name=name, key=key))
        runtimes, (words, _) = context.services.runtimes, command()
        is_module = settings.type == "wasm" or words[0].endswith(".wasm")
        adapter = await (runtimes.wasm() if is_module else runtimes.chosen())
        return plan_command(adapter, f"{shlex.join(words)}\n{msgspec.json.encode(arguments).decode()}", context)

    async def execute(arguments: dict[str, Any], plan: CommandPlan, context: Context) -> ToolResult:
        words, variables = command()
        readable = needed_by(words) if plan.adapter.sandbox else []
        options = Options(stdin=msgspec.json.encode(arguments), readable=readable)
        return await run_command(
            plan, context, words, options, env=variables | settings.env, timeout_secs=settings.timeout_secs
        )

    return Tool(
        name=name,
        description=settings.description or name,
        effect=Effect.RUNS_COMMAND,
        arguments={"type": "object", "properties": {}} | settings.parameters,
        prepare=prepare,
        execute=execute,
        timeout_secs=None,
    )
