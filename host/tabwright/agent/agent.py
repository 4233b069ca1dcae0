"""An agent: its transcript, its tools and its permissions. A driver decides which calls it makes."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from tabwright.agent.batch import run_batch
from tabwright.agent.compaction import Window, as_cut_result
from tabwright.agent.pause import Pause
from tabwright.agent.receipts.ledger import Ledger
from tabwright.agent.steps import traits_of
from tabwright.agent.toolbox import Toolbox
from tabwright.agent.transcript import Transcript
from tabwright.agent.witness import Observed, Supervise, Witness, as_object, without_bulk
from tabwright.errors import TabwrightError
from tabwright.events import Emit, Event, Retracted, Text, ToolCalled, ToolFinished
from tabwright.models.base import Completion, Model, Prompt
from tabwright.phrases import Phrase
from tabwright.store.entries import Step
from tabwright.store.messages import AssistantMessage, ToolCall, ToolMessage
from tabwright.tools.context import Caller, RunInner
from tabwright.tools.definition import Users
from tabwright.tools.guard import Guard
from tabwright.tools.result import ToolResult
from tabwright.tools.schema import parse_arguments
from tabwright.tools.services import Services
from tabwright.tools.summaries import summary_of

# A result may be this much longer than its room, as JSON.
ESCAPING_FACTOR = 1.5
OTHER_FIELDS_CHARS = 500
MAX_INNER_CALLS = 500  # that are recorded of one script


@dataclass
class Agent:
    services: Services
    toolbox: Toolbox
    transcript: Transcript
    caller: Caller
    guard: Guard
    over_budget: Callable[[], bool]
    ledger: Ledger
    pause: Pause
    role: Users = Users.MAIN_AGENT
    extra_prompt: str = ""
    record: Callable[[Step], None] = lambda step: None
    save: Callable[[], None] = lambda: None  # raises if the history can't be written, so nothing acts unrecorded
    window: Window = field(default_factory=Window)
    missing_tools: list[Phrase] = field(default_factory=list)  # what the user was last told of them
    max_result_length: int | None = None  # the room for a result's text

    async def stream(self, model: Model, prompt: Prompt, show: Emit) -> Completion:
        """A turn that the user watches. After Stop, the transcript keeps as much as was written."""
        streamed: list[str] = []

        def emit(event: Event) -> None:
            if isinstance(event, Text):
                streamed.append(event.delta)
            elif isinstance(event, Retracted):
                streamed.clear()
            show(event)

        try:
            return await model.complete(prompt, emit)
        except asyncio.CancelledError:
            if streamed:
                self.transcript.add(AssistantMessage("".join(streamed)))
            raise
        except TabwrightError:
            if streamed:
                emit(Retracted())
            raise

    async def run_calls(self, calls: list[ToolCall], *, with_images: bool = False) -> list[ToolResult]:
        """Runs the calls that end the transcript. Gives their whole results in the same order."""
        arguments = {call.id: parse_arguments(call.arguments) for call in calls}
        results: dict[str, ToolResult] = {}
        steps: dict[str, Step] = {}
        # Made now, so that each is judged by what the model had read when it wrote the call.
        guards = {call.id: guard for call, guard in zip(calls, self.guard.for_calls(len(calls)), strict=True)}

        async def run(call: ToolCall) -> ToolResult:
            result, steps[call.id] = await self.call(call, arguments[call.id], guards[call.id])
            return replace(result, outcome=steps[call.id].outcome)

        def finish(call: ToolCall, result: ToolResult) -> None:
            results[call.id] = result
            if call.id in steps:
                self.record(steps[call.id])
            self.answer(call, result, with_images=with_images)

        for call in calls:
            self.caller.emit(ToolCalled(call.id, call.name, arguments[call.id]))
        await run_batch(calls, self.caller, run, finish)
        return [results[call.id] for call in calls]

    async def call(
        self, call: ToolCall, arguments: Any, guard: Guard, supervise: Supervise | None = None
    ) -> tuple[ToolResult, Step]:
        """Gives the result, and the call as a step. `supervise` makes each call of its script."""
        caller, witness = self.caller, Witness(self.services.browser, guard, self.caller)
        inner = caller.inner_steps[call.id] = []

        async def run() -> ToolResult:
            return await self.toolbox.call(call.name, arguments, caller, guard, call.id)

        async def around(tool: str, given: Any, run_inner: RunInner) -> ToolResult:
            async def observed(aimed: dict[str, Any]) -> tuple[ToolResult, Step]:
                result, step = await self._watched(
                    tool, aimed, lambda: witness.observe(tool, aimed, lambda: run_inner(aimed))
                )
                # Past the limit, the last place keeps the latest call that may have taken effect.
                if len(inner) < MAX_INNER_CALLS or step.outcome.took_effect != "no":
                    inner[MAX_INNER_CALLS - 1 :] = [without_bulk(step)]
                return result, step

            await self.pause.hold()
            if not as_object(given) and given:  # the tool says what is wrong with it
                return await run_inner(given)
            if supervise:
                return await supervise(tool, as_object(given), observed)
            return (await observed(as_object(given)))[0]

        self.save()
        caller.is_recorded, caller.adopt_changes = True, self.ledger.adopt
        if traits_of(call.name).calls_tools == "script":
            caller.around_inner[call.id] = around
        try:
            return await self._watched(call.name, arguments, lambda: witness.observe(call.name, arguments, run, inner))
        finally:
            caller.around_inner.pop(call.id, None)
            caller.inner_steps.pop(call.id, None)

    async def hold_if_paused(self) -> None:
        """Between two steps."""
        with self.caller.parent.off_the_clock() if self.caller.parent else nullcontext():
            await self.pause.hold()

    async def _watched(self, tool: str, arguments: Any, observe: Callable[[], Awaitable[Observed]]) -> Observed:
        with nullcontext() if traits_of(tool).calls_tools else self.pause.call_under_way():
            return await self.ledger.watch(tool, arguments, observe)

    def answer(self, call: ToolCall, result: ToolResult, *, with_images: bool = False) -> None:
        """Gives a call its result. This is the one place that cuts a result to fit a model."""
        value = result.value_beside_images if with_images else result.value
        room = self.max_result_length
        if room and result.cut:
            value = result.cut.apply(value, room)
        # As JSON, nothing in it can pose as anything but data.
        content = msgspec.json.encode(value).decode()
        if room and len(content) > ESCAPING_FACTOR * room + OTHER_FIELDS_CHARS:
            content = as_cut_result(content[:room])
        is_error = result.error is not None
        self.transcript.add(
            ToolMessage(call.id, call.name, content, is_error, list(result.images) if with_images else [])
        )
        shows_typed_text = result.plan is not None and result.plan.shows_typed_text
        said = result.error.phrase if result.error else msgspec.UNSET
        summary = summary_of(call.name, parse_arguments(call.arguments), result)
        self.caller.emit(
            ToolFinished(call.id, call.name, value, is_error, shows_typed_text, phrase=said, summary=summary)
        )
