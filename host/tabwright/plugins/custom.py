"""The tools of `[tools.custom]`."""

import shlex
from pathlib import Path
from typing import Any

import msgspec

from tabwright.errors import TabwrightError
from tabwright.runtime.adapter import Options
from tabwright.runtime.programs import needed_by
from tabwright.store.runtime_settings import CustomTool
from tabwright.tools.access import Access, Effect
from tabwright.tools.commands import CommandResult, command_access, run_command
from tabwright.tools.context import Context
from tabwright.tools.definition import Tool


def custom_tool(name: str, settings: CustomTool) -> Tool:
    program = settings.module if settings.type == "wasm" else settings.command
    words = [
        str(Path(word).expanduser()) if word.startswith("~/") else word for word in (program or "", *settings.args)
    ]

    async def access(arguments: dict[str, Any], context: Context) -> Access:
        if not program:
            key = "module" if settings.type == "wasm" else "command"
            raise TabwrightError("invalid_config", f"tools.custom.{name} in config.toml needs the key {key}.")
        runtimes = context.services.runtimes
        adapter = await (runtimes.wasm() if settings.type == "wasm" or program.endswith(".wasm") else runtimes.chosen())
        return command_access(adapter, f"{shlex.join(words)}\n{msgspec.json.encode(arguments).decode()}", context)

    async def run(arguments: dict[str, Any], context: Context) -> CommandResult:
        readable = needed_by(words) if context.prepared.sandbox else []
        options = Options(stdin=msgspec.json.encode(arguments), readable=readable)
        return await run_command(context, words, options, env=settings.env, timeout_secs=settings.timeout_secs)

    return Tool(
        name=name,
        description=settings.description or name,
        effect=Effect.RUNS_COMMAND,
        handler=run,
        arguments={"type": "object", "properties": {}} | settings.parameters,
        access=access,
        timeout_secs=None,
    )
