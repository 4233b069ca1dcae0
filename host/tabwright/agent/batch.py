"""Runs the tool calls of one step: together where they are independent, and each to exactly one result."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from tabwright.agent.toolbox import declared_tools
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.store.messages import ToolCall
from tabwright.tools.context import Caller
from tabwright.tools.definition import Touches
from tabwright.tools.result import ToolResult
from tabwright.tools.schema import parse_arguments, read_arguments

MAX_CALLS = 64
MAX_PARALLEL = 8


@dataclass
class _Job:
    call: ToolCall
    touches: Touches
    is_step: bool
    tab_id: int | None = None  # once it has started, if that is known
    has_started: bool = False
    has_finished: bool = False


async def run_batch(
    calls: Sequence[ToolCall],
    caller: Caller,
    run: Callable[[ToolCall], Awaitable[ToolResult]],
    finish: Callable[[ToolCall, ToolResult], None],
) -> None:
    room = asyncio.Semaphore(MAX_PARALLEL)
    jobs = [_job(call, caller) for call in calls[:MAX_CALLS]]
    failed_steps: list[_Job] = []

    async def run_after(earlier: list[asyncio.Task[None]], job: _Job) -> None:
        if earlier:
            await asyncio.wait(earlier)
        async with room:
            job.tab_id = _tab_of(job.touches, caller)
            if cause := next((failed for failed in failed_steps if _builds_on(job, failed)), None):
                result = _skipped(cause)
            else:
                job.has_started = True
                result = await run(job.call)
        if result.error and job.is_step:
            failed_steps.append(job)
        job.has_finished = True
        finish(job.call, result)

    for call in calls[MAX_CALLS:]:
        too_many = TabwrightError("too_large", phrase("step_too_many_calls", count=MAX_CALLS))
        finish(call, ToolResult.failure(too_many))
    try:
        async with asyncio.TaskGroup() as group:
            begun: list[tuple[_Job, asyncio.Task[None]]] = []
            for job in jobs:
                earlier = [task for before, task in begun if _waits_for(job, before)]
                begun.append((job, group.create_task(run_after(earlier, job))))
    finally:
        for job in jobs:
            if not job.has_finished:
                finish(job.call, _stopped(job, caller))


def _job(call: ToolCall, caller: Caller) -> _Job:
    """A call that can't be read may have been meant for any tab."""
    tool = declared_tools().get(call.name)
    if tool is None:
        is_plugin = call.name in caller.tool_names
        return _Job(call, Touches(workspace=True) if is_plugin else Touches(tab="all"), is_step=not is_plugin)
    try:
        touches = tool.touches(read_arguments(tool, parse_arguments(call.arguments)))
    except TabwrightError:
        touches = Touches(tab="all") if tool.is_step else Touches()
    return _Job(call, touches, tool.is_step and touches.tab is not None)


def _waits_for(job: _Job, earlier: _Job) -> bool:
    # Any step in a tab may download a file.
    follows_steps = job.touches.workspace or job.touches.web
    return (follows_steps and earlier.is_step) or _overlap(job.touches, earlier.touches)


def _overlap(one: Touches, other: Touches) -> bool:
    if (one.workspace and other.workspace) or (one.user and other.user):
        return True
    if one.tab is None or other.tab is None:
        return False
    # The default tab may be any, since the calls before may change it.
    return one.tab == other.tab or bool({one.tab, other.tab} & {"default", "all"})


def _tab_of(touches: Touches, caller: Caller) -> int | None:
    if isinstance(touches.tab, int):
        return touches.tab
    return caller.default_tab if touches.tab == "default" else None


def _builds_on(job: _Job, failed: _Job) -> bool:
    if not job.is_step or job.touches.tab == "new":
        return False
    if job.touches.tab == "all":  # a script may work in any tab, also in the one that was to be opened
        return True
    if failed.touches.sets_default_tab and job.touches.tab == "default":
        return True
    if failed.touches.tab == "new":
        return False
    return job.tab_id == failed.tab_id or None in (job.tab_id, failed.tab_id)


def _skipped(cause: _Job) -> ToolResult:
    return ToolResult.failure(TabwrightError("skipped", phrase("call_skipped", tool=cause.call.name[:80])))


def _stopped(job: _Job, caller: Caller) -> ToolResult:
    tool = declared_tools().get(job.call.name)
    if tool and tool.when_stopped:
        return ToolResult(tool.when_stopped)
    cause = phrase("call_stopped_in_doubt") if job.has_started else phrase("call_stopped_unbegun")
    if progress := caller.progress.pop(job.call.id, None):
        cause = phrase("script_stopped", progress=progress())
    return ToolResult.failure(TabwrightError("aborted", cause))
