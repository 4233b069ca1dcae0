"""One step of a replay: its values, its target, the call, and the check of its effect."""

import time
import uuid
from collections.abc import Awaitable, Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace

from tabwright.agent.conversation import Conversation
from tabwright.agent.steps import FIELD_ERRORS, activates, effect_of, own_requests, traits_of
from tabwright.agent.witness import STAMP, Observed
from tabwright.errors import TabwrightError
from tabwright.events import ToolCalled
from tabwright.phrases import phrase
from tabwright.routines import checking, downloads
from tabwright.routines.calls import SELECTORS, Call, commits, downloads_of, reads, step_activates
from tabwright.routines.checks import Particulars, general_path
from tabwright.routines.composing import compose
from tabwright.routines.consent import Consent
from tabwright.routines.doubts import note_doubt
from tabwright.routines.hand_over import judge_agent
from tabwright.routines.inputs import input_of
from tabwright.routines.judging import StepExpectation, StepNoLongerMatches, Verdict, judge_result
from tabwright.routines.placeholders import escaped, filled, filled_element, names_in
from tabwright.routines.progress import Progress, Reading
from tabwright.routines.provenance import reading_of, text_of
from tabwright.routines.scripts import ScriptWatch
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.entries import Step
from tabwright.store.masking import Mask, is_worth_masking
from tabwright.store.messages import AssistantMessage, ToolCall
from tabwright.store.routines import Expect, RoutineStep
from tabwright.tools.plan import Effect, Plan
from tabwright.tools.result import ToolResult

DOWNLOAD_SECS = 120
NO_DOWNLOAD_SECS = 15
MAX_READING_CHARS = 1_000_000
# The agent would meet these too.
LASTING_ERRORS = ("denied", "no_browser", "invalid_config", "disk_full", "history_failed")


