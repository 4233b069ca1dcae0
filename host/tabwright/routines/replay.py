"""Running a routine: step by step without a model, and by the agent from a step that no longer fits."""

import asyncio
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal
from weakref import WeakKeyDictionary

from tabwright.agent.conversation import Conversation
from tabwright.agent.conversations import Conversations
from tabwright.agent.drivers import run_agent
from tabwright.agent.markdown import literal
from tabwright.agent.user_input import UserInput
from tabwright.bridge.protocol.pages import BrowserSession
from tabwright.bridge.protocol.tabs import CloseTab, ListTabs
from tabwright.errors import TabwrightError
from tabwright.events import Answered, Approval, Done, Event, Failed, Notice, Question, Text, ToolFinished, UserSaid
from tabwright.routines import permissions, watching
from tabwright.routines.calls import calls_in, commits, reads, step_activates
from tabwright.routines.checking import in_plain_words
from tabwright.routines.hand_over import has_taken_effect, judge_agent, note_for_agent
from tabwright.routines.judging import Misfit, Verdict
from tabwright.routines.performer import Performer
from tabwright.routines.progress import Progress, Row, changes_of, progress_in
from tabwright.routines.recording import RUN_OPENING
from tabwright.routines.run_log import RunLog
from tabwright.routines.values import plain_values, secret_values
from tabwright.store.entries import Replayed, Shown
from tabwright.store.messages import AssistantMessage
from tabwright.store.routines import Routine, RoutineFiles, RoutineStep
from tabwright.store.runs import ChangedValue, RowState, Run
from tabwright.tools.services import Services

MAX_READ_SHOWN = 300
CUT_OFF = ("aborted", "interrupted", "timeout")

# For Continue. They are never stored.
_secrets_of: WeakKeyDictionary[Conversation, dict[str, str]] = WeakKeyDictionary()


