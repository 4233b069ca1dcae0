"""Running a routine: step by step without a model, and by the agent from a step that no longer fits."""

import asyncio
import re
import time
import uuid
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from tabwright.agent.conversation import Conversation
from tabwright.agent.conversations import Conversations
from tabwright.agent.toolbox import declared_tools
from tabwright.agent.user_input import UserInput
from tabwright.bridge.protocol.pages import FindAgain
from tabwright.errors import TabwrightError
from tabwright.events import Done, Notice, Text, ToolCalled, UserSaid
from tabwright.routines.recording import SELECTORS
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.entries import Fact
from tabwright.store.messages import AssistantMessage, ToolCall
from tabwright.store.routines import Routine, RoutineFiles, RoutineStep, Run
from tabwright.tools.definition import Tool
from tabwright.tools.pages import checked_page
from tabwright.tools.plan import Effect
from tabwright.tools.result import ToolResult
from tabwright.tools.schema import nearest_argument, unknown_arguments
from tabwright.tools.services import Services

PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}")
# The agent could do no better with these.
FINAL = ("denied", "no_browser", "invalid_config", "disk_full")


class Replay:
    def __init__(self, name: str, services: Services, conversations: Conversations) -> None:
        self._name, self._services, self._conversations = name, services, conversations
        self._routine: Routine = RoutineFiles(services.paths).read(name)
        self._values: dict[str, str] = {}
        self._secrets: dict[str, str] = {}
        self._tabs: dict[int, int] = {}
        self._misfit = ""
        self._in_background = False
        self.conversation: Conversation = conversations.new(self._routine.permissions.mode, name)

    async def start(self, inputs: Mapping[str, str], *, in_background: bool = False) -> "asyncio.Task[Run]":
        """Gives the task that ends with the run, and puts it in the history of runs."""
        await self._take(inputs)
        self._in_background = in_background
        scope, permissions = self.conversation.scope, self._routine.permissions
        for site in permissions.sites:
            scope.learn(Fact("scope", site))
        for grant in permissions.grants:
            scope.grants.add(grant, self.conversation.id)
        given = "".join(f"\n> {name}: {value!r}" for name, value in self._values.items())
        self.conversation.send(
            UserInput(UserSaid(uuid.uuid4().hex, f"Run the routine “{self._name}”.{given}")), self._play
        )
        return asyncio.create_task(self._record())

    async def _take(self, inputs: Mapping[str, str]) -> None:
        parameters = self._routine.parameters
        if unknown := inputs.keys() - parameters.keys():
            known = ", ".join(parameters) or "none"
            raise TabwrightError("invalid_arguments", f"{self._name} has no input {min(unknown)}. It has: {known}.")
        for name, parameter in parameters.items():
            secret = re.sub(r"[^\w.-]", "_", f"routine.{self._name}.{name}")
            value = inputs.get(name, parameter.default)
            if parameter.secret and not value:
                value = await self._services.secrets.get(secret)
            if value is None:
                how = f", or store it with `tabwright secret set {secret}`" if parameter.secret else ""
                raise TabwrightError("invalid_arguments", f"{self._name} needs the input {name}. Give it{how}.")
            if parameter.secret:
                self._secrets[name] = value
                self._services.secrets.hide(value)
            else:
                self._values[name] = value

    async def _record(self) -> Run:
        ending = await self.conversation.ended()
        if isinstance(ending, Done) and ending.reason == "finished":
            run = Run(
                time.time(),
                self.conversation.id,
                "handed_over" if self._misfit else "replayed",
                self._misfit or ending.text,
            )
        else:
            cause = f"It ended early: {ending.reason}." if isinstance(ending, Done) else ending.message
            run = Run(time.time(), self.conversation.id, "failed", f"{self._misfit} {cause}".strip())
        self._conversations.runs.add(self._name, run)
        return run

    async def _play(self) -> Done | None:
        """None hands the rest to the agent."""
        agent, steps = self.conversation.agent, self._routine.steps
        agent.transcript.deliver()
        agent.caller.tool_names = await agent.toolbox.enabled()
        for number, step in enumerate(steps):
            try:
                await self._perform(step)
            except TabwrightError as error:
                if error.code in FINAL:
                    raise
                self._hand_over(number, error)
                return None
        text = f"All {len(steps)} steps were done."
        agent.transcript.add(AssistantMessage(text))
        self.conversation.emit(Text(text))
        return Done(text)

    async def _perform(self, step: RoutineStep) -> None:
        agent = self.conversation.agent
        tool = declared_tools().get(step.tool)
        recorded = _without_ignored(step.arguments, tool) if tool else step.arguments
        arguments = _filled(recorded, self._values)
        if step.tab in self._tabs:
            arguments["tab_id"] = self._tabs[step.tab]
        if step.tool == "open_tab":
            arguments["active"] = not self._in_background and arguments.get("active", True)
        for name, element in zip(SELECTORS, step.find, strict=False):
            page = await checked_page(self._services.browser, agent.guard, arguments.get("tab_id"))
            wanted = ElementDescriptor(*_filled([element.role, element.name, element.context], self._values))
            arguments[name] = await self._services.browser.request(FindAgain(page.checked, wanted))

        # The history and the model get a secret's placeholder, and only the tool its value.
        call = ToolCall(uuid.uuid4().hex[:9], step.tool, msgspec.json.encode(arguments).decode())
        real = arguments
        if step.tool in ("fill", "type_text"):
            real = arguments | _filled(recorded, self._values | self._secrets)
        agent.transcript.add(AssistantMessage(tool_calls=[call]))
        self.conversation.emit(ToolCalled(call.id, call.name, arguments))
        result = ToolResult.failure(TabwrightError("aborted", "Stopped, so whether it took effect is unknown."))
        try:
            agent.save()
            result = await agent.toolbox.call(step.tool, real, agent.caller, agent.guard.for_call(), call.id)
        finally:
            agent.answer(call, result)
        result.require()
        if step.tab is not None and result.tab_id is not None:
            self._tabs[step.tab] = result.tab_id

    def _hand_over(self, done: int, error: TabwrightError) -> None:
        self._misfit = f"Step {done + 1} no longer fits. {error.message}"
        self.conversation.emit(Notice(f"{self._misfit} The agent takes over."))
        left = msgspec.json.encode(_filled(msgspec.to_builtins(self._routine.steps[done:]), self._values)).decode()
        self.conversation.agent.transcript.note(
            f"the routine's first {done} steps are done, in tabs {list(self._tabs.values())}. {self._misfit} Read the "
            f"page and do what the remaining steps mean: {left}. A value in double braces is a secret, which the user "
            f"must type. The routine was recorded, with other inputs, for this request: {self._routine.goal!r}",
            job=_in_words(self._routine.steps[done:], self._values),
        )


