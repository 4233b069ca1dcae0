"""Replaying a `run_tools` script: each of its own calls is aimed and judged as a step is."""

import re
import time
from collections.abc import Awaitable, Callable
from typing import Any

from tabwright.agent.agent import Agent
from tabwright.agent.witness import STAMP
from tabwright.errors import TabwrightError
from tabwright.routines import checking
from tabwright.routines.calls import Call
from tabwright.routines.expectations import has_written
from tabwright.routines.judging import NOT_DONE, Misfit, Standard, Verdict, judge_result
from tabwright.routines.placeholders import filled_element, holds
from tabwright.routines.progress import Progress
from tabwright.routines.recorder import selector_in
from tabwright.routines.selecting import call_activates, changes_something
from tabwright.store.entries import Step
from tabwright.store.routines import ExpectedCall, RoutineStep
from tabwright.tools.result import ToolResult

# A stamp that the script spells out is marked, since the page may give out the same one for another element.
MARKED = re.compile(r"\[recorded-(w[a-z]*\d+)\]")


class ScriptWatch:
    def __init__(self, step: RoutineStep, agent: Agent, progress: Progress) -> None:
        self._step, self._agent, self._progress = step, agent, progress
        self._code = str(step.arguments.get("code"))
        self._verdict: Verdict | None = None
        self._misfit = ""
        self._has_acted = False
        self._made: set[tuple[str, str]] = set()
        self._opened: set[int | None] = set()
        self._last_began = time.time()

    def prepared(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return arguments | {"code": STAMP.sub(lambda stamp: f"[recorded-{stamp[0][1:]}", arguments["code"])}

    async def supervise(
        self, tool: str, arguments: dict[str, Any], run: Callable[[dict[str, Any]], Awaitable[tuple[ToolResult, Step]]]
    ) -> ToolResult:
        """After the first call that goes wrong, no other runs, whatever the script catches."""
        if not self._verdict and not self._misfit:
            try:
                return await self._judged(tool, arguments, run)
            except Verdict as verdict:
                self._verdict = verdict
            except TabwrightError as error:
                self._misfit = checking.in_plain_words(error)
        cause = self._verdict.reason if self._verdict else self._misfit
        return ToolResult.failure(TabwrightError("skipped", f"The routine ends here. {cause}"))

    def require_success(self, result: ToolResult) -> None:
        progress = self._progress
        progress.has_committed |= self._has_acted
        if self._verdict:
            raise self._verdict
        cause = self._misfit or (checking.in_plain_words(result.error) if result.error else "")
        if result.error and result.error.code in ("timeout", "aborted", "no_browser"):
            raise Verdict("unknown", cause)
        if cause and self._has_acted:
            raise Verdict("failed", f"Its script broke off after it had changed something. {cause}")
        if cause:
            progress.acting_since = 0
            raise Misfit(cause)
        for call in self._step.calls:
            if call.expect and call.expect.commits and (call.tool, call.selector) not in self._made:
                raise Verdict("unknown", f"Its script ended without the {call.tool} that it made in the recording.")

    async def _judged(
        self, tool: str, arguments: dict[str, Any], run: Callable[[dict[str, Any]], Awaitable[tuple[ToolResult, Step]]]
    ) -> ToolResult:
        progress = self._progress
        selector = selector_in({name: _as_recorded(value) for name, value in arguments.items()}, self._code)
        aimed = await self._aimed(tool, arguments)
        began = self._last_began = time.time()
        result, made = await run(aimed)
        call = Call(made, result.value)
        if error := result.error:
            if self._recorded(tool, selector, error.code) and error.code in NOT_DONE:
                return result  # as when it turns pages until there is no next one
            if error.code not in (*NOT_DONE, "denied") and changes_something(call):
                raise Verdict("unknown", checking.in_plain_words(error))
            raise Verdict("failed", checking.in_plain_words(error)) if error.code == "denied" else error
        if tool == "open_tab":
            self._opened.add(made.tab_id)
        recorded = self._recorded(tool, selector, "")
        verdict = judge_result(call, None)
        if not verdict and made.tab_id is not None and (made.signs or call_activates(call)):
            standard = Standard(
                recorded.expect if recorded else None, call_activates(call), progress.values, progress.recorded
            )
            verdict = await checking.verdict_on(self._agent, made.tab_id, began, made.signs, standard)
        if verdict:
            raise verdict
        self._made.add((tool, selector))
        self._has_acted |= has_written(call) or (changes_something(call) and tool not in ("fill", "type_text"))
        return result

    def _recorded(self, tool: str, selector: str, error: str) -> ExpectedCall | None:
        kind = (tool, selector, error)
        return next((one for one in self._step.calls if (one.tool, one.selector, one.error) == kind), None)

    async def _aimed(self, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
        aimed, tab_id = dict(arguments), arguments.get("tab_id")
        if (number := self._step.tab_ids.get(str(tab_id))) is not None:
            if tab_id in self._opened or number not in self._progress.tabs:
                raise TabwrightError("not_found", "Its script names a tab of the recording, which this run lacks.")
            tab_id = aimed["tab_id"] = self._progress.tabs[number]
        elif tab_id is not None and tab_id not in self._opened and holds(self._code, str(tab_id)):
            raise TabwrightError("not_found", "Its script names a tab that the recording never used.")
        if tool == "open_tab" and self._progress.in_background:
            aimed["active"] = False
        tab_id = self._agent.caller.default_tab if tab_id is None else tab_id
        for name in ("selector", "to", "next", "submit"):
            if isinstance(aimed.get(name), str):
                aimed[name] = await self._selector(aimed[name], tab_id)
        if isinstance(fields := aimed.get("fields"), list) and all(isinstance(one, dict) for one in fields):
            aimed["fields"] = [
                one | {"selector": await self._selector(str(one.get("selector")), tab_id)} for one in fields
            ]
        if MARKED.search(str(aimed)):
            raise TabwrightError("stale", "Its script names an element of the page that it was recorded on.")
        return aimed

    async def _selector(self, given: str, tab_id: int | None) -> str:
        element = self._step.elements.get(_as_recorded(given))
        if element is None or STAMP.search(given):  # an unmarked stamp is from this run's own read
            return given
        wanted = filled_element(element, self._progress.values, self._progress.recorded)
        return await checking.selector_for(self._agent, tab_id, wanted, self._last_began)


def _as_recorded(value: Any) -> Any:
    return MARKED.sub(r"[\1]", value) if isinstance(value, str) else value
