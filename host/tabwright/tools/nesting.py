"""Calls that a call makes. Each takes the same path as a model's own, and its events name its parent."""

import asyncio
from collections import Counter
from typing import Any

import msgspec

from tabwright.errors import TabwrightError
from tabwright.events import ToolCalled, ToolFinished
from tabwright.tools.context import Context
from tabwright.tools.plan import Plan
from tabwright.tools.result import ToolResult

MAX_DEPTH = 3
MAX_SHOWN_CHARS = 1000  # of each text in an event. A script may make thousands of calls, with whole pages in them.
MAX_SHOWN_ITEMS = 20
MAX_NAMED_CHARS = 200


class InnerCalls:
    def __init__(self, context: Context, code: str = "", *, acts: bool = False) -> None:
        self._context = context
        self._guard = context.guard.for_script(code, acts=acts)
        self._done: Counter[str] = Counter()
        self._last = ""
        self._under_way = ""
        self.count = 0
        self.failures: list[str] = []
        self.troubles: list[str] = []
        self.last_error: TabwrightError | None = None

    async def call(self, name: str, arguments: Any) -> ToolResult:
        context = self._context

        async def run(given: Any) -> ToolResult:
            assert context.run
            return await context.run(name, given, context.caller, self._guard.for_inner_call(), call_id, context)

        if _depth(context) > MAX_DEPTH:
            raise TabwrightError("too_large", f"Calls may be nested at most {MAX_DEPTH} deep.")
        self.count += 1
        call_id, parent = f"{context.call_id}.{self.count}", context.call_id
        context.caller.emit(ToolCalled(call_id, name, _shortened(arguments), parent))
        self._under_way = name
        result = ToolResult.failure(TabwrightError("aborted", "Stopped while it ran."))
        try:
            await asyncio.sleep(0)  # so that Stop is heard between calls that never wait
            with context.off_the_clock():
                around = context.caller.around_inner.get(parent)
                result = await (around(name, arguments, run) if around else run(arguments))
        finally:
            is_shown = result.plan is not None and result.plan.shows_typed_text
            said = result.error.phrase.shortened(MAX_SHOWN_CHARS) if result.error else msgspec.UNSET
            context.caller.emit(
                ToolFinished(call_id, name, _shortened(result.value), bool(result.error), is_shown, parent, said)
            )
        self._under_way = ""
        if result.error:
            self.last_error = result.error
            self.failures.append(f"call {self.count}, {name}: {result.error.message[:MAX_NAMED_CHARS]}")
            return result
        self._done[name] += 1
        if trouble := _trouble_in(result):
            self.troubles.append(f"call {self.count}, {name}: {trouble[:MAX_NAMED_CHARS]}")
        if result.plan and (is_shown or not result.plan.sends_to):
            self._last = f"{name} {msgspec.json.encode(_shortened(arguments)).decode()[:MAX_NAMED_CHARS]}"
        else:
            self._last = name
        return result

    async def admit(self, plan: Plan) -> None:
        """For what the outer call goes on to do itself, after an inner one."""
        await self._guard.for_inner_call().admit(self._context.tool_name, plan)

    def progress(self) -> str:
        done = ", ".join(f"{name} × {count}" for name, count in self._done.items())
        total = self._done.total()
        sentences = ["No call was done."]
        if total:
            sentences = [f"{total} calls were done, and stay done: {done}. The last was {self._last}."]
        if self._under_way:
            sentences.append(f"Whether call {self.count}, {self._under_way}, took effect is unknown.")
        return " ".join(sentences)


def _trouble_in(result: ToolResult) -> str:
    """What a model would have seen at once, and a script may not look at."""
    fields = result.value if isinstance(result.value, dict) else {}
    if fields.get("exit_code") or fields.get("timed_out"):
        return "It timed out." if fields.get("timed_out") else f"It exited with {fields['exit_code']}."
    return " ".join(result.troubles) or str(fields.get("warning") or "")


def _depth(context: Context) -> int:
    return 1 + _depth(context.outer) if context.outer else 1


def _shortened(value: Any, depth: int = 4) -> Any:
    if isinstance(value, str):
        return value if len(value) <= MAX_SHOWN_CHARS else f"{value[:MAX_SHOWN_CHARS]}…"
    if isinstance(value, list | dict) and not depth:
        return "…"
    if isinstance(value, list):
        more = ["…"] if len(value) > MAX_SHOWN_ITEMS else []
        return [_shortened(one, depth - 1) for one in value[:MAX_SHOWN_ITEMS]] + more
    if isinstance(value, dict):
        return {name: _shortened(value[name], depth - 1) for name in list(value)[:MAX_SHOWN_ITEMS]}
    return value