def _without_ignored(arguments: dict[str, Any], tool: Tool) -> dict[str, Any]:
    """A recording of an earlier release may hold arguments that its tool passed over then, and would refuse now."""
    if tool.effect in (Effect.WRITES_FILES, Effect.RUNS_COMMAND):
        return arguments
    ignored = [name for name in unknown_arguments(tool, arguments) if not nearest_argument(name, tool, arguments)]
    return {name: value for name, value in arguments.items() if name not in ignored}


def _in_words(steps: Sequence[RoutineStep], values: Mapping[str, str]) -> str:
    """Empty unless all are plain clicks and fills, since a job with a step left out is another job."""
    lines = []
    for step in steps:
        if step.tool not in ("click", "fill") or not step.find or step.arguments.keys() - {"value"}:
            return ""
        element = step.find[0]
        target = f'"{element.name}" ({element.context})' if element.context else f'"{element.name}"'
        lines.append(f'Set {target} to "{step.arguments["value"]}".' if step.tool == "fill" else f"Click {target}.")
    text: str = _filled("\n".join(lines), values)
    return "" if PLACEHOLDER.search(text) else text  # a secret, which the user must type


def _filled(value: Any, values: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {name: _filled(inner, values) for name, inner in value.items()}
    if isinstance(value, list):
        return [_filled(inner, values) for inner in value]
    return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), value) if isinstance(value, str) else value
