"""Calls that a call makes. Each takes the same path as a model's own, and its events name its parent."""

import asyncio
from collections import Counter, deque
from collections.abc import Iterable
from typing import Any

import msgspec

from tabwright.errors import TabwrightError
from tabwright.events import ToolCalled, ToolFinished
from tabwright.phrases import Phrase, joined, phrase
from tabwright.tools.context import Context
from tabwright.tools.guard import Script
from tabwright.tools.plan import Plan
from tabwright.tools.result import ToolResult
from tabwright.tools.summaries import summary_of

MAX_DEPTH = 3
MAX_SHOWN_CHARS = 1000  # of each text in an event. A script may make thousands of calls, with whole pages in them.
MAX_SHOWN_ITEMS = 20
MAX_NAMED_CHARS = 200
MAX_NAMED_CALLS = 6
TYPED_ARGUMENTS = {"value", "text", "fields", "key", "answer", "code"}  # they may hold a password


class InnerCalls:
    def __init__(self, context: Context, script: Script | None = None) -> None:
        self._context = context
        self._progress = ScriptProgress()
        self._guard = context.guard.for_script(script or Script())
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
            raise TabwrightError("too_large", phrase("calls_too_deep", depth=MAX_DEPTH))
        self.count += 1
        call_id, parent = f"{context.call_id}.{self.count}", context.call_id
        context.caller.emit(called := ToolCalled(call_id, name, _shortened(arguments), parent))
        self._progress.add(called)
        result = ToolResult.failure(TabwrightError("aborted", phrase("call_stopped_running")))
        try:
            await asyncio.sleep(0)  # so that Stop is heard between calls that never wait
            with context.off_the_clock():
                around = context.caller.around_inner.get(parent)
                result = await (around(name, arguments, run) if around else run(arguments))
        finally:
            is_shown = result.plan is not None and result.plan.shows_typed_text
            said = result.error.phrase.shortened(MAX_SHOWN_CHARS) if result.error else msgspec.UNSET
            finished = ToolFinished(call_id, name, _shortened(result.value), bool(result.error), is_shown, parent, said)
            finished.summary = summary_of(name, arguments, result)
            context.caller.emit(finished)
        self._progress.add(finished)
        if result.error:
            self.last_error = result.error
            self.failures.append(f"call {self.count}, {name}: {result.error.message[:MAX_NAMED_CHARS]}")
            return result
        if trouble := _trouble_in(result):
            self.troubles.append(f"call {self.count}, {name}: {trouble[:MAX_NAMED_CHARS]}")
        return result

    async def admit(self, plan: Plan) -> None:
        """For what the outer call goes on to do itself, after an inner one."""
        await self._guard.for_inner_call().admit(self._context.tool_name, plan)

    def progress(self) -> Phrase:
        return self._progress.told()


class ScriptProgress:
    """What a script has done, by its calls' events. So it can also be told from the history, after a crash."""

    def __init__(self, events: Iterable[ToolCalled | ToolFinished] = ()) -> None:
        self._counts: Counter[str] = Counter()
        self._latest: deque[str] = deque(maxlen=MAX_NAMED_CALLS)
        self._under_way: ToolCalled | None = None
        self._number = 0
        for event in events:
            self.add(event)

    def add(self, event: ToolCalled | ToolFinished) -> None:
        if isinstance(event, ToolCalled):
            self._under_way, self._number = event, self._number + 1
            return
        called, self._under_way = self._under_way, None
        if called and not event.is_error:
            self._counts[called.name] += 1
            typed = TYPED_ARGUMENTS & set(called.arguments if isinstance(called.arguments, dict) else ())
            given = "" if typed and not event.shows_typed_text else msgspec.json.encode(called.arguments).decode()
            self._latest.append(f"{self._number}. {called.name} {given[:MAX_NAMED_CHARS]}".strip())

    def told(self) -> Phrase:
        done = phrase("script_did_nothing")
        if total := self._counts.total():
            counts = ", ".join(f"{name} × {count}" for name, count in self._counts.items())
            done = phrase("script_calls_done", total=total, counts=counts, latest="; ".join(self._latest))
        if self._under_way:
            return joined(done, phrase("script_call_in_doubt", number=self._number, tool=self._under_way.name))
        return done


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
