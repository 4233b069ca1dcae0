"""What the routine tools need of `routines`, which lies above them. `app.py` supplies it."""

from typing import TYPE_CHECKING, Annotated, Any, Protocol

from msgspec import Meta, Struct

from tabwright.tools.plan import Plan
from tabwright.tools.result import ToolResult

if TYPE_CHECKING:
    from tabwright.tools.context import Context


class RunRoutine(Struct):
    name: str
    inputs: dict[str, Any] = {}
    rows: Annotated[str, Meta(description="A workspace table: one run for each row")] = ""


class ProposeRoutine(Struct):
    name: str
    schedule: Annotated[str, Meta(description="Cron, local time")] = ""
    inputs: Annotated[dict[str, Any], Meta(description="For scheduled runs")] = {}
    watch: Annotated[str, Meta(description="A value's selector: the routine only watches that")] = ""
    below: float | None = None
    above: float | None = None


class RoutineAccess(Protocol):
    """Each action is given the plan that was made for it."""

    def plan_run(self, arguments: RunRoutine, context: "Context") -> Plan: ...

    async def run(self, plan: Any, context: "Context") -> ToolResult: ...

    async def plan_keeping(self, arguments: ProposeRoutine, context: "Context") -> Plan: ...

    def keep(self, plan: Any, context: "Context") -> dict[str, Any]: ...
