"""`run_tools`: a script in the sandbox that calls tools."""

import asyncio
import re
import uuid
from functools import cache
from typing import Annotated, Any

from msgspec import Meta, Struct

from tabwright.bridge.protocol.pages import NextCall, RunWithTools, ScriptCall, ScriptEnd
from tabwright.discovery import members
from tabwright.errors import TabwrightError
from tabwright.phrases import joined, phrase
from tabwright.tools.context import Context
from tabwright.tools.definition import Card, Tool, Touches, Users, tool
from tabwright.tools.guard import Script
from tabwright.tools.nesting import InnerCalls
from tabwright.tools.plan import Effect, Plan
from tabwright.tools.rehearsal import Rehearsal
from tabwright.tools.result import ToolResult
from tabwright.tools.traits import Traits

MAX_CALLS = 20_000
MAX_REPEATS = 200  # of one call with one result
OWN_SECS = 30  # between two calls
NAMED_CASES = 3


class RunTools(Struct):
    code: Annotated[str, Meta(min_length=1, max_length=1_000_000)]


@cache
def _acting() -> re.Pattern[str]:
    """Finds a call of any page action that changes its page."""
    tools = (member for member in members("tabwright.tools") if isinstance(member, Tool))
    acting = (tool for tool in tools if tool.is_step and tool.effect is Effect.ACTS)
    names = [tool.name for tool in acting if not (tool.traits.code or tool.traits.runs_routine)]
    return re.compile(rf"\.({'|'.join(names)})\b")


async def _plan(arguments: RunTools, context: Context) -> Plan:
    return Plan(effect=Effect.NONE, rehearses=True)


@tool(
    Effect.NONE,
    _plan,
    users=Users.USUAL | Users.PAGE_OPERATOR,
    touches=lambda arguments: Touches(tab="all", workspace=True, user=True),
    is_step=True,
    changes="destroys",
    card=Card("code", ["code"]),
    advice="Never retype bulk data: move it with read_table, save_to, downloads and shell. To repeat "
    "steps for rows or pages, look at one, then loop in run_tools, without annotations, which end with their "
    "page. Check each result, as a site may refuse a row.",
    timeout_secs=None,
    traits=Traits(calls_tools="script", reading="result", code="code"),
    is_common=True,
)
async def run_tools(arguments: RunTools, plan: Plan, context: Context) -> ToolResult:
    """Run the body of an async JavaScript function in which `await tools.NAME({…})` calls any of your tools. Their
    results are whole, and an error throws. Only what it returns comes back."""
    code = arguments.code
    rehearsal = Rehearsal(code, context)
    script = Script(context.services.secrets.redact(code), bool(_acting().search(code)), rehearsal.first_commit)
    inner = InnerCalls(context, script)
    script_id = uuid.uuid4().hex
    running = asyncio.create_task(
        context.services.browser.request(RunWithTools(script_id, code, list(context.caller.tool_names)))
    )
    context.caller.progress[context.call_id] = inner.progress  # it stays after Stop, for whoever reports that
    try:
        await _serve(script_id, running, inner, rehearsal, context)
        outcome = _finished(await running, inner)
    except TabwrightError as error:
        uncaught = inner.last_error if inner.last_error and inner.last_error.message in error.message else error
        failure = TabwrightError(uncaught.code, joined(error.phrase, inner.progress()))
        outcome = ToolResult(failure.as_result() | {"calls": inner.count}, error=failure)
    finally:
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)
    context.caller.progress.pop(context.call_id, None)
    return outcome


async def _serve(
    script_id: str, running: asyncio.Task[Any], inner: InnerCalls, rehearsal: Rehearsal, context: Context
) -> None:
    """Makes the script's calls, one at a time, until it ends."""
    reply = NextCall(script_id, None, is_error=False)
    last, repeats = None, 0
    while call := await _next_call(reply, running, context):
        if inner.count >= MAX_CALLS:
            raise TabwrightError("too_large", phrase("script_too_many_calls", count=MAX_CALLS))
        result = await inner.call(call.name, call.arguments)
        rehearsal.note(result)
        repeats = repeats + 1 if (call, result.value) == last else 1
        if repeats >= MAX_REPEATS:
            raise TabwrightError("script_error", phrase("script_repeats", count=MAX_REPEATS))
        last = call, result.value
        reply = NextCall(script_id, result.value, result.error is not None)


async def _next_call(reply: NextCall, running: asyncio.Task[Any], context: Context) -> ScriptCall | None:
    seconds = context.timeout(OWN_SECS)
    asking = asyncio.create_task(context.services.browser.request(reply))
    try:
        done, _ = await asyncio.wait([asking, running], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    finally:
        asking.cancel()
    if not done:
        raise TabwrightError("timeout", phrase("script_silent", seconds=seconds))
    return asking.result() if asking in done else None


def _finished(ended: ScriptEnd, inner: InnerCalls) -> ToolResult:
    warnings = []
    for cases, what in ((inner.failures, "failed, and the script went on"), (inner.troubles, "gave a warning")):
        if cases:
            warnings.append(f"{len(cases)} of its calls {what}: {'; '.join(cases[:NAMED_CASES])}")
    if ended.left_calls:
        warnings.append(
            "It returned without awaiting its calls. They were made, but an error in that part is not seen."
        )
    value = {"result": ended.result, "calls": inner.count}
    return ToolResult(value | {"warning": " ".join(warnings)} if warnings else value)
