"""Running a routine: step by step without a model, and by the agent from a step that no longer fits."""

import asyncio
import time
import uuid
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal
from weakref import WeakKeyDictionary

from tabwright.agent.conversation import Conversation
from tabwright.agent.conversations import Conversations
from tabwright.agent.drivers import run_agent
from tabwright.agent.markdown import literal
from tabwright.agent.permissions.scope import DETAILS
from tabwright.agent.steps import traits_of, writes_of
from tabwright.agent.user_input import UserInput
from tabwright.bridge.protocol.pages import BrowserSession
from tabwright.bridge.protocol.tabs import CloseTab, ListTabs
from tabwright.errors import TabwrightError
from tabwright.events import Answered, Approval, Done, Event, Failed, Notice, Question, UserSaid
from tabwright.phrases import Phrase, joined, phrase, verbatim
from tabwright.routines import keeping, permissions, watching
from tabwright.routines.calls import Call, calls_in, commits, reads, step_activates
from tabwright.routines.hand_over import has_taken_effect, judge_agent, note_for_agent
from tabwright.routines.judging import StepNoLongerMatches, Verdict
from tabwright.routines.logins import Logins
from tabwright.routines.performer import Performer
from tabwright.routines.progress import Progress, Row, changes_of, progress_in
from tabwright.routines.remembered import with_details
from tabwright.routines.run_grants import RunGrants
from tabwright.routines.run_log import RunLog
from tabwright.routines.selecting import innermost
from tabwright.routines.values import plain_values, secret_values
from tabwright.store.entries import Fact, Shown
from tabwright.store.messages import AssistantMessage
from tabwright.store.routines import Routine, RoutineFiles, RoutineStep
from tabwright.store.runs import ChangedValue, RowState, Run
from tabwright.tools.services import Services

