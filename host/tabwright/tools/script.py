"""Running JavaScript in a page, or in the extension's sandbox."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from tabwright.bridge.protocol.pages import RunInPage, RunInSandbox
from tabwright.tools.access import Access, Effect
from tabwright.tools.context import Context
from tabwright.tools.definition import tool
from tabwright.tools.tabs import checked


class ExecuteScript(Struct):
    code: Annotated[str, Meta(max_length=5_000_000)]
    target: Literal["page", "sandbox"]
    tab_id: int | None = None


async def _access(arguments: ExecuteScript, context: Context) -> Access:
    if arguments.target == "sandbox":
        return Access(effect=Effect.NONE)
    # A script can read or submit any password on its page.
    page = await context.survey(arguments.tab_id, for_secrets=True)
    return Access(effect=Effect.ACTS, tab=page.tab, sends=True, submits_secret=page.holds_secret, detail=arguments.code)


@tool(Effect.ACTS, access=_access)
async def execute_script(arguments: ExecuteScript, context: Context) -> dict[str, Any]:
    """Run the body of an async JavaScript function, and get what it returns. The sandbox has no DOM or network."""
    browser = context.services.browser
    if arguments.target == "sandbox":
        return {"result": await browser.request(RunInSandbox(arguments.code)), "target": "sandbox", "tab_id": None}
    tab = await context.tab(arguments.tab_id)
    result = await browser.request(RunInPage(checked(tab, context), arguments.code))
    return {"result": result, "target": "page", "tab_id": tab.id}
