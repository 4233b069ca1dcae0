"""What the routine tools reach of this package."""

from typing import Any

from tabwright.agent.conversations import Conversations
from tabwright.routines import called, proposed_watch, proposing
from tabwright.tools.context import Context
from tabwright.tools.plan import Plan
from tabwright.tools.result import ToolResult
from tabwright.tools.routine_access import ProposeRoutine, RunRoutine
from tabwright.tools.services import Services


class RoutinesForTools:
    """It is one of the services, and conversations are made from those. So it is given both afterwards."""

    services: Services
    conversations: Conversations

    def plan_run(self, arguments: RunRoutine, context: Context) -> Plan:
        return called.plan_run(arguments, context, self.conversations)

    async def run(self, plan: called.RunPlan, context: Context) -> ToolResult:
        return await called.CalledRun(plan, context, self.services, self.conversations).run()

    async def plan_keeping(self, arguments: ProposeRoutine, context: Context) -> Plan:
        if arguments.watch:
            return await proposed_watch.plan_watch(arguments, context)
        return proposing.plan_keeping(arguments, context, self.conversations)

    def keep(self, plan: proposing.KeepingPlan | proposed_watch.WatchPlan, context: Context) -> dict[str, Any]:
        if isinstance(plan, proposed_watch.WatchPlan):
            return proposed_watch.keep(plan, context, self.conversations)
        return proposing.keep(plan, context, self.conversations)
