"""Running JavaScript in a page, or in the extension's sandbox."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from tabwright.bridge.protocol.pages import RunInPage, RunInSandbox
from tabwright.tools.context import Context
from tabwright.tools.definition import Card, Touches, Users, its_tab, tool
from tabwright.tools.pages import PagePlan, plan_reading
from tabwright.tools.plan import Effect, Plan


class ExecuteScript(Struct):
    code: Annotated[str, Meta(max_length=5_000_000)]
    target: Literal["page", "sandbox"]
    tab_id: int | None = None


async def _plan(arguments: ExecuteScript, context: Context) -> Plan:
    if arguments.target == "sandbox":
        return Plan(effect=Effect.NONE)
    plan = (await plan_reading(context, arguments.tab_id, for_secrets=True)).acting(sends=True)
    # A script can read or submit any password on its page.
    with_secret = [plan.tab.url] if plan.holds_secret else []
    return replace(plan, submits_secret_to=with_secret, detail=context.services.secrets.redact(arguments.code))


@tool(
    Effect.ACTS,
    _plan,
    users=Users.USUAL | Users.PAGE_OPERATOR,
    touches=lambda arguments: its_tab(arguments) if arguments.target == "page" else Touches(),
    is_step=True,
    card=Card("code", ["code"]),
)
async def execute_script(arguments: ExecuteScript, plan: Plan, context: Context) -> dict[str, Any]:
    """Run the body of an async JavaScript function, and get what it returns. The sandbox has no DOM or network."""
    browser = context.services.browser
    if not isinstance(plan, PagePlan):
        return {"result": await browser.request(RunInSandbox(arguments.code)), "target": "sandbox", "tab_id": None}
    result = await browser.request(RunInPage(plan.checked, arguments.code))
    return {"result": result, "target": "page", "tab_id": plan.tab.id}
