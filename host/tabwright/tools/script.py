"""Running JavaScript in a page, or in the extension's sandbox."""

import asyncio
import re
from dataclasses import replace
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from tabwright.bridge.protocol.pages import BeginAction, RunInPage, RunInSandbox
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.tools.context import Context
from tabwright.tools.definition import Card, Touches, Users, its_tab, tool
from tabwright.tools.downloads import Saved, save_downloads
from tabwright.tools.pages import PagePlan, plan_reading
from tabwright.tools.plan import Effect, Plan
from tabwright.tools.result import ToolResult
from tabwright.tools.saving import SaveTo, save, saves, saving
from tabwright.tools.traits import Traits

MAY_DOWNLOAD = re.compile(r"click|submit|download|export|save|location|open", re.IGNORECASE)


class ExecuteScript(Struct):
    code: Annotated[str, Meta(max_length=5_000_000)]
    target: Literal["page", "sandbox"]
    tab_id: int | None = None
    save_to: SaveTo | None = None


async def _plan(arguments: ExecuteScript, context: Context) -> Plan:
    if arguments.target == "sandbox":
        return saving(Plan(effect=Effect.NONE), arguments.save_to)
    plan = (await plan_reading(context, arguments.tab_id, for_secrets=True)).acting(sends=True)
    # A script can read or submit any password on its page.
    with_secret = [plan.tab.url] if plan.holds_secret else []
    code = context.services.secrets.redact(arguments.code)
    plan = replace(plan, submits_secret_to=with_secret, runs_page_script=True, detail=code)
    return saving(plan, arguments.save_to)


def _touches(arguments: ExecuteScript) -> Touches:
    return replace(its_tab(arguments) if arguments.target == "page" else Touches(), workspace=saves(arguments))


@tool(
    Effect.ACTS,
    _plan,
    users=Users.USUAL | Users.PAGE_OPERATOR,
    touches=_touches,
    is_step=True,
    card=Card("code", ["code"], file="download"),
    traits=Traits(
        presses=lambda arguments: arguments.get("target") == "page", shows_outcome=True, reading="result", code="code"
    ),
    summary="An async JavaScript function's body",
)
async def execute_script(arguments: ExecuteScript, plan: Plan, context: Context) -> ToolResult:
    """Run the body of an async JavaScript function, and get what it returns. The sandbox has no DOM or network."""
    browser, saved = context.services.browser, Saved()
    value: dict[str, Any] = {"target": arguments.target, "tab_id": None}
    if isinstance(plan, PagePlan):
        if context.caller.is_recorded:
            await browser.request(BeginAction(plan.checked))
        result = await browser.request(RunInPage(plan.checked, arguments.code))
        value["tab_id"] = plan.tab.id
        if MAY_DOWNLOAD.search(arguments.code):  # any other script's download comes with a later result
            saved = await save_downloads(plan.tab.id, context)
    else:
        result = await browser.request(RunInSandbox(arguments.code))
    given = {"result": result}
    if arguments.save_to:
        given = await save(arguments.save_to, await asyncio.to_thread(_as_file, result, arguments.save_to), context)
    return ToolResult(given | value | saved.fields(), outcome=saved.outcome())


def _as_file(result: Any, path: str) -> bytes:
    ending = path.lower().rpartition(".")[2]
    if result is None:
        raise TabwrightError("script_error", phrase("script_returned_nothing"))
    if isinstance(result, str) and ending != "xlsx":
        return result.encode()
    if ending not in ("csv", "tsv", "xlsx"):
        return msgspec.json.encode(result)
    from tabwright.documents.tables import as_cell, records_as_rows
    from tabwright.documents.writing import table_file

    if not (table := records_as_rows(result)):
        raise TabwrightError("script_error", phrase("script_returned_no_table", ending=ending))
    header, *rows = table
    missing = [""] * (max(map(len, table)) - len(header))
    return table_file(path, [*map(as_cell, header), *missing], rows)
