"""Running a routine, and proposing one."""

from typing import Any

from tabwright.tools.context import Context
from tabwright.tools.definition import Card, Touches, Users, tool
from tabwright.tools.plan import Effect, Plan
from tabwright.tools.result import ToolResult
from tabwright.tools.routine_access import ProposeRoutine, RunRoutine
from tabwright.tools.traits import Traits


def _everything(arguments: Any) -> Touches:
    return Touches(tab="all", workspace=True, user=True)


async def _plan_run(arguments: RunRoutine, context: Context) -> Plan:
    return context.services.routines.plan_run(arguments, context)


@tool(
    Effect.ACTS,
    _plan_run,
    touches=_everything,
    is_step=True,
    replayed=False,
    card=Card("routine", ["name"], typed="inputs", file="download", has_steps=True),
    timeout_secs=None,
    traits=Traits(runs_routine=True),
    may_only_read=True,
)
async def run_routine(arguments: RunRoutine, plan: Plan, context: Context) -> ToolResult:
    """Run one of the user's saved routines. If its outcome is unknown, don't repeat the job."""
    return await context.services.routines.run(plan, context)


async def _plan_keeping(arguments: ProposeRoutine, context: Context) -> Plan:
    return await context.services.routines.plan_keeping(arguments, context)


@tool(
    Effect.NONE,
    _plan_keeping,
    users=Users.MAIN_AGENT | Users.GENERAL,
    touches=_everything,
    is_step=True,
    replayed=False,
    changes="adds",
    card=Card("routine", ["name"], typed="inputs"),
)
async def propose_routine(arguments: ProposeRoutine, plan: Plan, context: Context) -> dict[str, Any]:
    """When asked, offer to keep this chat's finished job as a routine, or to schedule a saved one."""
    return context.services.routines.keep(plan, context)