MAX_READ_SHOWN = 300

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
        self.can_be_shown = False  # somebody is there to show a step that no longer matches
        self.on_note: Callable[[Run], None] = lambda run: None
        self.before_effect: Callable[[], Awaitable[None]] = lambda: asyncio.sleep(0)
        self._secrets: dict[str, str] = {}
        self._stored: dict[str, Any] = {}
        self._log: RunLog | None = None
        self._verdict: Verdict | None = None
        self._changes: list[ChangedValue] = []

    @classmethod
    def unfinished(
        cls, conversation: Conversation, services: Services, conversations: Conversations
    ) -> "Replay | None":
        """The run that ended early in this conversation, unless the user has written since."""
        entries = conversation.journal.entries()
        progress = progress_in(entries)
        if progress is None or progress.is_over or conversation.running:
            return None
        if sum(isinstance(entry, Shown) and isinstance(entry.event, UserSaid) for entry in entries) > 1:
            return None
        replay = cls(progress.name, services, conversations, routine=progress.routine, conversation=conversation)
        replay.progress = progress
        return replay

    async def start(
        self, inputs: Mapping[str, str], *, in_background: bool = False, row: Row | None = None
    ) -> "asyncio.Task[Run]":
        """Gives the task that ends with the run, and puts it in the history of runs."""
        progress = self.progress
        current = with_details(progress.routine, self._services.paths)
        progress.values = plain_values(progress.name, current, inputs)
        progress.in_background, progress.row = in_background, row
        self._secrets = await secret_values(progress.name, progress.routine, inputs, self._services.secrets)
        given = "".join(f"\n> {name}: {value!r}" for name, value in progress.values.items())
        said = UserSaid(uuid.uuid4().hex, f"Run the routine “{progress.name}”.{given}")
        self.conversation.send(UserInput(said), self._play)
        if any(
            key not in inputs and current.parameters[key] != given for key, given in progress.routine.parameters.items()
        ):
            self.conversation.scope.learn(Fact("source", DETAILS))  # a detail that the recording didn't send
        return self._follow()

    async def resume(self) -> "asyncio.Task[Run]":
        progress = self.progress
        if row := progress.row:
            state = self._conversations.runs.row(progress.name, row.table, row.key)
            if state is None or state.conversation != self.conversation.id:
                raise TabwrightError("invalid_arguments", phrase("row_run_again"))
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
                self._verdict = self._cut_off(ending.phrase or verbatim(ending.message))
            elif is_stopped and not self._verdict:
                self._verdict = self._cut_off(phrase("run_stopped_by_user"))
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
        caller = self.conversation.agent.caller
        performer = Performer(self.conversation, self.progress, self._secrets, self._save, self.before_effect)
        caller.before_execute = performer.before_execute
        scope = self.conversation.scope
        grants = scope.routine = RunGrants(self.progress, scope.grants)
        try:
            if ending := await self._replay(performer):
                return ending
            grants.hand_over()
            return await self._hand_over(performer)
        finally:
            grants.end()
            caller.before_execute = caller.accepted_questions = None

    async def _replay(self, performer: Performer) -> Done | None:
        """None if the agent is to do the rest."""
        agent, progress = self.conversation.agent, self.progress
        if not progress.mismatch:
            agent.transcript.deliver()
        permissions.apply(progress.name, progress.routine, self.conversation.scope, self.earlier_runs)
        self._save()
        agent.caller.tool_names = await agent.toolbox.enabled()
        try:
            await self._require_tabs()
            if not progress.mismatch:
                agent.transcript.deliver()
                await self._replay_steps(performer)
                return self._end(self._in_doubt() or self._success())
        except Verdict as verdict:
            progress.acting_since = progress.acting_since if verdict.outcome == "unknown" else 0
            earlier = phrase("earlier_steps_took_effect") if progress.has_committed else None
            progress.has_committed |= verdict.may_have_stored and commits(self._step)
            return self._end(Verdict(verdict.outcome, self._at_step(joined(verdict.reason, earlier)), verdict.said))
        except StepNoLongerMatches as mismatch:
            progress.mismatch = phrase("step_no_longer_matches", number=self._number, reason=mismatch.reason)
            self.conversation.emit(Notice.of(progress.mismatch))
            agent.transcript.note(*note_for_agent(progress, str(progress.mismatch)))
        except (asyncio.CancelledError, TabwrightError):
            self._note_break()
            raise
        return None

    async def _replay_steps(self, performer: Performer) -> None:
        progress, steps = self.progress, self.progress.routine.steps
        logins = Logins(self.conversation.agent, progress, self._secrets)
        while progress.done < len(steps):
            await self.conversation.agent.hold_if_paused()
            step = steps[progress.done]
            at_first_field = progress.done > 0 and not traits_of(steps[progress.done - 1].tool).typed
            count = _login_steps(steps[progress.done :]) if at_first_field else 0
            if count and await performer.is_logged_in(step):
                progress.done += count
                continue
            if not progress.acting_since or not await performer.settle_doubt(step):
                progress.acting_since = 0
                try:
                    await performer.perform(step)
                except (Verdict, StepNoLongerMatches) as trouble:
                    await logins.get_past(trouble)
                    self._save()
                    continue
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
            session != progress.session or needed - {tab.id for tab in await browser.request(ListTabs())}
        ):
            if self.may_have_acted():
                raise Verdict("unknown", phrase("tabs_gone"))
            progress.start_again(len(calls_in(self.conversation.journal.entries())))
        progress.session = session
        self.conversation.scope.own_tabs.update(progress.tabs.values())

    async def _hand_over(self, performer: Performer) -> Done:
        progress, agent = self.progress, self.conversation.agent
        if not agent.transcript.queue:
            agent.transcript.note("go on from where you stopped.")
        await self._require_capable_model()
        was_cut_off = bool(progress.acting_since)  # a call of an earlier try, which may have left no step
        performer.hand_over()
        self._save()
        ending = await run_agent(agent)
        if not was_cut_off and not has_taken_effect(self._agents_calls()):
            progress.acting_since = 0
        sent = (request for call in innermost(self._agents_calls()) for request in writes_of(call.step))
        progress.has_committed |= any(request.is_server_error for request in sent)
        verdict = judge_agent(progress.routine.steps[progress.done :], self._agents_calls(), progress)
        if ending.reason != "finished" or (was_cut_off and verdict.outcome == "failed"):
            verdict = self._cut_off(phrase("agent_unfinished"))
        self._verdict = verdict = (verdict.outcome == "succeeded" and self._in_doubt()) or verdict
        progress.is_over = ending.reason == "finished"
        self._save()
        self.conversation.emit(Notice.of(in_full(verdict)))
        return Done(ending.text, ending.reason, verdict.outcome)

    async def _require_capable_model(self) -> None:
        """Or else the run ends where the user can show the step, and the routine keeps it."""
        progress, emit = self.progress, self.conversation.emit
        self._save()
        model = await self._services.models.main()
        is_showable = self.can_be_shown and self._step.find and not progress.acting_since
        if is_showable and (await model.info(emit)).small:
            raise TabwrightError("unavailable", phrase("step_best_shown"))
        emit(Notice.of(phrase("agent_takes_over")))

    def _agents_calls(self) -> list[Call]:
        return calls_in(self.conversation.journal.entries())[self.progress.own_steps :]

    def _in_doubt(self) -> Verdict | None:
        """About a step that the run went on after."""
        for doubt in self.progress.doubts:
            if doubt.is_unchecked:
                return Verdict("unknown", phrase("at_step", number=doubt.step + 1, reason=doubt.reason), doubt.said)
        return None

    def _success(self) -> Verdict:
        progress, steps = self.progress, self.progress.routine.steps
        runs = self._conversations.runs
        if not progress.row:
            self._changes = watching.changes_in(
                progress.name, progress.routine, progress.values, progress.readings, runs
            )
        last = progress.readings[-1] if progress.readings and reads(steps[-1].tool) else None
        value = watching.value_of(steps[-1], last.text) if last else ""
        if kept := keeping.kept_in(progress):
            value = "; ".join(f"{column}: {text}" for column, text in kept.items())
        return Verdict(
            "succeeded", phrase("all_steps_done", count=len(steps)), value if len(value) <= MAX_READ_SHOWN else ""
        )

    def _end(self, verdict: Verdict) -> Done:
        self._verdict, self.progress.is_over = verdict, True
        self._save()
        changed = [phrase("value_changed", old=change.old or "–", new=change.new or "–") for change in self._changes]
        ending = phrase("run_ending", parts=[in_full(verdict), *changed]).with_texts(self._services.secrets.redact)
        self.conversation.agent.transcript.add(AssistantMessage(literal(str(ending))))
        self.conversation.emit(Notice.of(ending))
        return Done(str(ending), outcome=verdict.outcome)

    def _note_break(self) -> None:
        """Continue goes on with the steps. If the user writes instead, the agent knows what is left."""
        progress, transcript = self.progress, self.conversation.agent.transcript
        if not transcript.queue:
            transcript.note(note_for_agent(progress, "The run broke off. Only if the user asks you to go on:")[0])
            transcript.deliver()
        with suppress(TabwrightError):
            self._save()

    def _may_be_acting(self) -> bool:
        progress = self.progress
        return bool(progress.acting_since) and (progress.mismatch is not None or commits(self._step))

    def may_have_acted(self) -> bool:
        return self.progress.has_committed or self._may_be_acting()

    def _cut_off(self, cause: Phrase) -> Verdict:
        """The verdict on a run that ends now."""
        progress = self.progress
        if progress.mismatch:
            return Verdict("unknown" if self._may_be_acting() else "failed", cause)
        if self._may_be_acting():
            return Verdict("unknown", self._at_step(joined(cause, phrase("effect_unknown"))))
        if progress.done == len(progress.routine.steps):
            return Verdict("unknown" if progress.has_committed else "failed", phrase("after_last_step", reason=cause))
        return Verdict("failed", self._at_step(cause))

    def _save(self) -> None:
        """Raises if it can't, so that nothing takes effect unrecorded."""
        self.conversation.journal.record(changes_of(self.progress, self._stored))
        self.conversation.journal.save()
        self._note()

    def _note(self, state: Literal["stopped", "ended"] | None = None) -> Run:
        progress, runs, redact = self.progress, self._conversations.runs, self._services.secrets.redact
        verdict = self._verdict or self._cut_off(phrase("process_stopped"))
        how: Literal["replayed", "handed_over", "failed"] = "replayed" if verdict.outcome == "succeeded" else "failed"
        reason = joined(progress.mismatch, verdict.reason).with_texts(redact)
        kept = keeping.kept_in(progress) or ({} if progress.row else keeping.watched_in(progress))
        run = Run(
            progress.began,
            self.conversation.id,
            "handed_over" if progress.mismatch else how,
            str(reason),
            verdict.outcome,
            state or ("waiting" if self.conversation.questions.open else "running"),
            redact(verdict.said),
            self._changes,
            reason,
            kept={column: redact(value) for column, value in kept.items()},
        )
        if progress.row:
            may_repeat = verdict.outcome == "failed" and not self.may_have_acted()
            whole = joined(reason, verbatim(run.said) if run.said else None)
            row = RowState(verdict.outcome, str(whole), may_repeat, run.conversation, whole, run.kept)
            runs.set_row(progress.name, progress.row.table, progress.row.key, row)
        elif self._log:
            self._log.note(run)
        self.on_note(run)
        return run

    @property
    def _step(self) -> RoutineStep:
        return self.progress.routine.steps[self._number - 1]

    @property
    def _number(self) -> int:
        return min(self.progress.done + 1, len(self.progress.routine.steps))

    def _at_step(self, reason: Phrase) -> Phrase:
        return phrase("at_step", number=self._number, reason=reason)


def in_full(verdict: Verdict) -> Phrase:
    openings = {"failed": phrase("run_failed"), "unknown": phrase("run_unknown")}
    said = phrase("quoted", text=verdict.said) if verdict.said else None
    return joined(openings.get(verdict.outcome), verdict.reason, said)


def _login_steps(steps: Sequence[RoutineStep]) -> int:
    """How many of the first steps only log in: a name, a password, and sending them."""
    has_password = False
    for count, step in enumerate(steps[:4], 1):
        has_password |= bool(step.find) and step.find[0].role == "password"
        if step_activates(step):
            return count if has_password and step.expect and not step.expect.commits else 0
        if not traits_of(step.tool).typed:
            break
    return 0
