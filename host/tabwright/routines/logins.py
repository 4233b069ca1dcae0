"""A replay that meets a login hands its tab to the user, and then goes on."""

import time
from collections.abc import Collection

from tabwright.agent.agent import Agent
from tabwright.agent.steps import traits_of
from tabwright.phrases import phrase
from tabwright.routines import checking
from tabwright.routines.calls import commits
from tabwright.routines.judging import StepNoLongerMatches, Verdict
from tabwright.routines.placeholders import names_in
from tabwright.routines.progress import Progress
from tabwright.tools.handing_over import SKIP, hand_over

WANTS_LOGIN = phrase("site_wants_login")


async def user_signs_in(agent: Agent, progress: Progress, tab_id: int) -> bool:
    """False if the user skips it, or nobody can be asked."""
    if (ask := agent.caller.ask) is None:
        return False
    request, in_front = phrase("sign_in_for_routine", name=progress.name), not progress.in_background
    return await hand_over(agent.services.browser, agent.guard, ask, tab_id, request, in_front=in_front) != SKIP


class Logins:
    def __init__(self, agent: Agent, progress: Progress, secret_inputs: Collection[str]) -> None:
        self._agent, self._progress, self._secret_inputs = agent, progress, set(secret_inputs)
        self._handed_over_at: set[int] = set()

    async def get_past(self, trouble: Verdict | StepNoLongerMatches) -> None:
        """Returns once the user is through, with the run set back to where it can go on. Raises for other troubles."""
        progress, ask = self._progress, self._agent.caller.ask
        step = progress.routine.steps[progress.done]
        tab_id = progress.tabs.get(step.tab or 0)
        # A script may have done a part of its work, so `ScriptWatch` hands over between its calls.
        if tab_id is None or traits_of(step.tool).calls_tools or not await self._is_login(trouble, tab_id):
            raise trouble
        failure = trouble if isinstance(trouble, Verdict) else Verdict("failed", WANTS_LOGIN)
        start = self._last_opening()
        # What was typed for a refused step has gone with its page.
        if ask is None or progress.done in self._handed_over_at or (start is None and commits(step)):
            raise failure
        self._handed_over_at.add(progress.done)
        progress.acting_since = 0
        if not await user_signs_in(self._agent, progress, tab_id):
            raise failure
        if start is None:  # a step that only led to the login has been finished by the user
            start = progress.done + isinstance(trouble, Verdict)
        progress.done = start
        progress.readings = [reading for reading in progress.readings if reading.step < start]
        progress.doubts = [doubt for doubt in progress.doubts if doubt.step < start]

    async def _is_login(self, trouble: Verdict | StepNoLongerMatches, tab_id: int) -> bool:
        if isinstance(trouble, Verdict) and trouble.outcome != "failed":
            return False
        if isinstance(trouble, Verdict) and trouble.reason == WANTS_LOGIN:
            return True
        progress = self._progress
        left = progress.routine.steps[progress.done :]
        # Where the routine types a password itself, or has just sent a form, that field is no login's.
        if names_in(left) & self._secret_inputs or (isinstance(trouble, Verdict) and commits(left[0])):
            return False
        page = await checking.look(self._agent, tab_id, time.time())
        return page is not None and page.wants_login

    def _last_opening(self) -> int | None:
        """The step that last loaded this step's tab, if nothing has taken effect since."""
        steps, done = self._progress.routine.steps, self._progress.done
        for number in range(done, -1, -1):
            if number < done and commits(steps[number]):
                return None
            if traits_of(steps[number].tool).opens_tab and steps[number].tab == steps[done].tab:
                return number
        return None