class Performer:
    def __init__(
        self,
        conversation: Conversation,
        progress: Progress,
        secrets: Mapping[str, str],
        save: Callable[[], None],
        before_effect: Callable[[], Awaitable[None]],
    ) -> None:
        """`save` stores the progress."""
        self._conversation, self._agent = conversation, conversation.agent
        self._progress, self._secrets, self._save, self._before_effect = progress, secrets, save, before_effect
        self._consent = Consent(conversation, progress, save)
        self._last_began = time.time()
        self._watch: ScriptWatch | None = None
        for secret in secrets.values():  # it may go into a prompt, or a field that doesn't look secret
            conversation.scope.hide(secret)

    async def perform(self, step: RoutineStep) -> None:
        """Raises a `Verdict`, `StepNoLongerMatches`, or an error that the agent could do no better with."""
        progress, traits = self._progress, traits_of(step.tool)
        if self._adopts_tab(step) or (traits.brings_to_front and progress.in_background):
            return
        self._require_fit(step)
        await self._compose_input(step)
        arguments = await self._aimed(step, await self._arguments(step))
        self._watch = None
        if traits.calls_tools == "script":
            self._watch = ScriptWatch(step, self._agent, progress, self._consent)
            arguments = self._watch.prepared(arguments)
        result, made = await self._consent.answering(
            lambda: self._call(step.tool, arguments), step.expect, lambda _: {}
        )
        if self._watch:
            self._watch.require_success(result)
        if result.error:
            await self._after_error(step, made, result.error)
            return
        call = Call(made, result.value)
        self._note_arrivals(step, made)
        await self._check(step, call, arguments)
        self._keep_reading(step, call)

    def hand_over(self) -> None:
        """The agent is held to the dialogs and the sums of the steps that are left."""
        left = self._progress.routine.steps[self._progress.done :]
        self._agent.caller.accepted_questions = self._consent.questions([step.expect for step in left])

    async def before_execute(self, tool: str, arguments: dict[str, Any], plan: Plan) -> None:
        """Every question has been answered by now, so only from here on may a run that dies have taken effect."""
        progress = self._progress
        if progress.done == len(progress.routine.steps) or traits_of(tool).calls_tools:
            return
        step = progress.routine.steps[progress.done]
        is_step = not progress.mismatch and not traits_of(step.tool).calls_tools
        may_act = activates(tool, arguments, plan.elements) or plan.effect is Effect.RUNS_COMMAND
        if may_act or (is_step and tool == step.tool and commits(step)):
            await self._consent.require_amounts(tool, plan, self._expect_now())
            progress.acting_since = time.time()
            self._save()
            if commits(step) or progress.mismatch:
                await self._before_effect()

    def _expect_now(self) -> Expect | None:
        progress = self._progress
        if self._watch and not progress.mismatch:
            return self._watch.expect
        left = progress.routine.steps[progress.done :]
        return next((step.expect for step in (left if progress.mismatch else left[:1]) if commits(step)), None)

    async def settle_doubt(self, step: RoutineStep) -> bool:
        """For a step that was cut off. True if it was done, and false if it surely never began."""
        since, tab_id = self._progress.acting_since, self._progress.tabs.get(step.tab or 0)
        doubt = Verdict("unknown", phrase("step_cut_off"))
        is_page_action = effect_of(step.tool) is Effect.ACTS and not traits_of(step.tool).code
        page = await checking.look(self._agent, tab_id, since) if tab_id is not None and is_page_action else None
        if tab_id is None or page is None:
            raise doubt
        if not page.has_begun:
            return False
        self._accept(step, await checking.verdict_on(self._agent, tab_id, since, page, self._expectation(step)))
        if not (page.requests or page.fresh or page.gone) or (step.expect and step.expect.opens):
            raise doubt
        return True

    async def is_logged_in(self, step: RoutineStep) -> bool:
        """Whether the page of a step that would log in has no password field."""
        tab_id = self._progress.tabs.get(step.tab or 0)
        page = None if tab_id is None else await checking.look(self._agent, tab_id, time.time())
        return page is not None and not (page.wants_login or page.is_loading or page.is_unreadable)

    async def await_downloads(self) -> None:
        """Of the steps that are done. An unfinished one comes with a later result."""
        progress, began = self._progress, time.monotonic()
        done = progress.routine.steps[: progress.done]
        while missing := downloads.missing_downloads(progress, done):
            step = next(step for step in done if step.expect and missing[0] in step.expect.downloads)
            tab_id = progress.tabs.get(step.tab or 0)
            if tab_id is None or time.monotonic() > began + DOWNLOAD_SECS:
                raise Verdict("failed", phrase("download_did_not_come"))
            result, made = await self._call("wait_for", {"timeout_secs": 2, "tab_id": tab_id})
            if made.outcome.downloads:
                downloads.note_downloads(progress, step, made.outcome.downloads)
            elif result.error or (not made.outcome.awaits_download and time.monotonic() > began + NO_DOWNLOAD_SECS):
                raise Verdict("failed", phrase("download_did_not_come"))

    def _adopts_tab(self, step: RoutineStep) -> bool:
        progress, url = self._progress, str(step.arguments.get("url"))
        for tab_id, opened in progress.spare_tabs.items() if step.unless_opened else ():
            if step.tab and (urlsplit(opened).netloc, general_path(opened, {})) == (
                urlsplit(url).netloc,
                general_path(url, {}),
            ):
                progress.tabs[step.tab] = tab_id
                del progress.spare_tabs[tab_id]
                return True
        return False

    def _require_fit(self, step: RoutineStep) -> None:
        progress, traits = self._progress, traits_of(step.tool)
        if step.tab is not None and step.tab not in progress.tabs and not traits.opens_tab:
            raise StepNoLongerMatches(phrase("step_tab_missing"))
        for name, value in step.written_for.items():
            if progress.values.get(name, value) != value:
                raise StepNoLongerMatches(phrase("step_written_for", name=name))
        if not traits.calls_tools and STAMP.search(str(step.arguments.get(traits.code))):
            raise StepNoLongerMatches(phrase("step_names_old_element"))

    async def _compose_input(self, step: RoutineStep) -> None:
        progress, name = self._progress, input_of(step)
        if name and name in progress.routine.parameters and name not in {**progress.values, **self._secrets}:
            parameter = progress.routine.parameters[name]
            about = f"the field {parameter.label or name!r}"
            progress.values[name] = await compose(self._agent, progress, step.tool, "value", about, parameter.default)

    async def _arguments(self, step: RoutineStep) -> dict[str, Any]:
        progress, recorded = self._progress, step.arguments
        if downloads.names_any(
            recorded, downloads.missing_downloads(progress, progress.routine.steps[: progress.done])
        ):
            await self.await_downloads()
        if downloads.names_any(recorded, [old for old, new in progress.downloads.items() if not new]):
            raise StepNoLongerMatches(phrase("step_names_old_download"))
        recorded = await downloads.with_new_paths(recorded, progress.downloads, self._agent.services.workspace)
        recorded = await downloads.with_narrowed_patterns(recorded, progress.downloads, self._agent.services)
        arguments: dict[str, Any] = dict(recorded)
        for name in step.compose:
            others = filled({key: value for key, value in recorded.items() if key not in step.compose}, progress.values)
            example = filled(recorded.get(name, ""), progress.recorded)
            arguments[name] = escaped(await compose(self._agent, progress, step.tool, name, text_of(others), example))
        return arguments

    async def _aimed(self, step: RoutineStep, arguments: dict[str, Any]) -> dict[str, Any]:
        progress = self._progress
        tab_id = progress.tabs.get(step.tab or 0)
        if tab_id is not None:
            self._agent.caller.default_tab = tab_id
        if traits_of(step.tool).calls_tools == "script":
            return arguments
        if tab_id is not None:
            arguments["tab_id"] = tab_id
        if traits_of(step.tool).opens_tab:
            arguments["active"] = not progress.in_background and arguments.get("active", True)
            arguments["read"] = False  # a read that the routine needs is a step of its own
        for name in ("selector", "next"):
            if isinstance(selector := arguments.get(name), str) and (stamp := STAMP.search(selector)):
                if stamp[0] not in step.elements:
                    raise StepNoLongerMatches(phrase("step_names_old_element"))
                arguments[name] = selector.replace(stamp[0], await self._find(step, step.elements[stamp[0]]))
        for name, element in zip(SELECTORS, step.find, strict=False):
            arguments[name] = await self._find(step, element)
        return arguments

    async def _find(self, step: RoutineStep, element: ElementDescriptor) -> str:
        progress = self._progress
        tab_id = progress.tabs.get(step.tab or 0)
        try:
            wanted = filled_element(element, progress.values, progress.recorded)
            return await checking.selector_for(self._agent, tab_id, wanted, self._last_began)
        except TabwrightError as error:
            if error.code not in FIELD_ERRORS:
                raise
            # The agent could only choose an option that nobody asked for.
            if element.choice and (name := input_of(step)) and progress.values.get(name) != progress.recorded.get(name):
                raise Verdict("failed", error.phrase) from None
            if step.keep:  # the agent would have no other place to look
                raise Verdict("failed", phrase("kept_value_missing", column=step.keep)) from None
            raise StepNoLongerMatches(error.phrase) from None

    async def _call(self, tool: str, arguments: dict[str, Any]) -> Observed:
        """The history and the model get a secret's placeholder, and only the tool its value."""
        agent, progress, watch = self._agent, self._progress, self._watch
        shown = filled(arguments, progress.values)
        call = ToolCall(uuid.uuid4().hex[:9], tool, msgspec.json.encode(shown).decode())
        agent.transcript.add(AssistantMessage(tool_calls=[call]))
        self._conversation.emit(ToolCalled(call.id, call.name, shown))
        result = ToolResult.failure(TabwrightError("aborted", phrase("call_stopped_in_doubt")))
        self._last_began = time.time()
        try:
            real = filled(arguments, {**progress.values, **self._secrets})
            result, made = await agent.call(call, real, agent.guard.for_call(), watch.supervise if watch else None)
            progress.own_steps += 1
            agent.record(replace(made, arguments=shown))
            self._save()
        finally:
            agent.answer(call, result)
        return result, made

    async def _after_error(self, step: RoutineStep, made: Step, error: TabwrightError) -> None:
        """Returns only if the step turns out to have been done."""
        progress, has_acted = self._progress, made.outcome.took_effect != "no"
        progress.acting_since = progress.acting_since or self._last_began if has_acted else 0
        if error.code in LASTING_ERRORS:
            raise error
        if error.phrase.code == "hover_unanswered":
            return  # the next step's control may be within reach all the same
        if has_acted:
            if error.code != "timeout" or effect_of(step.tool) is not Effect.ACTS or not step_activates(step):
                raise Verdict("failed" if error.code == "tool_error" else "unknown", error.phrase)
            if await self.settle_doubt(step):
                return
            progress.acting_since = 0
        name = input_of(step)
        is_other_value = name is not None and progress.values.get(name) != progress.recorded.get(name)
        # The agent could only put in a value that nobody asked for.
        is_bad_value = is_other_value and error.code in ("not_found", "mismatch", "invalid_arguments")
        raise (
            Verdict("failed", error.phrase)
            if is_bad_value or error.code not in FIELD_ERRORS
            else StepNoLongerMatches(error.phrase)
        )

    def _note_arrivals(self, step: RoutineStep, made: Step) -> None:
        progress = self._progress
        if step.tab is not None and made.tab_id is not None:
            progress.tabs[step.tab] = made.tab_id
        opened = {tab: url for tab, url in made.outcome.new_tabs.items() if tab in self._conversation.scope.own_tabs}
        numbers = step.expect.opens if step.expect else []
        if len(opened) == len(numbers):
            progress.tabs |= zip(numbers, opened, strict=True)
        elif not numbers:
            progress.spare_tabs |= opened
        downloads.note_downloads(progress, step, downloads_of(made))

    async def _check(self, step: RoutineStep, call: Call, arguments: dict[str, Any]) -> None:
        progress, made, page = self._progress, call.step, call.step.outcome.page
        verdict = judge_result(call, step.expect)
        if traits_of(step.tool).calls_tools == "agent":
            verdict = judge_agent([step], [call], progress) if commits(step) else None
        elif not verdict and made.tab_id is not None and not self._watch and (page or progress.acting_since):
            verdict = await checking.verdict_on(
                self._agent, made.tab_id, self._last_began, page, self._expectation(step)
            )
        if verdict and page and page.status in (404, 410) and not progress.acting_since:
            raise StepNoLongerMatches(verdict.reason)
        self._accept(step, verdict)
        if page and step_activates(step):
            # No check looks at another site's API, but it may have stored something.
            foreign = [sent for sent in page.requests if sent not in own_requests(page)]
            progress.has_committed |= any(sent.is_write and not sent.was_refused for sent in foreign)
        if page and page.wants_login and step.expect and not step.expect.shows_login and not commits(step):
            is_led_away = any(sent.was_redirected for sent in page.requests if sent.is_page)
            if is_led_away or ("url" in arguments and urlsplit(page.url).path != urlsplit(arguments["url"]).path):
                raise Verdict("failed", phrase("site_wants_login"))

    def _accept(self, step: RoutineStep, verdict: Verdict | None) -> None:
        """The run goes on after a step that has no check, and asks the user at its end."""
        if verdict is None or verdict.outcome == "succeeded":
            return
        progress = self._progress
        fields = {field.markup for earlier in progress.routine.steps if input_of(earlier) for field in earlier.find}
        row = filled(step.find[0].row[0], progress.values) if step.find and step.find[0].row else ""
        particulars = Particulars({**progress.values, **self._secrets}, fields, row)
        verdict.said = self._hidden(verdict.said)
        note_doubt(progress, verdict, particulars, self._hidden)
        if not verdict.is_unchecked:
            raise verdict

    def _hidden(self, text: str) -> str:
        """A page may quote a PIN, which is too short to be masked wherever it stands."""
        for secret in filter(is_worth_masking, self._secrets.values()):
            text = Mask(secret, "…").in_text(text)
        return self._agent.services.secrets.redact(text)

    def _expectation(self, step: RoutineStep) -> StepExpectation:
        progress = self._progress
        later = progress.routine.steps[progress.done + 1 :]
        logs_in_next, is_last = bool(names_in(later) & self._secrets.keys()), not any(map(commits, later))
        may_act = step_activates(step) or (commits(step) and traits_of(step.tool).presses(step.arguments))
        return StepExpectation(step.expect, may_act, progress.values, progress.recorded, logs_in_next, is_last)

    def _keep_reading(self, step: RoutineStep, call: Call) -> None:
        progress = self._progress
        if reads(step.tool):
            text = reading_of(call)
        elif progress.routine.needs_model and not traits_of(step.tool).typed:
            text = call.changes
        else:
            return
        if len(text) > MAX_READING_CHARS and progress.routine.needs_model:
            raise Verdict("failed", phrase("reading_too_long", count=MAX_READING_CHARS))
        progress.readings.append(Reading(progress.done, step.tool, text[:MAX_READING_CHARS]))
