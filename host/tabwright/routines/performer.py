"""One step of a replay: its values, its target, the call, and the check of its effect."""

import re
import time
import uuid
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

import msgspec

from tabwright.agent.conversation import Conversation
from tabwright.agent.witness import STAMP
from tabwright.errors import TabwrightError
from tabwright.events import Outcome, ToolCalled
from tabwright.routines import checking, downloads
from tabwright.routines.calls import SELECTORS, Call, calls_in, commits, effect_of, reads, step_activates
from tabwright.routines.composing import compose
from tabwright.routines.expectations import has_written
from tabwright.routines.hand_over import judge_agent
from tabwright.routines.inputs import input_of
from tabwright.routines.judging import NOT_DONE, Misfit, Standard, Verdict, judge_result
from tabwright.routines.placeholders import escaped, filled, filled_element, names_in
from tabwright.routines.progress import Progress, Reading
from tabwright.routines.provenance import reading_of, text_of
from tabwright.routines.scripts import ScriptWatch
from tabwright.routines.selecting import known_arguments
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.entries import Step
from tabwright.store.messages import AssistantMessage, ToolCall
from tabwright.store.routines import RoutineStep
from tabwright.tools.plan import Effect
from tabwright.tools.result import ToolResult

DOWNLOAD_SECS = 120
NO_DOWNLOAD_SECS = 15
MAX_READING_CHARS = 1_000_000


