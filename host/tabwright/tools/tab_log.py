"""A tab's console messages and requests."""

from typing import Any, Literal

from msgspec import Struct

from tabwright.bridge.protocol.pages import ReadLog
from tabwright.tools.context import Context
from tabwright.tools.definition import Card, Users, its_tab, tool
from tabwright.tools.pages import PagePlan, plan_reading
from tabwright.tools.patterns import Pattern, matches_of
from tabwright.tools.plan import Effect

MAX_ENTRIES = 100


class LogArguments(Struct):
    kind: Literal["console", "network"]
    pattern: Pattern | None = None
    tab_id: int | None = None


async def _plan(arguments: LogArguments, context: Context) -> PagePlan:
    return await plan_reading(context, arguments.tab_id)


@tool(
    Effect.READS,
    _plan,
    users=Users.USUAL | Users.PAGE_OPERATOR,
    touches=its_tab,
    replayed=False,
    card=Card("tab", ["pattern", "kind"]),
)
async def get_tab_log(arguments: LogArguments, plan: PagePlan, context: Context) -> dict[str, Any]:
    """List a tab's console messages or requests since you began to work it."""
    log = await context.services.browser.request(ReadLog(plan.checked, arguments.kind))
    entries = log.entries
    if arguments.pattern:
        matches = await matches_of("pattern", arguments.pattern, [" ".join(map(str, one.values())) for one in entries])
        entries = [one for one, is_match in zip(entries, matches, strict=True) if is_match]
    result = {"tab_id": plan.tab.id, "entries": entries[-MAX_ENTRIES:], "truncated": False}
    warnings = []
    if len(entries) > MAX_ENTRIES:
        warnings.append(f"These are the latest {MAX_ENTRIES} of {len(entries)}. A pattern narrows them.")
    if log.dropped:
        warnings.append(f"{log.dropped} older entries are no longer kept.")
    if warnings:
        result |= {"truncated": True, "warning": " ".join(warnings)}
    return result
