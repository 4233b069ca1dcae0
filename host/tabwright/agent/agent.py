"""An agent: its transcript, its tools and its permissions. A driver decides which calls it makes."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec

from tabwright.agent.batch import run_batch
from tabwright.agent.compaction import Window, as_cut_result
from tabwright.agent.toolbox import Outcome, Toolbox
from tabwright.agent.transcript import Transcript
from tabwright.errors import TabwrightError, is_error
from tabwright.events import Emit, Event, Retracted, Text, ToolCalled, ToolFinished
from tabwright.models.base import Completion, Model, Prompt
from tabwright.store.entries import Entry, Step
from tabwright.store.messages import AssistantMessage, ToolCall, ToolMessage
from tabwright.tools.access import Guard
from tabwright.tools.context import Caller
from tabwright.tools.schema import parse_arguments
from tabwright.tools.services import Services


@dataclass
class Agent:
    services: Services
    toolbox: Toolbox
    transcript: Transcript
    caller: Caller
    guard: Guard
    over_budget: Callable[[], bool]
    may_use: Callable[[str], bool] = lambda name: True
    extra_prompt: str = ""
    record: Callable[[Entry], None] = lambda entry: None
    save: Callable[[], None] = lambda: None  # raises if the history can't be written, so nothing acts unrecorded
    window: Window = field(default_factory=Window)
    max_result_length: int | None = None  # of a result as the transcript keeps it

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

    async def run_calls(self, calls: list[ToolCall], *, with_images: bool = False) -> list[Outcome]:
        """Runs the calls that end the transcript. Gives their outcomes in the same order."""
        arguments = {call.id: parse_arguments(call.arguments) for call in calls}
        outcomes: dict[str, Outcome] = {}
        # Made now, so that each is judged by what the model had read when it wrote the call.
        guards = {call.id: self.guard.for_call() for call in calls}

        async def run(call: ToolCall) -> Outcome:
            self.save()
            return await self.toolbox.call(call.name, arguments[call.id], self.caller, guards[call.id], call.id)

        def finish(call: ToolCall, outcome: Outcome) -> None:
            outcomes[call.id] = outcome
            if not is_error(outcome.result):
                self.record(Step(call.name, arguments[call.id], outcome.target, outcome.tab_id, outcome.url))
            self.answer(call, outcome if with_images else Outcome(outcome.result))

        for call in calls:
            self.caller.emit(ToolCalled(call.id, call.name, arguments[call.id]))
        await run_batch(calls, run, finish)
        return [outcomes[call.id] for call in calls]

    def answer(self, call: ToolCall, outcome: Outcome) -> None:
        """Gives a call its result. As JSON, nothing in it can pose as anything but data."""
        content = msgspec.json.encode(outcome.result).decode()
        if (limit := self.max_result_length) and len(content) > 1.5 * limit + 500:  # a tool that doesn't cut its own
            content = as_cut_result(content[:limit])
        self.transcript.add(ToolMessage(call.id, call.name, content, is_error(outcome.result), outcome.images))
        self.caller.emit(ToolFinished(call.id, call.name, outcome.result))
