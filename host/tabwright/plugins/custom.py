"""The tools of `[tools.custom]`."""

import shlex
from pathlib import Path
from typing import Any

import msgspec

from tabwright.errors import TabwrightError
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
    words = [
        str(Path(word).expanduser()) if word.startswith("~/") else word for word in (program or "", *settings.args)
    ]

    async def prepare(arguments: dict[str, Any], context: Context) -> CommandPlan:
        if not program:
            key = "module" if settings.type == "wasm" else "command"
            raise TabwrightError("invalid_config", f"tools.custom.{name} in config.toml needs the key {key}.")
        runtimes = context.services.runtimes
        adapter = await (runtimes.wasm() if settings.type == "wasm" or program.endswith(".wasm") else runtimes.chosen())
        return plan_command(adapter, f"{shlex.join(words)}\n{msgspec.json.encode(arguments).decode()}", context)

    async def execute(arguments: dict[str, Any], plan: CommandPlan, context: Context) -> ToolResult:
        readable = needed_by(words) if plan.adapter.sandbox else []
        options = Options(stdin=msgspec.json.encode(arguments), readable=readable)
        return await run_command(plan, context, words, options, env=settings.env, timeout_secs=settings.timeout_secs)

    return Tool(
        name=name,
        description=settings.description or name,
        effect=Effect.RUNS_COMMAND,
        arguments={"type": "object", "properties": {}} | settings.parameters,
        prepare=prepare,
        execute=execute,
        timeout_secs=None,
    )
