"""A `run_tools` script in a routine: each of its own calls is recorded, aimed and judged as a step is."""

import re
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any
from urllib.parse import urlsplit

from tabwright.agent.agent import Agent
from tabwright.agent.steps import FIELD_ERRORS, traits_of
from tabwright.agent.witness import STAMP, Observed
from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase
from tabwright.routines import checking
from tabwright.routines.calls import Call, presses, target_of
from tabwright.routines.checks import Particulars
from tabwright.routines.consent import Consent, highest
from tabwright.routines.doubts import note_doubt
from tabwright.routines.expecting import Position, expect_of
from tabwright.routines.judging import StepExpectation, StepNoLongerMatches, Verdict, judge_page, judge_result
from tabwright.routines.logins import WANTS_LOGIN, user_signs_in
from tabwright.routines.placeholders import filled_element, holds
from tabwright.routines.progress import Progress
from tabwright.routines.selecting import sets_off, single_calls
from tabwright.store.entries import Step
from tabwright.store.routines import Expect, ExpectedCall, RoutineStep
from tabwright.tools.result import ToolResult

# A stamp that the script spells out is marked, since the page may give out the same one for another element.
MARKED = re.compile(r"\[recorded-(w[a-z]*\d+)\]")
MAX_COMPARED_TURNS = 20

Run = Callable[[dict[str, Any]], Awaitable[Observed]]


class Typed:
    """What a script has typed and aimed at lately. That is its own data, as inputs are a step's."""

    def __init__(self) -> None:
        self._values: dict[str, str] = {}
        self._fields: set[str] = set()

    def after(self, made: Step) -> Particulars:
        for single in single_calls([Call(made)]):
            text, field = single.step.arguments.get(traits_of(single.step.tool).typed), target_of(single.step)
            if isinstance(text, str) and field and not field.secret:
                self._values[re.sub(r"\W+", "_", field.markup or field.name) or "value"] = text
                self._fields.add(field.markup)
        target = target_of(made)
        row = target.row[0] if target and target.row else ""
        return Particulars(self._values | ({"row": row} if row else {}), set(self._fields), row)


def expected_calls(steps: Sequence[Step], code: str) -> list[ExpectedCall]:
    kinds: dict[tuple[str, str, str], list[tuple[Step, Particulars]]] = {}
    typed = Typed()
    for made in steps:
        kind = (made.tool, _selector_in(made.arguments, code), made.outcome.error or "")
        particulars = typed.after(made)
        if made.outcome.error or presses(made):
            kinds.setdefault(kind, []).append((made, particulars))
    return [
        ExpectedCall(tool, selector, None if error else _most_usual(turns[:MAX_COMPARED_TURNS]), error)
        for (tool, selector, error), turns in kinds.items()
    ]


def _most_usual(turns: Sequence[tuple[Step, Particulars]]) -> Expect | None:
    """Some turn of a loop may have been refused, so only the answer that most of them got is expected."""

    def passing(expect: Expect) -> int:
        pages = [(made.outcome.page, given.values) for made, given in turns if made.outcome.page]
        return sum(not judge_page(page, StepExpectation(expect, True, values, {})) for page, values in pages)

    expects = [expect for made, given in turns if (expect := expect_of(Call(made), Position(), given))]
    if (usual := max(expects, key=passing, default=None)) is None:
        return None
    if not any(check.says for check in usual.checks) and usual is not expects[0]:
        usual.checks += expects[0].checks  # its message may have stayed on the page ever since
    if usual.amounts is not None:
        usual.amounts = max((expect.amounts or [] for expect in expects), key=highest)
    usual.asks = list(dict.fromkeys(text for expect in expects for text in expect.asks))
    usual.downloads = []
    return usual