class Performer:
    def __init__(
        self, conversation: Conversation, progress: Progress, secrets: Mapping[str, str], save: Callable[[], None]
    ) -> None:
        """`save` stores the progress."""
        self._conversation, self._agent = conversation, conversation.agent
        self._progress, self._secrets, self._save = progress, secrets, save
        self._last_began = time.time()

    async def perform(self, step: RoutineStep) -> None:
        """Raises a `Verdict` that ends the run, a `Misfit`, or an error that the agent could do no better with."""
        progress = self._progress
        if self._adopts_tab(step) or (step.tool == "activate_tab" and progress.in_background):
            return
        self._require_fit(step)
        await self._compose_input(step)
        arguments = await self._aimed(step, await self._arguments(step))
        self._last_began = time.time()
        if commits(step) or step_activates(step):
            progress.acting_since = self._last_began
            self._save()
        watch = ScriptWatch(step, self._agent, progress) if step.tool == "run_tools" else None
        result, made = await self._call(step.tool, watch.prepared(arguments) if watch else arguments, watch)
        if watch:
            watch.require_success(result)
        if result.error:
            await self._after_error(step, result.error)
            return
        call = Call(made, result.value)
        self._note_arrivals(step, call)
        await self._check(step, call, arguments)
        self._keep_reading(step, call)

    async def settle_doubt(self, step: RoutineStep) -> bool:
        """For a step that was cut off. True if it was done, and false if it surely never began."""
        since, tab_id = self._progress.acting_since, self._progress.tabs.get(step.tab or 0)
        doubt = Verdict("unknown", "It was cut off, so whether it took effect is unknown. It is not repeated.")
        is_page_action = effect_of(step.tool) is Effect.ACTS and step.tool != "execute_script"
        signs = await checking.look(self._agent, tab_id, since) if tab_id is not None and is_page_action else None
        if tab_id is None or signs is None:
            raise doubt
        if not signs.has_begun:
            return False
        if verdict := await checking.verdict_on(self._agent, tab_id, since, signs, self._standard(step)):
            raise verdict
        if not (signs.requests or signs.fresh or signs.gone) or (step.expect and step.expect.opens):
            raise doubt
        return True

    async def is_logged_in(self, step: RoutineStep) -> bool:
        """Whether the page of a step that would log in has no password field."""
        tab_id = self._progress.tabs.get(step.tab or 0)
        signs = None if tab_id is None else await checking.look(self._agent, tab_id, time.time())
        return signs is not None and not (signs.wants_login or signs.is_loading or signs.is_unreadable)

    async def await_downloads(self) -> None:
        """Of the steps that are done. An unfinished one comes with a later result."""
        progress, began = self._progress, time.monotonic()
        done = progress.routine.steps[: progress.done]
        while missing := downloads.missing_downloads(progress, done):
            step = next(one for one in done if one.expect and missing[0] in one.expect.downloads)
            tab_id = progress.tabs.get(step.tab or 0)
            if tab_id is None or time.monotonic() > began + DOWNLOAD_SECS:
                raise Verdict("failed", "The file that the recording downloaded did not come.")
            result, made = await self._call("wait_for", {"timeout_secs": 2, "tab_id": tab_id})
            if arrived := Call(made, result.value).downloads:
                downloads.note_downloads(progress, step, arrived)
                continue
            is_under_way = "download" in text_of(result.value).lower()
            if result.error or (not is_under_way and time.monotonic() > began + NO_DOWNLOAD_SECS):
                raise Verdict("failed", "The file that the recording downloaded did not come.")

    def _adopts_tab(self, step: RoutineStep) -> bool:
        """Version 1 opens a tab anew, at its recorded address, that an earlier click has just opened."""
        progress = self._progress
        if step.tool != "open_tab" or step.expect or step.tab is None or step.tab in progress.tabs:
            return False
        for tab_id, url in progress.spare_tabs.items():
            if _without_ids(url) == _without_ids(str(step.arguments.get("url"))):
                progress.tabs[step.tab] = tab_id
                del progress.spare_tabs[tab_id]
                return True
        return False

    def _require_fit(self, step: RoutineStep) -> None:
        progress = self._progress
        if step.tab is not None and step.tab not in progress.tabs and step.tool != "open_tab":
            raise Misfit("The tab that it works in did not open.")
        for name, value in step.written_for.items():
            if progress.values.get(name, value) != value:
                raise Misfit(f"Its code was written for another value of the input {name}.")
        if step.tool == "execute_script" and STAMP.search(str(step.arguments.get("code"))):
            raise Misfit("Its script names an element of the page that it was recorded on.")

    async def _compose_input(self, step: RoutineStep) -> None:
        progress, name = self._progress, input_of(step)
        if name and name in progress.routine.parameters and name not in {**progress.values, **self._secrets}:
            parameter = progress.routine.parameters[name]
            about = f"the field {parameter.label or name!r}"
            progress.values[name] = await compose(self._agent, progress, step.tool, "value", about, parameter.default)

    async def _arguments(self, step: RoutineStep) -> dict[str, Any]:
        progress, recorded = self._progress, step.arguments
        if effect_of(step.tool) not in (Effect.WRITES_FILES, Effect.RUNS_COMMAND):
            recorded = known_arguments(step.tool, recorded)
        if downloads.names_any(
            recorded, downloads.missing_downloads(progress, progress.routine.steps[: progress.done])
        ):
            await self.await_downloads()
        if downloads.names_any(recorded, [old for old, new in progress.downloads.items() if not new]):
            raise Misfit("It names a download of the recording, and this run's downloads are others.")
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
        if step.tool == "run_tools":
            return arguments
        if tab_id is not None:
            arguments["tab_id"] = tab_id
        if _declines_questions(step):
            arguments["dismiss"] = True
        if step.tool == "open_tab":
            arguments["active"] = not progress.in_background and arguments.get("active", True)
        for name in ("selector", "next"):
            if isinstance(selector := arguments.get(name), str) and (stamp := STAMP.search(selector)):
                if stamp[0] not in step.elements:
                    raise Misfit("It names an element of the page that it was recorded on.")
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
            if error.code not in NOT_DONE:
                raise
            raise Misfit(error.message) from None

    async def _call(
        self, tool: str, arguments: dict[str, Any], watch: ScriptWatch | None = None
    ) -> tuple[ToolResult, Step]:
        """The history and the model get a secret's placeholder, and only the tool its value."""
        agent, values = self._agent, self._progress.values
        shown = filled(arguments, values)
        call = ToolCall(uuid.uuid4().hex[:9], tool, msgspec.json.encode(shown).decode())
        agent.transcript.add(AssistantMessage(tool_calls=[call]))
        self._conversation.emit(ToolCalled(call.id, call.name, shown))
        result = ToolResult.failure(TabwrightError("aborted", "Stopped, so whether it took effect is unknown."))
        try:
            real = filled(arguments, {**values, **self._secrets})
            result, made = await agent.call(call, real, agent.guard.for_call(), watch.supervise if watch else None)
        finally:
            agent.answer(call, result)
        return result, made

    async def _after_error(self, step: RoutineStep, error: TabwrightError) -> None:
        """Returns only if the step turns out to have been done."""
        progress = self._progress
        is_refused = error.code == "denied" and not re.match(r"That was done|.*block_sites", error.message)
        # `type_text` and a script may fail after they have entered a part.
        is_whole = step.tool != "execute_script" and not error.message.startswith("Only the first")
        if is_refused or (error.code in NOT_DONE and is_whole):
            progress.acting_since = 0
        if error.code in ("denied", "no_browser", "invalid_config", "disk_full", "history_failed"):
            raise error
        if progress.acting_since:
            if error.code != "timeout" or effect_of(step.tool) is not Effect.ACTS:
                outcome: Outcome = "failed" if error.code == "tool_error" else "unknown"
                raise Verdict(outcome, checking.in_plain_words(error))
            if await self.settle_doubt(step):
                return
            progress.acting_since = 0
        name = input_of(step)
        is_other_value = name is not None and progress.values.get(name) != progress.recorded.get(name)
        # The agent could only put in a value that nobody asked for.
        if error.code not in NOT_DONE or (
            is_other_value and error.code in ("not_found", "mismatch", "invalid_arguments")
        ):
            raise Verdict("failed", checking.in_plain_words(error))
        raise Misfit(checking.in_plain_words(error))

    def _note_arrivals(self, step: RoutineStep, call: Call) -> None:
        progress = self._progress
        if step.tab is not None and call.step.tab_id is not None:
            progress.tabs[step.tab] = call.step.tab_id
        opened = {tab: url for tab, url in call.new_tabs.items() if tab in self._conversation.scope.own_tabs}
        numbers = step.expect.opens if step.expect else []
        if len(opened) == len(numbers):
            progress.tabs |= zip(numbers, opened, strict=True)
        elif not numbers:
            progress.spare_tabs |= opened
        downloads.note_downloads(progress, step, call.downloads)

    async def _check(self, step: RoutineStep, call: Call, arguments: dict[str, Any]) -> None:
        progress, signs = self._progress, call.step.signs
        verdict = judge_result(call, step.expect)
        if _declines_questions(step) and call.questions:
            reason = "The page asked something that it didn't ask in the recording, and was told no."
            verdict = Verdict("unknown" if has_written(call) else "failed", reason, call.questions[0])
        elif step.tool == "agent":
            delegated = calls_in(self._conversation.journal.entries())[progress.own_calls :]
            progress.own_calls += len(delegated)
            verdict = judge_agent([step], delegated, progress) if commits(step) else None
        elif not verdict and call.step.tab_id is not None and (signs or progress.acting_since):
            standard = self._standard(step)
            verdict = await checking.verdict_on(self._agent, call.step.tab_id, self._last_began, signs, standard)
        if verdict and verdict.outcome != "succeeded":
            if signs and signs.status in (404, 410) and not progress.acting_since:
                raise Misfit(verdict.reason)
            raise verdict
        if signs and signs.wants_login and step.expect and not step.expect.shows_login and not commits(step):
            is_led_away = any(300 <= one.status < 400 for one in signs.requests if one.is_page)
            if is_led_away or ("url" in arguments and urlsplit(signs.url).path != urlsplit(arguments["url"]).path):
                raise Verdict("failed", "The site asks for a login.")

    def _standard(self, step: RoutineStep) -> Standard:
        progress = self._progress
        later = progress.routine.steps[progress.done + 1 :]
        logs_in_next, is_last = bool(names_in(later) & self._secrets.keys()), not any(map(commits, later))
        return Standard(step.expect, step_activates(step), progress.values, progress.recorded, logs_in_next, is_last)

    def _keep_reading(self, step: RoutineStep, call: Call) -> None:
        progress = self._progress
        if reads(step):
            text = reading_of(call)
        elif progress.routine.needs_model and step.tool not in ("fill", "type_text"):
            text = call.changes
        else:
            return
        if len(text) > MAX_READING_CHARS and progress.routine.needs_model:
            raise Verdict("failed", f"It read more than {MAX_READING_CHARS:,} characters, too much for a model.")
        progress.readings.append(Reading(progress.done, step.tool, text[:MAX_READING_CHARS]))


def _declines_questions(step: RoutineStep) -> bool:
    """Nobody has agreed to what a new dialog asks, such as "Pay it a second time?"."""
    return step.tool == "click" and step.expect is not None and step.expect.commits and not step.expect.asks


def _without_ids(url: str) -> str:
    address = urlsplit(url)
    return address.netloc + re.sub(r"[^/]*\d[^/]*", "*", address.path)