class Replay:
    def __init__(
        self,
        name: str,
        services: Services,
        conversations: Conversations,
        *,
        routine: Routine | None = None,
        conversation: Conversation | None = None,
    ) -> None:
        self._services, self._conversations = services, conversations
        routine = routine or RoutineFiles(services.paths).read(name)
        self.conversation = conversation or conversations.new(routine.permissions.mode, name)
        self.progress = Progress(name, routine, {}, time.time())
        self.earlier_runs: Sequence[str] = ()  # conversations whose grants hold here too
        self.on_note: Callable[[Run], None] = lambda run: None
        self._secrets: dict[str, str] = {}
        self._stored: dict[str, Any] = {}
        self._log: RunLog | None = None
        self._verdict: Verdict | None = None
        self._changes: list[ChangedValue] = []
        self._is_agent_at_work = False

    @classmethod
    def unfinished(
        cls, conversation: Conversation, services: Services, conversations: Conversations
    ) -> "Replay | None":
        """The run that ended early in this conversation, unless the user has written since."""
        entries = conversation.journal.entries()
        progress = progress_in(entries)
        if progress is None or progress.is_over or conversation.running:
            return None
        if sum(isinstance(one, Shown) and isinstance(one.event, UserSaid) for one in entries) > 1:
            return None
        replay = cls(progress.name, services, conversations, routine=progress.routine, conversation=conversation)
        replay.progress = progress
        return replay

    async def start(
        self, inputs: Mapping[str, str], *, in_background: bool = False, row: Row | None = None
    ) -> "asyncio.Task[Run]":
        """Gives the task that ends with the run, and puts it in the history of runs."""
        progress = self.progress
        progress.values = plain_values(progress.name, progress.routine, inputs)
        progress.in_background, progress.row = in_background, row
        self._secrets = await secret_values(progress.name, progress.routine, inputs, self._services.secrets)
        given = "".join(f"\n> {name}: {value!r}" for name, value in progress.values.items())
        said = UserSaid(uuid.uuid4().hex, f"{RUN_OPENING}{progress.name}”.{given}")
        self.conversation.send(UserInput(said), self._play)
        return self._follow()

    async def resume(self) -> "asyncio.Task[Run]":
        progress = self.progress
        if row := progress.row:
            state = self._conversations.runs.row(progress.name, row.table, row.key)
            if state is None or state.conversation != self.conversation.id:
                raise TabwrightError("invalid_arguments", "This row has been run again since.")
        given = _secrets_of.get(self.conversation, {})
        self._secrets = await secret_values(progress.name, progress.routine, given, self._services.secrets)
        self.conversation.resume(self._play)
        return self._follow()

    def _follow(self) -> "asyncio.Task[Run]":
        progress, conversation = self.progress, self.conversation
        _secrets_of[conversation] = self._secrets
        if not progress.row:
            self._log = RunLog(progress.name, progress.began, self._services.paths, self._conversations.runs)
        conversation.listeners.append(self._listen)
        return asyncio.create_task(self._record())

    def _listen(self, event: Event) -> None:
        if isinstance(event, Question | Approval | Answered):
            with suppress(TabwrightError):  # the run itself will say that the history can't be written
                self._note()

    async def _record(self) -> Run:
        try:
            ending = await self.conversation.ended()
            is_stopped = isinstance(ending, Done) and ending.reason == "stopped"
            if isinstance(ending, Failed) and not self._verdict:
                self._verdict = self._cut_off(in_plain_words(TabwrightError(ending.code, ending.message)))
            elif is_stopped and not self._verdict:
                self._verdict = self._cut_off("It was stopped.")
            run = self._note("stopped" if is_stopped else "ended")
        finally:
            self.conversation.listeners.remove(self._listen)
            if self._log:
                self._log.close()
        if self.progress.in_background and not is_stopped:
            await self.close_tabs()
        return run

    async def close_tabs(self) -> None:
        for tab_id in list(self.conversation.scope.own_tabs):
            with suppress(TabwrightError):  # it is closed already
                await self._services.browser.request(CloseTab(tab_id))

    async def _play(self) -> Done:
        agent, progress = self.conversation.agent, self.progress
        if not progress.misfit:
            agent.transcript.deliver()
        permissions.apply(progress.name, progress.routine, self.conversation.scope, self.earlier_runs)
        self._save()
        agent.caller.tool_names = await agent.toolbox.enabled()
        try:
            await self._require_tabs()
            if not progress.misfit:
                agent.transcript.deliver()
                await self._replay_steps()
        except Verdict as verdict:
            progress.acting_since = progress.acting_since if verdict.outcome == "unknown" else 0
            earlier = " What it did before that has taken effect." if progress.has_committed else ""
            return self._end(Verdict(verdict.outcome, f"{self._where}: {verdict.reason}{earlier}", verdict.said))
        except Misfit as misfit:
            progress.misfit = f"{self._where} no longer fits. {misfit}"
            self.conversation.emit(Notice(f"{progress.misfit} The agent takes over."))
            agent.transcript.note(*note_for_agent(progress, progress.misfit))
        except (asyncio.CancelledError, TabwrightError):
            self._note_break()
            raise
        if progress.misfit:
            return await self._hand_over()
        return self._end(self._success())

    async def _replay_steps(self) -> None:
        progress, steps = self.progress, self.progress.routine.steps
        performer = Performer(self.conversation, progress, self._secrets, self._save)
        while progress.done < len(steps):
            step = steps[progress.done]
            at_first_field = progress.done > 0 and steps[progress.done - 1].tool not in ("fill", "type_text")
            count = _login_steps(steps[progress.done :]) if at_first_field else 0
            if count and await performer.is_logged_in(step):
                progress.done += count
                continue
            if not progress.acting_since or not await performer.settle_doubt(step):
                progress.acting_since = 0
                await performer.perform(step)
            progress.has_committed |= commits(step)
            progress.done, progress.acting_since = progress.done + 1, 0
            self._save()
        await performer.await_downloads()

    async def _require_tabs(self) -> None:
        """Before a run goes on. After a restart of the browser, a tab's id means another tab."""
        progress, browser = self.progress, self._services.browser
        if not any(step.tab for step in progress.routine.steps):
            return
        session = await browser.request(BrowserSession())
        needed = {progress.tabs.get(step.tab or 0) for step in progress.routine.steps[progress.done :]} - {None}
        if progress.tabs and (
            session != progress.session or needed - {one.id for one in await browser.request(ListTabs())}
        ):
            if self.may_have_acted():
                raise Verdict("unknown", "Its tabs are gone, and what it has done is not repeated.")
            progress.start_again(len(calls_in(self.conversation.journal.entries())))
        progress.session = session
        self.conversation.scope.own_tabs.update(progress.tabs.values())

    async def _hand_over(self) -> Done:
        progress, agent = self.progress, self.conversation.agent
        if not agent.transcript.queue:
            agent.transcript.note("go on from where you stopped.")
        self._is_agent_at_work = True
        self._save()
        try:
            ending = await run_agent(agent)
        finally:
            self._is_agent_at_work = False
        calls = calls_in(self.conversation.journal.entries())[progress.own_calls :]
        verdict = judge_agent(progress.routine.steps[progress.done :], calls, progress)
        if ending.reason != "finished" or (self._was_cut_off() and verdict.outcome == "failed"):
            verdict = self._cut_off("The agent did not finish.")
        self._verdict = verdict
        progress.is_over = ending.reason == "finished"
        self._save()
        self.conversation.emit(Notice(_in_full(verdict)))
        return Done(ending.text, ending.reason, verdict.outcome)

    def _success(self) -> Verdict:
        progress, steps = self.progress, self.progress.routine.steps
        runs = self._conversations.runs
        if not progress.row:
            self._changes = watching.changes_in(
                progress.name, progress.routine, progress.values, progress.readings, runs
            )
        last = progress.readings[-1] if progress.readings and reads(steps[-1]) else None
        value = watching.value_of(steps[-1], last.text) if last else ""
        return Verdict("succeeded", f"All {len(steps)} steps were done.", value if len(value) <= MAX_READ_SHOWN else "")

    def _end(self, verdict: Verdict) -> Done:
        self._verdict, self.progress.is_over = verdict, True
        self._save()
        changed = [f"Changed: {one.old or '(nothing)'} → {one.new or '(nothing)'}" for one in self._changes]
        text = "\n\n".join([_in_full(verdict), *changed])
        self.conversation.agent.transcript.add(AssistantMessage(literal(text)))
        self.conversation.emit(Text(literal(text)))
        return Done(text, outcome=verdict.outcome)

    def _note_break(self) -> None:
        """Continue goes on with the steps. If the user writes instead, the agent knows what is left."""
        progress, transcript = self.progress, self.conversation.agent.transcript
        if self._was_never_allowed():
            progress.acting_since = 0
        if not transcript.queue:
            transcript.note(note_for_agent(progress, "The run broke off. Only if the user asks you to go on:")[0])
            transcript.deliver()
        with suppress(TabwrightError):
            self._save()

    def _was_never_allowed(self) -> bool:
        """Whether the step was stopped while it waited for its first approval."""
        events = self.conversation.journal.events()[-3:]
        kinds = [type(event) for event in events]
        is_unanswered = kinds == [Approval, Answered, ToolFinished] and getattr(events[1], "answer", "") is None
        is_before_call = is_unanswered and getattr(events[0], "tool", "") == self._step.tool
        return is_before_call and not step_activates(self._step)  # a page tells by itself whether a click began

    def _was_cut_off(self) -> bool:
        """Whether a call ended without telling what it had done."""
        results = [one.result for one in self.conversation.journal.events() if isinstance(one, ToolFinished)]
        return any(isinstance(one, dict) and one.get("code") in CUT_OFF for one in results)

    def _is_in_doubt(self) -> bool:
        progress = self.progress
        if not progress.misfit:
            return bool(progress.acting_since) and commits(self._step)
        calls = calls_in(self.conversation.journal.entries())[progress.own_calls :]
        return self._is_agent_at_work or has_taken_effect(calls) or self._was_cut_off()

    def may_have_acted(self) -> bool:
        return self.progress.has_committed or self._is_in_doubt()

    def _cut_off(self, cause: str) -> Verdict:
        """The verdict on a run that ends now."""
        if self.progress.misfit:
            return Verdict("unknown" if self._is_in_doubt() else "failed", cause)
        if self._is_in_doubt():
            return Verdict("unknown", f"{self._where}: {cause} Whether it took effect is unknown.")
        if self.progress.done == len(self.progress.routine.steps):
            return Verdict("unknown" if self.progress.has_committed else "failed", f"After its last step: {cause}")
        return Verdict("failed", f"{self._where}: {cause}")

    def _save(self) -> None:
        """Raises if it can't, so that nothing takes effect unrecorded."""
        entry: Replayed = changes_of(self.progress, self._stored)
        self.conversation.journal.record(entry)
        self.conversation.journal.save()
        self._note()

    def _note(self, state: Literal["stopped", "ended"] | None = None) -> Run:
        progress, runs = self.progress, self._conversations.runs
        verdict = self._verdict or self._cut_off("Tabwright or its browser stopped.")
        how: Literal["replayed", "handed_over", "failed"] = "replayed" if verdict.outcome == "succeeded" else "failed"
        run = Run(
            progress.began,
            self.conversation.id,
            "handed_over" if progress.misfit else how,
            self._services.secrets.redact(f"{progress.misfit} {verdict.reason}".strip()),
            verdict.outcome,
            state or ("waiting" if self.conversation.questions.open else "running"),
            self._services.secrets.redact(verdict.said),
            self._changes,
        )
        if progress.row:
            may_repeat = verdict.outcome == "failed" and not self.may_have_acted()
            row = RowState(verdict.outcome, f"{run.message} {run.said}".strip(), may_repeat, run.conversation)
            runs.set_row(progress.name, progress.row.table, progress.row.key, row)
        elif self._log:
            self._log.note(run)
        self.on_note(run)
        return run

    @property
    def _step(self) -> RoutineStep:
        steps = self.progress.routine.steps
        return steps[min(self.progress.done, len(steps) - 1)]

    @property
    def _where(self) -> str:
        return f"Step {min(self.progress.done + 1, len(self.progress.routine.steps))}"


def _in_full(verdict: Verdict) -> str:
    opening = {"succeeded": "", "failed": "The run failed. ", "unknown": "The outcome is unknown. "}[verdict.outcome]
    return f"{opening}{verdict.reason} “{verdict.said}”" if verdict.said else opening + verdict.reason


def _login_steps(steps: Sequence[RoutineStep]) -> int:
    """How many of the first steps only log in: a name, a password, and sending them."""
    has_password = False
    for count, step in enumerate(steps[:4], 1):
        has_password |= bool(step.find) and step.find[0].role == "password"
        if step_activates(step):
            return count if has_password and step.expect and not step.expect.commits else 0
        if step.tool not in ("fill", "type_text"):
            break
    return 0