class ScriptWatch:
    def __init__(self, step: RoutineStep, agent: Agent, progress: Progress, consent: Consent) -> None:
        self._step, self._agent, self._progress, self._consent = step, agent, progress, consent
        self._code = str(step.arguments.get("code"))
        self._verdict: Verdict | None = None
        self._mismatch: Phrase | None = None
        self._has_acted = False
        self._made: set[tuple[str, str]] = set()
        self._opened: set[int | None] = set()
        self._typed = Typed()
        self._last_began = time.time()
        self.expect: Expect | None = None  # of the call that is under way

    def prepared(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return arguments | {"code": STAMP.sub(lambda stamp: f"[recorded-{stamp[0][1:]}", arguments["code"])}

    async def supervise(self, tool: str, arguments: dict[str, Any], run: Run) -> ToolResult:
        """After the first call that goes wrong, no other runs, whatever the script catches."""
        if not self._verdict and not self._mismatch:
            try:
                return await self._judged(tool, arguments, run)
            except Verdict as verdict:
                self._verdict = verdict
            except TabwrightError as error:
                self._verdict = Verdict("failed", error.phrase) if error.code == "denied" else None
                self._mismatch = error.phrase
        cause = self._verdict.reason if self._verdict else self._mismatch
        return ToolResult.failure(TabwrightError("skipped", phrase("routine_ends_here", cause=cause or "")))

    def require_success(self, result: ToolResult) -> None:
        progress = self._progress
        progress.has_committed |= self._has_acted
        if self._verdict:
            raise self._verdict
        if result.error and result.error.code in ("timeout", "aborted", "no_browser"):
            raise Verdict("unknown", result.error.phrase)
        if cause := self._mismatch or (result.error.phrase if result.error else None):
            if self._has_acted:
                raise Verdict("failed", phrase("script_broke_off", cause=cause))
            progress.acting_since = 0
            raise StepNoLongerMatches(cause)
        for call in self._step.calls:
            if call.expect and call.expect.commits and (call.tool, call.selector) not in self._made:
                raise Verdict("unknown", phrase("script_left_out", tool=call.tool))

    async def _judged(
        self, tool: str, arguments: dict[str, Any], run: Run, signed_in_at: int | None = None
    ) -> ToolResult:
        progress = self._progress
        selector = _selector_in({name: _as_recorded(value) for name, value in arguments.items()}, self._code)
        kind = self._recorded(tool, selector, "") or ExpectedCall(tool, selector)
        self.expect = kind.expect
        aimed = await self._aimed(tool, arguments)
        if signed_in_at is not None:
            aimed["tab_id"] = signed_in_at
        began = self._last_began = time.time()
        typed = self._typed
        result, made = await self._consent.answering(
            lambda: run(aimed), kind.expect, lambda step: typed.after(step).values
        )
        if error := result.error:
            if self._recorded(tool, selector, error.code) and error.code in FIELD_ERRORS:
                return result  # as when it turns pages until there is no next one
            raise error if made.outcome.took_effect == "no" else Verdict("unknown", error.phrase)
        if traits_of(tool).opens_tab:
            self._opened.add(made.tab_id)
            if made.tab_id is not None and _has_met_login(made):
                if signed_in_at is not None or not await user_signs_in(self._agent, progress, made.tab_id):
                    raise Verdict("failed", WANTS_LOGIN)
                return await self._judged(tool, arguments, run, made.tab_id)
        given, page = typed.after(made), made.outcome.page
        verdict = judge_result(Call(made, result.value), None)
        if not verdict and made.tab_id is not None and (page or sets_off(made)):
            expectation = StepExpectation(
                kind.expect, sets_off(made), {**progress.values, **given.values}, progress.recorded
            )
            verdict = await checking.verdict_on(self._agent, made.tab_id, began, page, expectation)
        if verdict:
            note_doubt(progress, verdict, given, self._agent.services.secrets.redact, ExpectedCall(tool, selector))
            if not verdict.is_unchecked:
                raise verdict
        self._made.add((tool, selector))
        self._has_acted |= made.outcome.took_effect != "no"
        return result

    def _recorded(self, tool: str, selector: str, error: str) -> ExpectedCall | None:
        kind = (tool, selector, error)
        return next((call for call in self._step.calls if (call.tool, call.selector, call.error) == kind), None)

    async def _aimed(self, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
        aimed, tab_id = dict(arguments), arguments.get("tab_id")
        if (number := self._step.tab_ids.get(str(tab_id))) is not None:
            if tab_id in self._opened or number not in self._progress.tabs:
                raise TabwrightError("not_found", phrase("script_names_old_tab"))
            tab_id = aimed["tab_id"] = self._progress.tabs[number]
        elif tab_id is not None and tab_id not in self._opened and holds(self._code, str(tab_id)):
            raise TabwrightError("not_found", phrase("script_names_old_tab"))
        if traits_of(tool).opens_tab and self._progress.in_background:
            aimed["active"] = False
        tab_id = self._agent.caller.default_tab if tab_id is None else tab_id
        for name in ("selector", "to", "next", "submit"):
            if isinstance(aimed.get(name), str):
                aimed[name] = await self._selector(aimed[name], tab_id)
        if isinstance(fields := aimed.get("fields"), list) and all(isinstance(field, dict) for field in fields):
            aimed["fields"] = [
                field | {"selector": await self._selector(str(field.get("selector")), tab_id)} for field in fields
            ]
        if MARKED.search(str(aimed)):
            raise TabwrightError("stale", phrase("step_names_old_element"))
        return aimed

    async def _selector(self, given: str, tab_id: int | None) -> str:
        element = self._step.elements.get(_as_recorded(given))
        if element is None or STAMP.search(given):  # an unmarked stamp is from this run's own read
            return given
        wanted = filled_element(element, self._progress.values, self._progress.recorded)
        return await checking.selector_for(self._agent, tab_id, wanted, self._last_began)


def _has_met_login(opening: Step) -> bool:
    """A page that is opened by its own address may have a password field for its own reasons."""
    page, wanted = opening.outcome.page, str(opening.arguments.get(traits_of(opening.tool).address))
    return (
        page is not None
        and page.wants_login
        and urlsplit(page.url).path.rstrip("/") != urlsplit(wanted).path.rstrip("/")
    )


def _selector_in(arguments: dict[str, Any], code: str) -> str:
    """What a script's call is known by: the selector of what it sets off, if the script spells that out."""
    selector = arguments.get("submit") if isinstance(arguments.get("submit"), str) else arguments.get("selector")
    return selector if isinstance(selector, str) and selector in code else ""


def _as_recorded(value: Any) -> Any:
    return MARKED.sub(r"[\1]", value) if isinstance(value, str) else value
