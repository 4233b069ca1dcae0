"""Running JavaScript in a page, or in the extension's sandbox."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from tabwright.bridge.protocol.pages import HoldsSecret, RunInPage, RunInSandbox
from tabwright.errors import TabwrightError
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
    tab = await context.tab(arguments.tab_id)
    access = Access(effect=Effect.ACTS, tab=tab, sends=True, submits_secret=True, detail=arguments.code)
    # A script can read or submit a password, so one is assumed unless the page says that it holds none.
    with suppress(TabwrightError):
        access.submits_secret = await context.parts.browser.request(HoldsSecret(checked(tab, context)))
    return access


@tool(Effect.ACTS, access=_access)
async def execute_script(arguments: ExecuteScript, context: Context) -> dict[str, Any]:
    """Run the body of an async JavaScript function, and get what it returns. The sandbox has no DOM or network."""
    browser = context.parts.browser
    if arguments.target == "sandbox":
        return {"result": await browser.request(RunInSandbox(arguments.code)), "target": "sandbox", "tab_id": None}
    tab = await context.tab(arguments.tab_id)
    result = await browser.request(RunInPage(checked(tab, context), arguments.code))
    return {"result": result, "target": "page", "tab_id": tab.id}
