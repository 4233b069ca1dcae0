"""The one way in which a call runs: read its arguments, prepare a plan, have the guard judge that, and execute it."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

import msgspec

from tabwright.errors import TabwrightError, as_known
from tabwright.phrases import phrase
from tabwright.tools import limits
from tabwright.tools.context import Context
from tabwright.tools.definition import Tool
from tabwright.tools.plan import Effect, Plan
from tabwright.tools.result import ToolResult
from tabwright.tools.schema import CHATTER, read_arguments, unknown_arguments

# Whoever sets it learns what had begun to run, even if a cancellation leaves no result.
plans_begun: ContextVar[list[Plan] | None] = ContextVar("plans_begun", default=None)


async def run_call(
    tool: Tool, given: Any, context: Context, require_enabled: Callable[[], None] = lambda: None
) -> ToolResult:
    """Gives a result whatever goes wrong. Only a cancellation passes through."""
    services = context.services
    plan, has_run = None, False
    try:
        arguments = read_arguments(tool, given)
        async with context.time_limit(tool.timeout_secs, is_command=tool.effect is Effect.RUNS_COMMAND):
            context.services = limits.while_preparing(services)
            plan = await tool.prepare(arguments, context)
            await _admit(replace(_with_detail(plan, arguments, context), arguments=given), context)
            require_enabled()  # it may have been switched off while the user was asked
            if plan.reads_workspace or plan.writes_workspace:
                with context.off_the_clock():  # an earlier command's files may still be on their way
                    await services.workspace.await_syncs()
            if context.caller.before_execute:
                with context.off_the_clock():
                    await context.caller.before_execute(tool.name, msgspec.to_builtins(arguments), plan)
            if (begun := plans_begun.get()) is not None:
                begun.append(plan)
            context.services, has_run = limits.while_executing(services, plan), True
            result = await tool.execute(arguments, plan, context)
        result = _completed(result, plan)
        result.outcome.consequential = context.guard.consequential_presses()
        context.guard.saw_result(result.value)
        return _warning_of(unknown_arguments(tool, given), result)
    except Exception as error:
        failure = replace(ToolResult.failure(as_known(error), plan), has_run=has_run)
        failure.outcome.consequential = context.guard.consequential_presses() if has_run else []
        return failure


async def _admit(plan: Plan, context: Context) -> None:
    if plan.effect is Effect.ACTS and not plan.routine and not any(page.use == "acts" for page in plan.pages):
        raise limits.unplanned(phrase("page_acted_on"))
    if context.caller.read_only and plan.effect not in (Effect.NONE, Effect.READS):
        raise TabwrightError("denied", phrase("caller_reads_only", tool=context.tool_name))
    with context.off_the_clock():
        await context.guard.admit(context.tool_name, plan)


def _with_detail(plan: Plan, arguments: Any, context: Context) -> Plan:
    if plan.detail or plan.effect is Effect.NONE:
        return plan
    addresses = "\n".join(load.url for load in plan.loads)
    return replace(plan, detail=addresses or context.services.secrets.redact(msgspec.json.encode(arguments).decode()))


def _completed(returned: Any, plan: Plan) -> ToolResult:
    result = returned if isinstance(returned, ToolResult) else ToolResult(returned)
    tab_id = plan.tab.id if plan.tab and result.tab_id is None else result.tab_id
    return replace(result, value=msgspec.to_builtins(result.value), tab_id=tab_id, plan=plan, has_run=True)


def _warning_of(unknown: list[str], result: ToolResult) -> ToolResult:
    names = ", ".join(f"`{name[:80]}`" for name in unknown if name not in CHATTER)
    if not names or result.error:
        return result
    warning = f"Unknown, and so ignored: {names}."
    if isinstance(result.value, list):
        return replace(result, value=[*result.value, {"warning": warning}])
    return replace(result, value=result.value | {"warning": f"{result.value.get('warning', '')} {warning}".strip()})
