"""One conversation: its runs, its questions, and its place in the history."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack, suppress
from typing import Literal

from msgspec import UNSET

from tabwright.agent.agent import Agent
from tabwright.agent.drivers import driver_for, run_agent
from tabwright.agent.journal import Journal
from tabwright.agent.known_routines import fitting_routines
from tabwright.agent.pause import Pause
from tabwright.agent.permissions.guard import ModelGuard
from tabwright.agent.permissions.scope import Scope
from tabwright.agent.questions import Questions
from tabwright.agent.receipts.items import receipt_of, unreported
from tabwright.agent.receipts.ledger import Ledger
from tabwright.agent.subagents import SubAgents
from tabwright.agent.toolbox import Toolbox
from tabwright.agent.transcript import Transcript
from tabwright.agent.user_input import UserInput, for_model, title_of
from tabwright.agent.versions import Versions
from tabwright.errors import TabwrightError, as_known
from tabwright.events import (
    Answered,
    Approval,
    Done,
    Emit,
    Event,
    Failed,
    Question,
    Resumed,
    Status,
    Steering,
    SubAgentEvent,
    ToolCalled,
    ToolFinished,
    Usage,
    UserSaid,
)
from tabwright.phrases import Phrase, joined, phrase
from tabwright.store.entries import Delivered, Entry, Fact, Rewound, Shown, Switched
from tabwright.store.grants import GrantStore
from tabwright.store.history import Heading, History
from tabwright.store.locks import held_lock
from tabwright.store.messages import AssistantMessage
from tabwright.store.settings import Mode
from tabwright.tools.context import Caller
from tabwright.tools.guard import Guard
from tabwright.tools.nesting import ScriptProgress
from tabwright.tools.result import ToolResult
from tabwright.tools.services import Services
from tabwright.tools.tasks import tasks_in

Script = Callable[[], Awaitable[Done | None]]
# What events don't tell: another title, mode or state of the run; other events than those so far; or that it is gone.
Change = Literal["heading", "events", "deleted"]

INTERRUPTED = Failed.of(TabwrightError("interrupted", phrase("run_interrupted")))
RUNS_ELSEWHERE = phrase("runs_elsewhere")
ONLY_ATTACHMENTS = "(attached)"


class Conversation:
    def __init__(
        self, services: Services, toolbox: Toolbox, history: History, grants: GrantStore, heading: Heading
    ) -> None:
        self._services, self._history = services, history
        self.id = heading.id
        self.listeners: list[Emit] = []
        self.on_change: Callable[[Change], None] = lambda change: None
        self.journal = Journal(history, heading)
        self.questions = Questions(self.emit)
        self.scope = Scope(heading.id, heading.mode, services.config, grants, self.journal.record, self._hide)
        self.agent = Agent(
            services,
            toolbox,
            Transcript(self._record),
            Caller(self.emit, ask=self.questions.ask, relay=self.questions.ask, conversation=heading.id),
            ModelGuard(self.scope, self.questions.approve),
            self._over_budget,
            Ledger(services, heading.id, lambda: self.journal.heading.title, self.journal.record),
            Pause(services.browser, self.emit, self._tabs_of_run),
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
        self.runs_elsewhere = False  # by the history: another process began a run, and has not ended it
        self._steering: list[UserSaid] = []  # sent during this run, and not yet given to the model
        self._tokens = 0
        self._closing = False
        self._status: Status | None = None

    @property
    def running(self) -> bool:
        return self._run is not None

    @property
    def can_unload(self) -> bool:
        is_busy = self.running or self.runs_elsewhere or self.questions.open
        return not is_busy and self.journal.is_saved

    def leave_unattended(self) -> None:
        """Nobody can be asked, so every approval is refused."""
        self.agent.caller.ask = self.agent.caller.relay = None
        self.agent.guard = ModelGuard(self.scope, None)

    def require_not_elsewhere(self) -> None:
        self.refresh()
        if self.runs_elsewhere:
            raise TabwrightError("busy", RUNS_ELSEWHERE)

    def set_mode(self, mode: Mode) -> None:
        self.require_not_elsewhere()  # that run would go on in its own mode
        self._history.set_mode(self.id, mode)
        self.scope.mode = self.journal.heading.mode = mode
        self.on_change("heading")

    def rename(self, title: str) -> None:
        self._history.rename(self.id, title)
        self.journal.heading.title = title
        self.on_change("heading")

    def events(self) -> list[Event]:
        return self.view()[0]

    def view(self) -> tuple[list[Event], dict[str, list[str]]]:
        """What a page that opens now needs: all events so far, and the versions of the messages among them."""
        self.refresh()
        versions = self.journal.versions()
        events = self.journal.events(versions)
        if self._status and self.running:
            events.append(self._status)
        return events, versions.choices()

    def refresh(self) -> None:
        """Reads what is stored, and closes a run that a dead process left open."""
        if not self.running:
            self._catch_up()
            if self.runs_elsewhere and (lock := self._lock()):
                with lock:
                    self._recover()

    def send(self, message: UserInput, script: Script | None = None, *, steers: bool = False) -> None:
        """Starts a run or, during one, answers its open question or else steers it at its next step.

        A run begins with `script`, if there is one. The model is asked only if that gives no ending.
        """
        if (question := self.questions.first_question) and not (steers and self.running):
            if self.running and message.has_attachments:
                self._steer(message.without_text())
            self.questions.answer(question.id, message.said.text.strip() or ONLY_ATTACHMENTS)
        elif self.running:
            self._steer(message)
            self.set_paused(paused=False)
        else:
            self._start(lambda: self._add(message, is_scripted=script is not None), script)

    def send_instead(self, message_id: str, message: UserInput) -> None:
        """Starts a run on another version of one of the user's messages. The earlier version is kept."""

        def add() -> None:
            self._services.config.validate()
            first = self._move(Rewound(message_id))
            self._add(message)
            self._retitle(first)

        self._require_idle()
        self._start(add)

    def switch_to(self, message_id: str) -> None:
        """Shows the version that holds this message, and goes on from it."""
        self._require_idle()
        with self._required_lock():
            self._recover()
            first = self._move(Switched(message_id))
            self.journal.try_save()
            self._retitle(first)

    def resume(self, script: Script | None = None) -> None:
        def nudge() -> None:
            transcript = self.agent.transcript
            if not transcript.messages and not transcript.queue:
                raise TabwrightError("invalid_arguments", phrase("nothing_to_resume"))
            self.emit(Resumed())
            if not transcript.queue and isinstance(transcript.messages[-1], AssistantMessage):
                transcript.note("go on from where you stopped. If your reply was cut, go on from its last character.")

        if not self.running:
            self._start(nudge if script is None else lambda: self.emit(Resumed()), script)

    def set_paused(self, *, paused: bool) -> None:
        if self.running:
            self.agent.pause.set(paused=paused)

    def _tabs_of_run(self) -> tuple[list[int], Guard]:
        default = self.agent.caller.default_tab
        used = [tab_id for tab_id in self.agent.ledger.tabs.used if tab_id != default]
        return used if default is None else [*used, default], self.agent.guard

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
        if self.journal.show(event) and not isinstance(event, UserSaid | Steering):
            self.journal.try_save()
        self._tell(event)

    def _tell(self, event: Event) -> None:
        for listener in self.listeners:
            listener(event)

    def _record(self, entry: Entry) -> None:
        if isinstance(entry, Delivered):
            self._place_steering()
        self.journal.record(entry)

    def _hide(self, secret: str) -> None:
        title = self.journal.heading.title
        self.journal.hide(secret)
        if self.journal.heading.title != title:
            self.on_change("heading")

    def _place_steering(self) -> None:
        """Tells listeners of these messages at the place where `Versions` puts them."""
        while self._steering:
            self._tell(self._steering.pop(0))

    def _add(self, message: UserInput, *, is_scripted: bool = False) -> None:
        self._services.config.validate()  # a broken file refuses the message before any of it is kept
        self.journal.heading.title = self.journal.heading.title or title_of(message.said)
        self.emit(Steering(message.said) if self.running else message.said)
        self.scope.user_wrote(message.said.text, (tab.url for tab in message.said.tabs))
        urls = [tab.url for tab in message.said.tabs]
        is_offered = not is_scripted and self.agent.toolbox.is_enabled("run_routine")
        routines = fitting_routines(self._services.paths, message.said.text, urls) if is_offered else []
        self.agent.transcript.enqueue(for_model(message, self.agent.guard, routines))
        self.agent.caller.default_tab = message.default_tab(self.agent.caller.default_tab, self.scope.own_tabs)

    def _steer(self, message: UserInput) -> None:
        self._add(message)
        self._steering.append(message.said)
        self.journal.try_save()

    def _require_idle(self) -> None:
        if self.running:
            raise TabwrightError("busy", phrase("run_under_way"))

    def _move(self, entry: Rewound | Switched) -> UserSaid | None:
        """Turns to another version. Gives the first message of the one that it leaves."""
        versions = self.journal.versions()
        if entry.message not in versions:
            raise TabwrightError("not_found", phrase("message_not_found"))
        self._stop_warming()
        self.journal.record(entry)
        self.agent.caller.default_tab = None
        self.agent.missing_tools = []  # their notices may be only in the version that it leaves
        self._restore()
        return _first_message(versions)

    def _retitle(self, old_first: UserSaid | None) -> None:
        """A title that the user didn't choose follows the first message."""
        first, title = _first_message(self.journal.versions()), self.journal.heading.title
        if first and old_first and title == title_of(old_first) and title != title_of(first):
            with suppress(TabwrightError):  # the run will say that the history can't be written
                self.rename(title_of(first))

    def _start(self, prepare: Callable[[], None], script: Script | None = None) -> None:
        async def run() -> Done:
            try:
                done = (await script() if script else None) or await run_agent(self.agent)
                # A job that goes on, after Continue or the user's next words, needs its tabs.
                if (
                    done.reason == "finished"
                    and done.outcome in (UNSET, "succeeded")
                    and not self.agent.transcript.queue
                ):
                    for tab_id in await self.agent.ledger.tabs.tidy():
                        self.agent.caller.forget_tab(tab_id)
                return done
            finally:
                self.agent.pause.end_run()
                await self._emit_receipt()

        with self._required_lock() as lock:
            self._recover()
            prepare()
            self.journal.try_save()
            held = lock.pop_all()
        self._stop_warming()
        self._tokens = 0
        self._ended.clear()
        self._run = asyncio.create_task(run())
        self._run.add_done_callback(lambda run: self._finish(run, held))
        self.on_change("heading")

    async def _emit_receipt(self) -> None:
        closing = asyncio.create_task(self.agent.ledger.close())
        while not closing.done():
            with suppress(asyncio.CancelledError):  # the run is over, and Stop must not cost it its receipt
                await asyncio.shield(closing)
        if not closing.cancelled() and (receipt := closing.result()):
            self.emit(receipt)

    def _finish(self, run: asyncio.Task[Done], lock: ExitStack) -> None:
        if run.cancelled():
            self._ending = INTERRUPTED if self._closing else Done("", "stopped")
        elif isinstance(error := run.exception(), Exception):
            self._ending = Failed.of(as_known(error).with_texts(self._services.secrets.redact))
        else:
            self._ending = run.result()
        self._run = None
        with lock:
            self._place_steering()
            self.emit(self._ending)
        self.on_change("heading")
        self._ended.set()
        if isinstance(self._ending, Done) and self._ending.reason == "finished" and self.agent.transcript.queue:
            self.resume()  # the user wrote in the instant that the run ended

    def _catch_up(self) -> None:
        before = self.journal.heading
        has_news = self.journal.catch_up()
        self.scope.mode = self.journal.heading.mode
        if has_news:
            self._restore()
        elif self.journal.heading != before:
            self.on_change("heading")

    def _restore(self) -> None:
        """Makes all that is kept in memory follow the stored version on show."""
        versions = self.journal.versions()
        self.agent.transcript.clear()
        self.scope.clear()
        for entry in versions.entries() + versions.undelivered:
            self.agent.transcript.restore(entry)
            if isinstance(entry, Fact):
                self.scope.restore(entry)
            elif isinstance(entry, Shown) and isinstance(entry.event, ToolFinished) and self.scope.sources:
                # The history doesn't say which results were private, so all since the first source count.
                self.scope.queries.remember(entry.event.result)
        self.agent.caller.tasks = tasks_in(self.journal.events(versions))
        self.runs_elsewhere = versions.in_run
        self.on_change("events")

    def _recover(self) -> None:
        """Needs the lock, which shows that whoever began an open run is dead."""
        self._catch_up()
        if not self.runs_elsewhere:
            return
        events = self.journal.events()
        for question in _unanswered(events):
            self.emit(Answered(question, None))
        shown = {event.id for event in events if isinstance(event, ToolCalled)}
        for call in self.agent.transcript.unanswered():
            if call.id not in shown:
                self.emit(ToolCalled(call.id, call.name, call.arguments))
            cut_off = TabwrightError("interrupted", joined(phrase("call_interrupted"), _progress_of(call.id, events)))
            self.agent.answer(call, ToolResult.failure(cut_off))
        if receipt := receipt_of(unreported(self.journal.all_entries())):
            self.emit(receipt)
        self.emit(INTERRUPTED)
        self.runs_elsewhere = False
        self.on_change("events")

    def _required_lock(self) -> ExitStack:
        if lock := self._lock():
            return lock
        raise TabwrightError("busy", RUNS_ELSEWHERE)

    def _lock(self) -> ExitStack | None:
        """None while another process runs this conversation."""
        return held_lock(self._services.paths.private("locks") / f"{self.id}.lock")

    def _over_budget(self) -> bool:
        budget = self._services.config.settings.agent.budget_tokens
        return budget is not None and self._tokens >= budget


def _first_message(versions: Versions) -> UserSaid | None:
    events = (entry.event for entry in versions.entries() if isinstance(entry, Shown))
    return next((event for event in events if isinstance(event, UserSaid)), None)


def _progress_of(call_id: str, events: Sequence[Event]) -> Phrase | None:
    """Of a script. A model may have given an earlier call the same id."""
    calls = [event for event in events if isinstance(event, ToolCalled | ToolFinished)]
    since = max((at for at, event in enumerate(calls) if event.id == call_id), default=0)
    inner = [event for event in calls[since:] if event.parent == call_id]
    return ScriptProgress(inner).told() if inner else None


def _unanswered(events: Sequence[Event]) -> list[str]:
    answered = {event.id for event in events if isinstance(event, Answered)}
    return [event.id for event in events if isinstance(event, Question | Approval) and event.id not in answered]
