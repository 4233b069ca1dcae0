"""A routine that a tool call runs. It has a conversation of its own, whose steps and questions go to the caller."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import msgspec

from tabwright.agent.conversation import Conversation
from tabwright.agent.conversations import Conversations
from tabwright.agent.known_routines import address_of, known_routines, sites_of
from tabwright.agent.receipts.items import changes_in
from tabwright.agent.steps import effect_of, traits_of
from tabwright.bridge.protocol.routine_tables import TableChoices
from tabwright.errors import TabwrightError
from tabwright.events import (
    Answered,
    Approval,
    Done,
    Event,
    Failed,
    Paused,
    Question,
    Receipt,
    Status,
    SubAgentEvent,
    ToolFinished,
    UserSaid,
)
from tabwright.phrases import phrase
from tabwright.routines import watching
from tabwright.routines.calls import commits, reads, writes_file
from tabwright.routines.placeholders import holds
from tabwright.routines.remembered import with_details
from tabwright.routines.replay import Replay
from tabwright.routines.values import plain_values, require_known
from tabwright.store.entries import Fact
from tabwright.store.grant import Grant
from tabwright.store.paths import Paths
from tabwright.store.routines import Routine, RoutineFiles
from tabwright.store.runs import Run
from tabwright.tools.context import Context
from tabwright.tools.plan import Effect, Plan, RoutineUse
from tabwright.tools.result import ToolResult
from tabwright.tools.routine_access import RunRoutine
from tabwright.tools.services import Services

MAX_NAMED_ROUTINES = 50
MAX_NAMED_ROWS = 20
MAX_KEPT_CHARS = 10_000
MASK = "••••••••"


@dataclass(frozen=True, kw_only=True)
class RunPlan(Plan):
    name: str
    checked: Routine
    inputs: dict[str, str]
    rows: str


def plan_run(arguments: RunRoutine, context: Context, conversations: Conversations) -> RunPlan:
    require_outside_run(context)
    paths, inputs = context.services.paths, as_texts(arguments.inputs)
    name = existing_name(arguments.name, paths)
    if name is None:
        known = msgspec.json.encode(known_routines(paths)[:MAX_NAMED_ROUTINES]).decode()
        raise TabwrightError("not_found", phrase("routine_not_among", name=arguments.name[:80], routines=known))
    routine = RoutineFiles(paths).read(name)
    require_known(name, routine, inputs)
    # Which inputs a table has is known only once it may be read.
    values = inputs if arguments.rows else plain_values(name, with_details(routine, paths), inputs) | inputs
    secrets = secrets_among(inputs, routine)
    sites = [address_of(site) for site in sites_of(routine)]
    acts = bool(arguments.rows) or _acts(routine)
    runs_commands = any(effect_of(step.tool) is Effect.RUNS_COMMAND for step in routine.steps)
    lines = [name, *input_lines(values, routine), arguments.rows and f"× {arguments.rows}", *sites_of(routine)]
    return RunPlan(
        effect=Effect.ACTS if acts else Effect.READS,
        detail="\n".join(filter(None, lines)),
        routine=RoutineUse(name, sites, _was_named(name, context, conversations), runs_commands),
        sends_to=sites if inputs or acts else (),
        typed_secrets=secrets,
        reads_workspace=bool(arguments.rows) or any(routine.parameters[key].control == "file" for key in inputs),
        shows_typed_text=not secrets,
        name=name,
        checked=routine,
        inputs=inputs,
        rows=arguments.rows,
    )


def require_outside_run(context: Context) -> None:
    """Or the agent that has taken a run over could start that run again, for ever."""
    if context.caller.before_execute:
        raise TabwrightError("denied", phrase("routine_inside_routine"))


def existing_name(name: str, paths: Paths) -> str | None:
    names = RoutineFiles(paths).names()
    alike = [known for known in names if known.casefold() == name.casefold()]
    return name if name in names else alike[0] if len(alike) == 1 else None


def as_texts(inputs: Mapping[str, Any]) -> dict[str, str]:
    """Models write numbers and ticks as JSON does."""
    given = {key: value for key, value in inputs.items() if value is not None}
    return {key: text if isinstance(text, str) else msgspec.json.encode(text).decode() for key, text in given.items()}


def secrets_among(inputs: Mapping[str, str], routine: Routine) -> list[str]:
    return [value for key, value in inputs.items() if routine.parameters[key].secret]


def input_lines(values: Mapping[str, str], routine: Routine) -> list[str]:
    """Later lines are indented, so that a value can't pose as another input."""
    parameters = routine.parameters
    shown = {key: MASK if parameters[key].secret else re.sub(r"\r?\n", "\n    ", text) for key, text in values.items()}
    return [f"{parameters[key].label or key}: {text}" for key, text in shown.items()]


