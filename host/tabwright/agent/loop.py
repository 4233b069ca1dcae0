"""The agent: ask the model, run its calls, repeat. It knows no user interface, and only emits events."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import msgspec

from tabwright.agent import repetition, small
from tabwright.agent.batch import run_batch
from tabwright.agent.compaction import Window, as_cut_result, compact
from tabwright.agent.prompts import standing_instructions, system_prompt
from tabwright.agent.toolbox import Outcome, Toolbox
from tabwright.agent.transcript import Transcript
from tabwright.errors import TabwrightError, is_error
from tabwright.events import Done, Event, Notice, Retracted, Status, Text, ToolCalled, ToolFinished
from tabwright.models.base import CONTEXT_OVERFLOW, Completion, Model, ModelInfo, Prompt
from tabwright.models.summary import summarise
from tabwright.store.entries import Entry, Step
from tabwright.store.messages import AssistantMessage, ToolCall, ToolMessage
from tabwright.tools.access import Guard
from tabwright.tools.context import Caller
from tabwright.tools.parts import Parts
from tabwright.tools.schema import parse_arguments

OVERFLOW_RETRIES = 4


@dataclass
class Agent:
    parts: Parts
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

    async def run(self) -> Done:
        """Stop is a cancellation, which leaves the transcript valid."""
        model = await self.parts.models.main()
        info = await model.info(self.caller.emit)
        prefix = await self.prefix(info)
        repeats = repetition.Repetition()
        text = ""
        for _ in range(self.parts.config.settings.agent.max_steps):
            if self.over_budget():
                return Done(text, "budget")
            self.transcript.deliver()
            self.save()
            completion = await self._complete(model, info, prefix)
            reply, tab_id = completion.message, self.caller.default_tab
            if info.small and tab_id is not None and not reply.opaque and "get_tab_content" in self.caller.tool_names:
                reply = small.looking_first(reply, self.transcript.messages, tab_id)
            text, calls = reply.text, reply.tool_calls
            self.transcript.add(reply)
            self.caller.emit(completion.usage)
            if completion.stop_reason == "refusal":
                self.caller.emit(Notice("The model's provider declined to go on with this."))
            if calls:
                idle_steps = repeats.after(await self._run_calls(calls, info))
                if idle_steps == repetition.STOP_AFTER:
                    return Done(text, "repeating")
                if idle_steps == repetition.WARN_AFTER:
                    self.transcript.note("you are repeating calls that change nothing. Try another way, or answer.")
            elif not self.transcript.queue:
                return Done(text, "length" if completion.stop_reason == "length" else "finished")
        return Done(text, "step_limit")

    async def prefix(self, info: ModelInfo) -> Prompt:
        """The constant part of every request of a run."""
        tools = await self.toolbox.enabled()
        names = [name for name in (small.TOOLS if info.small else tools) if name in tools and self.may_use(name)]
        specs = await self.toolbox.specs({name: tools[name] for name in names})
        self.caller.tool_names = names
        # As many characters as the window has tokens fill a quarter to a third of it.
        self.caller.max_length = small.MAX_RESULT_LENGTH if info.small else int(info.context_tokens * 0.75)
        extras = [
            await self.toolbox.skills_prompt() if "load_skill" in names else "",
            self.extra_prompt,
            standing_instructions(self.parts.config.settings.agent.instructions),
        ]
        system = system_prompt(names, small=info.small, extras=extras)
        return Prompt(system, [], [small.compact(spec) for spec in specs] if info.small else specs)

    async def _complete(self, model: Model, info: ModelInfo, prefix: Prompt) -> Completion:
        streamed: list[str] = []

        def emit(event: Event) -> None:
            if isinstance(event, Text):
                streamed.append(event.delta)
            elif isinstance(event, Retracted):
                streamed.clear()
            self.caller.emit(event)

        retries = OVERFLOW_RETRIES
        while True:
            prompt = await self._fitted(prefix, info)
            try:
                completion = await model.complete(prompt, emit)
            except asyncio.CancelledError:
                if streamed:  # the user has seen this much
                    self.transcript.add(AssistantMessage("".join(streamed)))
                raise
            except TabwrightError as error:
                if streamed:
                    emit(Retracted())
                if error.code != CONTEXT_OVERFLOW or not retries:
                    raise
                retries -= 1
                self.window.overflowed(prompt)
            else:
                self.window.calibrate(prompt, completion.usage.input_tokens)
                return completion

    async def _fitted(self, prefix: Prompt, info: ModelInfo) -> Prompt:
        async def summarise_old(text: str, request: str) -> str:
            return await summarise(await self.parts.models.summary(), text, request, self.caller.emit)

        prompt = Prompt(prefix.system, list(self.transcript.messages), prefix.tools)
        if self.window.size(prompt) > (limit := self.window.limit(info.context_tokens)):
            self.caller.emit(Status("Shortening the conversation to fit the model's window"))
            prompt.messages = await compact(prompt, self.window, limit, self.caller.tasks, summarise_old)
            self.transcript.replace(prompt.messages)
        return small.presented(prompt) if info.small else prompt

    async def _run_calls(self, calls: list[ToolCall], info: ModelInfo) -> list[tuple[str, Any, Any]]:
        """Gives each call's name, arguments and result."""
        arguments = {call.id: parse_arguments(call.arguments) for call in calls}
        finished = []
        # Made now, so that each is judged by what the model had read when it wrote the call.
        guards = {call.id: self.guard.for_call() for call in calls}

        async def run(call: ToolCall) -> Outcome:
            self.save()
            return await self.toolbox.call(call.name, arguments[call.id], self.caller, guards[call.id], call.id)

        def finish(call: ToolCall, outcome: Outcome) -> None:
            finished.append((call.name, arguments[call.id], outcome.result))
            if not is_error(outcome.result):
                self.record(Step(call.name, arguments[call.id], outcome.target, outcome.tab_id, outcome.url))
            self.answer(call, outcome if info.sees_images else Outcome(outcome.result))

        for call in calls:
            self.caller.emit(ToolCalled(call.id, call.name, arguments[call.id]))
        await run_batch(calls, run, finish)
        return finished

    def answer(self, call: ToolCall, outcome: Outcome) -> None:
        """Gives a call its result. As JSON, nothing in it can pose as anything but data."""
        content = msgspec.json.encode(outcome.result).decode()
        if (limit := self.caller.max_length) and len(content) > 1.5 * limit + 500:  # a tool that doesn't cut its own
            content = as_cut_result(content[:limit])
        self.transcript.add(ToolMessage(call.id, call.name, content, is_error(outcome.result), outcome.images))
        self.caller.emit(ToolFinished(call.id, call.name, outcome.result))
