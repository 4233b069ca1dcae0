"""A routine that the user starts in the middle of a chat. It is a call there, so that the chat can go on about it."""

import uuid
from collections.abc import Iterable, Mapping

import msgspec

from tabwright.agent.conversation import Conversation
from tabwright.agent.conversations import Conversations
from tabwright.agent.markdown import literal
from tabwright.agent.user_input import UserInput
from tabwright.errors import TabwrightError
from tabwright.events import Done, Notice, Outcome, ToolCalled, UserSaid
from tabwright.phrases import phrase, verbatim
from tabwright.routines.called import MASK, secrets_among
from tabwright.routines.judging import Verdict
from tabwright.routines.progress import progress_in
from tabwright.routines.remembered import with_details
from tabwright.routines.replay import in_full
from tabwright.routines.values import plain_values, secret_values
from tabwright.store.messages import AssistantMessage, ToolCall
from tabwright.store.routines import RoutineFiles
from tabwright.tools.guard import Guard
from tabwright.tools.result import ToolResult

TOOL = "run_routine"


class _UsersOwnCall(Guard):
    """The user has pressed Run, so nothing is asked about starting it. Its steps have the routine's own guard."""

    def __init__(self, chat: Conversation) -> None:
        self._chat = chat

    def saw_sources(self, sources: Iterable[str]) -> None:
        self._chat.agent.guard.saw_sources(sources)

    def saw_result(self, value: object) -> None:
        self._chat.scope.queries.remember(value)


def can_hold_run(chat: Conversation) -> bool:
    """An empty chat has nothing to keep, and a routine's run is no chat."""
    chat.refresh()
    is_free = not (chat.running or chat.runs_elsewhere) and chat.agent.toolbox.is_enabled(TOOL)
    return is_free and bool(chat.agent.transcript.messages) and progress_in(chat.journal.entries()) is None


async def start(name: str, inputs: Mapping[str, str], chat: Conversation, conversations: Conversations) -> None:
    agent, services = chat.agent, chat.agent.services
    routine = RoutineFiles(services.paths).read(name)
    # These raise what the form must show.
    plain_values(name, with_details(routine, services.paths), inputs)
    await secret_values(name, routine, inputs, services.secrets)
    masked = {key: MASK if routine.parameters[key].secret else value for key, value in inputs.items()}
    shown = {"name": name, "inputs": masked}

    async def play() -> Done:
        agent.transcript.deliver()
        agent.caller.tool_names = await agent.toolbox.enabled()
        for secret in secrets_among(inputs, routine):
            agent.guard.typed_secret(secret)
        call = ToolCall(uuid.uuid4().hex[:9], TOOL, msgspec.json.encode(shown).decode())
        agent.transcript.add(AssistantMessage(tool_calls=[call]))
        chat.emit(ToolCalled(call.id, call.name, shown))
        result = ToolResult.failure(TabwrightError("aborted", phrase("call_stopped_in_doubt")))
        try:
            result, made = await agent.call(call, {"name": name, "inputs": dict(inputs)}, _UsersOwnCall(chat))
            agent.record(msgspec.structs.replace(made, arguments=shown))
        finally:
            agent.answer(call, result)
        verdict = _verdict_on(name, result, conversations)
        ending = phrase("run_ending", parts=[in_full(verdict)])
        agent.transcript.add(AssistantMessage(literal(str(ending))))
        chat.emit(Notice.of(ending))
        return Done(str(ending), outcome=verdict.outcome)

    chat.send(UserInput(UserSaid(uuid.uuid4().hex, f"Run the routine “{name}”.")), play)


def _verdict_on(name: str, result: ToolResult, conversations: Conversations) -> Verdict:
    if result.error:
        return Verdict("failed", result.error.phrase)
    outcome: Outcome = result.value["outcome"]
    run = next((run for run in conversations.runs.of(name) if run.conversation == result.value["run"]), None)
    return Verdict(outcome, (run and run.phrase) or verbatim(result.value["message"]), run.said if run else "")
