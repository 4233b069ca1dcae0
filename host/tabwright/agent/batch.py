"""Runs the tool calls of one step: together where they are independent, and each to exactly one result."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from tabwright.agent.toolbox import Outcome, built_in_tools
from tabwright.errors import TabwrightError
from tabwright.store.messages import ToolCall
from tabwright.tools.schema import parameters, parse_arguments

MAX_CALLS = 64
MAX_PARALLEL = 8
ANY_TAB = "tab"
UNKNOWN_OUTCOME = "so whether it took effect is unknown. Check before you repeat it."


async def run_batch(
    calls: Sequence[ToolCall],
    run: Callable[[ToolCall], Awaitable[Outcome]],
    finish: Callable[[ToolCall, Outcome], None],
) -> None:
    room = asyncio.Semaphore(MAX_PARALLEL)
    unfinished = {call.id: call for call in calls}
    started: set[str] = set()

    async def one(call: ToolCall, earlier: list[asyncio.Task[None]]) -> None:
        if earlier:
            await asyncio.wait(earlier)
        async with room:
            started.add(call.id)
            outcome = await run(call)
        finish(unfinished.pop(call.id), outcome)

    for call in calls[MAX_CALLS:]:
        too_many = TabwrightError("too_large", f"Not run: one step may make at most {MAX_CALLS} calls.")
        finish(unfinished.pop(call.id), Outcome(too_many.as_result()))
    try:
        async with asyncio.TaskGroup() as group:
            begun: list[tuple[set[str], asyncio.Task[None]]] = []
            for call in calls[:MAX_CALLS]:
                lanes = _lanes(call)
                earlier = [task for other, task in begun if _overlap(lanes, other)]
                begun.append((lanes, group.create_task(one(call, earlier))))
    finally:
        for call in unfinished.values():
            finish(call, Outcome(_stopped(call, call.id in started)))


def _lanes(call: ToolCall) -> set[str]:
    """What a call shares with others. Calls that share something run in the order that the model gave."""
    tool, arguments = built_in_tools().get(call.name), parse_arguments(call.arguments)
    arguments = arguments if isinstance(arguments, dict) else {}
    named_tab = str(arguments.get("tab_id") or "").strip().removesuffix(".0")
    if tool is None:
        return {"workspace"}  # a custom or MCP tool
    if tool.name == "agent":
        return {f"tab {named_tab}"} if named_tab else set()
    lanes, declared = set(), parameters(tool).get("properties", {})
    if "tab_id" in declared and arguments.get("target") != "sandbox":
        # Without an id it works on the default tab, which the calls before it may change.
        tab = named_tab or ("new" if tool.name == "open_tab" else None)
        lanes.add(f"tab {tab}" if tab else ANY_TAB)
    if declared.keys() & {"path", "command", "script"} or arguments.get("save_to"):
        lanes.add("workspace")
    if tool.name == "list_tabs":
        lanes.add(ANY_TAB)
    return {"user"} if tool.name == "ask_user" else lanes


def _overlap(lanes: set[str], others: set[str]) -> bool:
    both_on_tabs = all(any(lane.startswith(ANY_TAB) for lane in side) for side in (lanes, others))
    return bool(lanes & others) or (both_on_tabs and ANY_TAB in lanes | others)


def _stopped(call: ToolCall, started: bool) -> Any:
    if (tool := built_in_tools().get(call.name)) and tool.when_stopped:
        return tool.when_stopped
    cause = f"Stopped while it ran, {UNKNOWN_OUTCOME}" if started else "Stopped before it began."
    return TabwrightError("aborted", cause).as_result()
