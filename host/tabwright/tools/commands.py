"""The `shell` tool, and the one way in which any tool runs a command."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Annotated

from msgspec import Meta, Struct

from tabwright.errors import TabwrightError
from tabwright.events import Status, ToolOutput
from tabwright.phrases import phrase
from tabwright.runtime.adapter import WORKSPACE, Options, RuntimeAdapter
from tabwright.runtime.wasm import WasmRuntime
from tabwright.store.paths import to_system
from tabwright.tools.context import Context
from tabwright.tools.cutting import BothEnds
from tabwright.tools.definition import Card, the_workspace, tool
from tabwright.tools.plan import Effect, Isolation, Plan
from tabwright.tools.result import ToolResult
from tabwright.tools.traits import Traits

LIVE_INTERVAL_SECS = 0.05
MAX_WARNINGS = 5


class Shell(Struct):
    command: Annotated[str, Meta(min_length=1, max_length=120_000)]
    working_dir: str | None = None
    timeout_secs: Annotated[float, Meta(gt=0, le=86_400)] | None = None


class CommandResult(Struct, omit_defaults=True):
    stdout: str
    stderr: str
    exit_code: int
    duration: float
    backend: str
    truncated: bool
    timed_out: bool
    sandbox: str | None = None
    warning: str | None = None


@dataclass(frozen=True, kw_only=True)
class CommandPlan(Plan):
    adapter: RuntimeAdapter


def plan_command(adapter: RuntimeAdapter, detail: str, context: Context) -> CommandPlan:
    isolation = Isolation(adapter.is_isolated, adapter.is_confined, adapter.why_unsandboxed)
    detail = context.services.secrets.redact(detail)
    return CommandPlan(effect=Effect.RUNS_COMMAND, detail=detail, isolation=isolation, adapter=adapter)


async def run_command(
    plan: CommandPlan,
    context: Context,
    words: Sequence[str],
    options: Options,
    *,
    env: Mapping[str, str] | None = None,
    working_dir: str | None = None,
    timeout_secs: float | None = None,
) -> ToolResult:
    adapter = plan.adapter
    default = adapter.timeout_secs if isinstance(adapter, WasmRuntime) else adapter.settings.default_timeout_secs
    wanted_secs = timeout_secs or context.timeout(default)
    seconds = context.services.config.settings.runtime.capped(wanted_secs)
    live = _LiveOutput(context)
    async with context.services.workspace.on_disk() as disk:
        options = replace(options, tool=context.tool_name, workspace=disk.folder, on_output=live.add)
        options = replace(options, on_status=lambda said, fraction: context.caller.emit(Status.of(said, fraction)))
        folder = _inside(disk.folder, working_dir)
        try:
            output = await adapter.execute(words[0], words[1:], env or {}, folder, seconds, options)
        finally:
            live.close()
    warnings = disk.warnings[:MAX_WARNINGS]
    if output.timed_out and seconds < wanted_secs:
        warnings.insert(0, phrase("command_time_capped", seconds=seconds))
    result = CommandResult(
        stdout=context.services.secrets.redact(output.stdout),
        stderr=context.services.secrets.redact(output.stderr),
        exit_code=output.exit_code,
        duration=output.duration,
        backend=adapter.name,
        truncated=output.truncated,
        timed_out=output.timed_out,
        sandbox=adapter.sandbox,
        warning=" ".join(warning.for_model() for warning in warnings) or None,
    )
    return ToolResult(result, warnings=warnings, cut=BothEnds())


async def _plan(arguments: Shell, context: Context) -> CommandPlan:
    where = f"\n(in {arguments.working_dir})" if arguments.working_dir else ""
    return plan_command(await context.services.runtimes.chosen(), arguments.command + where, context)


async def _describe(context: Context) -> str:
    try:
        adapter = await context.services.runtimes.chosen()
    except TabwrightError as error:
        return f"{shell.description} It is unavailable now: {error.message}"
    description = f"{shell.description} {adapter.describe('shell').for_model()}"
    if most := adapter.settings.max_timeout_secs:
        description += f" No command runs for more than {most:g} s."
    return description


@tool(
    Effect.RUNS_COMMAND,
    _plan,
    touches=the_workspace,
    card=Card("terminal", ["command"]),
    describe=_describe,
    timeout_secs=None,
    traits=Traits(code="command"),
)
async def shell(arguments: Shell, plan: CommandPlan, context: Context) -> ToolResult:
    """Run a shell command on the opfs tools' files."""
    words = plan.adapter.shell_words(arguments.command)
    return await run_command(
        plan, context, words, Options(), working_dir=arguments.working_dir, timeout_secs=arguments.timeout_secs
    )


class _LiveOutput:
    """Gathers output into a few events a second."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._pieces: list[str] = []
        self._is_open = True

    def add(self, text: str) -> None:
        if not self._pieces:
            asyncio.get_running_loop().call_later(LIVE_INTERVAL_SECS, self._flush)
        self._pieces.append(text)

    def close(self) -> None:
        self._is_open = False

    def _flush(self) -> None:
        text, self._pieces = "".join(self._pieces), []
        if self._is_open:
            self._context.caller.emit(ToolOutput(self._context.call_id, self._context.services.secrets.redact(text)))


def _inside(workspace: Path, wanted: str | None) -> Path:
    if not wanted:
        return workspace
    spelt = PurePosixPath(to_system(wanted).replace("\0", ""))
    inner = spelt.relative_to(WORKSPACE) if spelt.is_relative_to(WORKSPACE) else str(spelt).lstrip("/")
    if Path(spelt).is_relative_to(workspace):  # as `pwd` gives it where there is no sandbox
        inner = str(Path(spelt).relative_to(workspace))
    if not (folder := (workspace / inner).resolve()).is_relative_to(workspace.resolve()):
        raise TabwrightError("invalid_arguments", phrase("working_dir_outside"))
    if not folder.is_dir():
        raise TabwrightError("not_found", phrase("working_dir_missing", folder=str(wanted)))
    return workspace / folder.relative_to(workspace.resolve())