def _acts(routine: Routine) -> bool:
    """One that doesn't is run in read mode, which holds it to that."""
    return any(grant.kind not in ("scope", "local", "send") for grant in routine.permissions.grants) or any(
        effect_of(step.tool) not in (Effect.NONE, Effect.READS)
        or traits_of(step.tool).calls_tools
        or commits(step)
        or step.consequential
        or writes_file(step)
        or "next" in step.arguments
        for step in routine.steps
    )


def _was_named(name: str, context: Context, conversations: Conversations) -> bool:
    if not context.caller.conversation:
        return False
    events = conversations.get(context.caller.conversation).journal.events()
    said = next((event.text for event in reversed(events) if isinstance(event, UserSaid)), "")
    # Quoted lines are someone else's words.
    return any(holds(line, name) for line in said.splitlines() if not line.lstrip().startswith(">"))


class CalledRun:
    def __init__(self, plan: RunPlan, context: Context, services: Services, conversations: Conversations) -> None:
        """`services` are whole, since each step of the routine is planned and judged by itself."""
        self._plan, self._context, self._services, self._conversations = plan, context, services, conversations
        # What the model wrote may hold anything that it has read.
        self._carried = context.guard.sources() if plan.inputs or plan.rows else frozenset[str]()
        caller = (context.caller.parent or context).caller
        self._chat = conversations.get(caller.conversation) if caller.conversation else None
        self._current: Conversation | None = None
        self._asking: dict[str, asyncio.Task[None]] = {}
        self._stop: Callable[[], Awaitable[None]] = lambda: asyncio.sleep(0)

    async def run(self) -> ToolResult:
        if RoutineFiles(self._services.paths).read(self._plan.name) != self._plan.checked:
            raise TabwrightError("stale", phrase("routine_changed"))
        listeners = self._chat.listeners if self._chat else []
        listeners.append(self._follow_pause)
        try:
            fields = await (self._run_table() if self._plan.rows else self._run_once())
        finally:
            listeners.remove(self._follow_pause)
        troubles = [] if fields["outcome"] == "succeeded" else [f"{fields['outcome']}: {fields['message']}"]
        return ToolResult(self._services.secrets.redact_data(fields), troubles=troubles)

    async def _run_once(self) -> dict[str, Any]:
        name, routine = self._plan.name, self._plan.checked
        conversation = self._conversations.new(routine.permissions.mode if _acts(routine) else "read", name)
        replay = Replay(name, self._services, self._conversations, routine=routine, conversation=conversation)
        self._attend(conversation)
        replay.can_be_shown = self._context.caller.relay is not None
        self._stop = conversation.stop
        run = await self._ended(await replay.start(self._plan.inputs))
        progress = replay.progress
        readings = [(routine.steps[reading.step], reading.text) for reading in progress.readings]
        more = {
            "run": conversation.id,
            "said": run.said,
            "kept": [_shortened(watching.value_of(step, text)) for step, text in readings if reads(step.tool)],
            "downloads": [{"path": path} for path in progress.downloads.values() if path],
        }
        return _outcome_of(run) | {field: value for field, value in more.items() if value}

    async def _run_table(self) -> dict[str, Any]:
        # An idle host loads nothing that reads tables.
        from tabwright.routines.preview import TableFile
        from tabwright.routines.rows import TableRun

        plan = self._plan
        file = TableFile(PurePosixPath(plan.rows).name, await self._services.workspace.read(plan.rows))
        choices = TableChoices(inputs=plan.inputs)
        table_run = await TableRun.of(plan.name, file, choices, self._services, self._conversations)
        if problems := table_run.preview.problems():
            said = phrase("table_called_with_problems", problems=problems[:MAX_NAMED_ROWS])
            raise TabwrightError("invalid_arguments", said)
        table_run.on_conversation, self._stop, view = self._attend, table_run.stop, table_run.view
        run = await self._ended(await table_run.start())
        self._relay(Done(run.message))
        used = {source.column for source in view.inputs}
        troubled = [row for row in view.rows if row.state in ("failed", "unknown")][:MAX_NAMED_ROWS]
        more = {
            "path": view.path,
            "rows": [{"row": row.number, "outcome": row.state, "message": row.message} for row in troubled],
            "unused_columns": [name for at, name in enumerate(view.columns) if at not in used],
            "inputs_without_column": [source.name for source in view.inputs if source.column is None],
            "warning": " ".join(map(str, view.notes)),
        }
        return _outcome_of(run) | {field: value for field, value in more.items() if value}

    async def _ended(self, task: "asyncio.Task[Run]") -> Run:
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            await self._stop()
            await task
            raise

    def _follow_pause(self, event: Event) -> None:
        """The chat's Pause holds the routine too, and a table's next row."""
        if self._chat and self._current and self._current.agent.pause.is_wanted != self._chat.agent.pause.is_wanted:
            self._current.set_paused(paused=self._chat.agent.pause.is_wanted)

    def _attend(self, conversation: Conversation) -> None:
        context, scope = self._context, conversation.scope
        for source in self._carried:
            scope.learn(Fact("source", source))
            for site in sites_of(self._plan.checked):  # the caller's guard has allowed these
                scope.grants.add(Grant("send", site, source), conversation.id)
        conversation.questions.are_relayed, self._current = True, conversation
        if context.caller.relay is None:
            conversation.leave_unattended()

        def listen(event: Event) -> None:
            if isinstance(event, Question | Approval):
                self._asking[event.id] = asyncio.create_task(self._put(event, conversation))
            elif isinstance(event, Answered):
                if asking := self._asking.pop(event.id, None):
                    asking.cancel()
            elif isinstance(event, Paused):
                if self._chat and event.state == "held":
                    self._chat.emit(event)
            elif isinstance(event, Done | Failed):
                # The user may go on with that conversation, long after this call.
                asyncio.get_running_loop().call_soon(conversation.listeners.remove, listen)
                conversation.questions.are_relayed = False
                context.guard.saw_sources(scope.sources)
                if not self._plan.rows:
                    self._relay(event)
            elif isinstance(event, Receipt):
                context.caller.adopt_changes(changes_in(conversation.journal.all_entries(), event.id))
            elif not isinstance(event, UserSaid | Status):
                self._relay(event)

        conversation.listeners.append(listen)

    async def _put(self, question: Question | Approval, conversation: Conversation) -> None:
        relay = self._context.caller.relay
        answer = await relay(question) if relay else None
        self._asking.pop(question.id, None)
        if answer is None and isinstance(question, Question):
            await self._stop()
        elif question.id in conversation.questions.open:
            conversation.questions.answer(question.id, "deny" if answer is None else answer)

    def _relay(self, event: Event) -> None:
        if isinstance(event, SubAgentEvent) or self._context.caller.parent:  # they don't nest
            return
        if isinstance(event, ToolFinished) and self._plan.rows and not event.is_error:
            event = msgspec.structs.replace(event, result={})  # its row's conversation has it
        self._context.caller.emit(SubAgentEvent(self._context.call_id, self._plan.name, event))


def _outcome_of(run: Run) -> dict[str, Any]:
    return {"outcome": run.result if run.result in ("succeeded", "unknown") else "failed", "message": run.message}


def _shortened(text: str) -> str:
    return text if len(text) <= MAX_KEPT_CHARS else f"{text[:MAX_KEPT_CHARS]}… ({len(text):,} characters in all)"
