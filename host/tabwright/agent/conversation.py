"""One conversation: its runs, its questions, and its place in the history."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack, suppress

from tabwright.agent.agent import Agent
from tabwright.agent.batch import UNKNOWN_OUTCOME
from tabwright.agent.drivers import driver_for, run_agent
from tabwright.agent.journal import Journal
from tabwright.agent.permissions.guard import ModelGuard
from tabwright.agent.permissions.scope import Scope
from tabwright.agent.questions import Questions
from tabwright.agent.subagents import SubAgents
from tabwright.agent.toolbox import Toolbox
from tabwright.agent.transcript import Transcript
from tabwright.agent.user_input import UserInput, for_model, title_of
from tabwright.errors import TabwrightError, as_known
from tabwright.events import (
    Answered,
    Approval,
    Done,
    Emit,
    Event,
    Failed,
    Question,
    Status,
    SubAgentEvent,
    TasksChanged,
    ToolCalled,
    Usage,
    UserSaid,
)
from tabwright.store.entries import Fact, Shown
from tabwright.store.grants import GrantStore
from tabwright.store.history import Heading, History
from tabwright.store.messages import AssistantMessage
from tabwright.store.settings import Mode
from tabwright.tools.context import Caller
from tabwright.tools.result import ToolResult
from tabwright.tools.services import Services

Script = Callable[[], Awaitable[Done | None]]

INTERRUPTED = "Tabwright or its browser stopped during this run. Every finished step is kept."


class Conversation:
    def __init__(
        self, services: Services, toolbox: Toolbox, history: History, grants: GrantStore, heading: Heading
    ) -> None:
        self._services, self._history = services, history
        self.id = heading.id
        self.listeners: list[Emit] = []
        self.sequence = 0
        self.journal = Journal(history, heading)
        self.questions = Questions(self.emit)
        self.scope = Scope(heading.id, heading.mode, services.config, grants, self.journal.record)
        self.agent = Agent(
            services,
            toolbox,
            Transcript(self.journal.record),
            Caller(self.emit, ask=self.questions.ask),
            ModelGuard(self.scope, self.questions.approve),
            self._over_budget,
            record=self.journal.record,
            save=self.journal.save,
        )
        self.sub_agents = SubAgents(self.agent)
        self.agent.caller.delegate = self.sub_agents.run
        self._run: asyncio.Task[Done] | None = None
        self._warming: asyncio.Task[None] | None = None
        self._draft: UserInput | None = None
        self._ended = asyncio.Event()
        self._ending: Done | Failed = Done("")
        self._in_run = False  # by the events: one began, here or in another process, and none has ended it
        self._tokens = 0
        self._closing = False
        self._status: Status | None = None

    @property
    def running(self) -> bool:
        return self._run is not None

    @property
    def can_unload(self) -> bool:
        return not self.running and not self.questions.open and self.journal.is_saved

    def leave_unattended(self) -> None:
        """Nobody can be asked, so every approval is refused."""
        self.agent.caller.ask = None
        self.agent.guard = ModelGuard(self.scope, None)

    def set_mode(self, mode: Mode) -> None:
        self._history.set_mode(self.id, mode)
        self.scope.mode = self.journal.heading.mode = mode

    def events(self) -> list[Event]:
        """All so far, as a page that opens now needs them."""
        self.refresh()
        tasks: list[Event] = [TasksChanged(self.agent.caller.tasks)] if self.agent.caller.tasks else []
        return self.journal.events() + tasks + ([self._status] if self._status and self.running else [])

    def refresh(self) -> None:
        """Reads what is stored, and closes a run that a dead process left open."""
        if not self.running:
            self._catch_up()
            if self._in_run and (lock := self._lock()):
                with lock:
                    self._recover()

    def send(self, message: UserInput, script: Script | None = None) -> None:
        """Starts a run or, during one, steers it at its next step.

        A run begins with `script`, if there is one. The model is asked only if that gives no ending.
        """

        def add() -> None:
            self._services.config.validate()  # a broken file refuses the message before any of it is kept
            self.journal.heading.title = self.journal.heading.title or title_of(message)
            self.emit(message.said)
            self.scope.user_wrote(message.said.text, (tab.url for tab in message.said.tabs))
            self.agent.transcript.enqueue(for_model(message, self.agent.guard))
            self.agent.caller.default_tab = message.default_tab(self.agent.caller.default_tab, self.scope.own_tabs)

        if self.running:
            add()
            self.journal.try_save()
        else:
            self._start(add, script)

    def resume(self, script: Script | None = None) -> None:
        def nudge() -> None:
            transcript = self.agent.transcript
            if not transcript.messages and not transcript.queue:
                raise TabwrightError("invalid_arguments", "There is nothing to go on with. Write a message first.")
            if not transcript.queue and isinstance(transcript.messages[-1], AssistantMessage):
                transcript.note("go on from where you stopped.")

        if not self.running:
            self._start(nudge if script is None else lambda: None, script)

    async def ended(self) -> Done | Failed:
        if self.running:
            await self._ended.wait()
        return self._ending

    async def stop(self) -> None:
        if self._run and not self._run.cancelling():
            self._run.cancel()
        await self.ended()

    async def aclose(self) -> None:
        self._closing = True
        self._stop_warming()
        await self.stop()

    async def warm(self, draft: UserInput | None = None) -> None:
        """Has the model read ahead while the user types. A run, or a newer draft, takes over from it."""

        async def read_ahead() -> None:
            with suppress(TabwrightError):  # the run will say what is wrong
                await (await driver_for(self.agent)).warm(for_model(draft, self.agent.guard) if draft else None)

        self._draft = draft
        while self._warming and not self._warming.done():
            await asyncio.wait([self._warming])
        if not self.running and not self._closing and self._draft is draft:
            self._warming = asyncio.create_task(read_ahead())
            await asyncio.wait([self._warming])

    def _stop_warming(self) -> None:
        self._draft = None
        if self._warming:
            self._warming.cancel()

    def emit(self, event: Event) -> None:
        inner = event.event if isinstance(event, SubAgentEvent) else event
        if isinstance(inner, Usage):
            self._tokens += inner.input_tokens + inner.output_tokens
        self._status = event if isinstance(event, Status) else None
        # What the user said is saved with the message for the model, which follows it.
        if self.journal.show(event) and not isinstance(event, UserSaid):
            self.journal.try_save()
        self.sequence += 1
        for listener in self.listeners:
            listener(event)

    def _start(self, prepare: Callable[[], None], script: Script | None = None) -> None:
        async def run() -> Done:
            return (await script() if script else None) or await run_agent(self.agent)

        if not (lock := self._lock()):
            raise TabwrightError("busy", "This conversation is running in another browser or terminal.")
        with lock:
            self._recover()
            prepare()
            self.journal.try_save()
            held = lock.pop_all()
        self._stop_warming()
        self._tokens = 0
        self._ended.clear()
        self._run = asyncio.create_task(run())
        self._run.add_done_callback(lambda run: self._finish(run, held))

    def _finish(self, run: asyncio.Task[Done], lock: ExitStack) -> None:
        if run.cancelled():
            self._ending = Failed(INTERRUPTED, "interrupted") if self._closing else Done("", "stopped")
        elif isinstance(error := run.exception(), Exception):
            known = as_known(error)
            self._ending = Failed(self._services.secrets.redact(known.message), known.code)
        else:
            self._ending = run.result()
        self._run, self._in_run = None, False
        with lock:
            self.emit(self._ending)
        self._ended.set()
        if isinstance(self._ending, Done) and self._ending.reason == "finished" and self.agent.transcript.queue:
            self.resume()  # the user wrote in the instant that the run ended

    def _catch_up(self) -> None:
        for entry in self.journal.news():
            self.agent.transcript.restore(entry)
            if isinstance(entry, Fact):
                self.scope.restore(entry)
            elif isinstance(entry, Shown):
                self._in_run = not isinstance(entry.event, Done | Failed)
        self.scope.mode = self.journal.heading.mode

    def _recover(self) -> None:
        """Needs the lock, which shows that whoever began an open run is dead."""
        self._catch_up()
        if not self._in_run:
            return
        events = self.journal.events()
        for question in _unanswered(events):
            self.emit(Answered(question, None))
        shown = {event.id for event in events if isinstance(event, ToolCalled)}
        for call in self.agent.transcript.unanswered():
            if call.id not in shown:
                self.emit(ToolCalled(call.id, call.name, call.arguments))
            cut_off = TabwrightError("interrupted", f"Tabwright stopped during this call, {UNKNOWN_OUTCOME}")
            self.agent.answer(call, ToolResult.failure(cut_off))
        self.emit(Failed(INTERRUPTED, "interrupted"))
        self._in_run = False

    def _lock(self) -> ExitStack | None:
        """None while another process runs this conversation."""
        from filelock import FileLock, Timeout

        held = ExitStack()
        try:
            held.enter_context(FileLock(self._services.paths.private("locks") / f"{self.id}.lock", blocking=False))
        except Timeout:
            return None
        return held

    def _over_budget(self) -> bool:
        budget = self._services.config.settings.agent.budget_tokens
        return budget is not None and self._tokens >= budget


def _unanswered(events: Sequence[Event]) -> list[str]:
    answered = {event.id for event in events if isinstance(event, Answered)}
    return [event.id for event in events if isinstance(event, Question | Approval) and event.id not in answered]
