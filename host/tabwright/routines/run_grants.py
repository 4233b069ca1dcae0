"""Which of a routine's grants hold in a run: all for its own steps, and for an agent no more than those steps need."""

from typing import get_args

from tabwright.agent.steps import traits_of
from tabwright.agent.witness import as_object
from tabwright.events import Consequence, Review
from tabwright.routines.permissions import SITE_WIDE, owner
from tabwright.routines.placeholders import filled, filled_element
from tabwright.routines.progress import Progress
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.grant import Grant
from tabwright.store.grants import GrantStore
from tabwright.store.routines import DelegatedCall, RoutineStep
from tabwright.tools.plan import Plan

CONSEQUENCES = get_args(Consequence)


class RunGrants:
    def __init__(self, progress: Progress, store: GrantStore) -> None:
        self._progress, self._store = progress, store
        self._is_replaying = True
        self._left: list[RoutineStep] = []  # for the agent to do
        self._pressed: list[tuple[int, Grant]] = []  # by the agent, with the step's place in `_left`

    def hand_over(self) -> None:
        self._is_replaying, self._left = False, self._progress.routine.steps[self._progress.done :]

    def end(self) -> None:
        """The user may go on in the run's chat."""
        self._is_replaying, self._left = False, []

    @property
    def is_at_own_step(self) -> bool:
        return self._step is not None and traits_of(self._step.tool).calls_tools != "agent"

    def holds(self, grant: Grant) -> bool:
        step = self._step
        if step and self.is_at_own_step and self._is_own_press(grant, step):
            return True
        if not self._is_replaying:
            is_lent = grant.kind in SITE_WIDE and grant not in self._progress.routine.permissions.steps_only
        elif grant.kind in CONSEQUENCES:
            is_lent = step is not None and grant in (step.consequential or [])
        else:
            is_lent = grant.kind in SITE_WIDE or self.is_at_own_step
        return is_lent and self._is_stored(grant)

    def covers(self, grant: Grant, tool: str, plan: Plan, review: Review | None) -> bool:
        if grant.kind in CONSEQUENCES:
            is_step = review is not None and self._step_for(grant, review) is not None
        else:
            is_aimed_alike = grant.kind in SITE_WIDE and self._has_recorded_targets(plan)
            is_step = is_aimed_alike or any(self._is_same_call(call, tool, plan) for call in self._recorded_calls())
        return is_step and self._is_stored(grant)

    def note_press(self, grant: Grant, review: Review) -> None:
        """A step allows its press once, unless it is a script, which may loop."""
        if (at := self._step_for(grant, review)) is not None and not traits_of(self._left[at].tool).calls_tools:
            self._pressed.append((at, grant))

    @property
    def _step(self) -> RoutineStep | None:
        """The one that is being replayed."""
        steps, done = self._progress.routine.steps, self._progress.done
        return steps[done] if self._is_replaying and done < len(steps) else None

    def _is_stored(self, grant: Grant) -> bool:
        return self._store.holds(grant, owner(self._progress.name))

    def _is_own_press(self, grant: Grant, step: RoutineStep) -> bool:
        """The step has found its own control, whose name may hold an input."""
        if step.consequential is not None:
            alike = (
                press for press in step.consequential if (press.kind, press.subject) == (grant.kind, grant.subject)
            )
            return any(map(self._is_stored, alike))
        # It was written by hand, or saved when acting on a site covered every press and script.
        traits = traits_of(step.tool)
        may_press = traits.presses(step.arguments) or traits.calls_tools is not None
        return may_press and grant.kind in (*CONSEQUENCES, "script") and self._is_stored(Grant("act", grant.subject))

    def _step_for(self, grant: Grant, review: Review) -> int | None:
        for at, step in enumerate(self._left):
            if grant in (step.consequential or []) and (at, grant) not in self._pressed:
                rows = [target.row[0] for target in self._targets(step)[-1:] if target.row]
                if all(row in review.context.split(" · ") for row in rows):
                    return at
        return None

    def _targets(self, step: RoutineStep) -> list[ElementDescriptor]:
        return [filled_element(target, self._progress.values, self._progress.recorded) for target in step.find]

    def _has_recorded_targets(self, plan: Plan) -> bool:
        def key(target: ElementDescriptor) -> tuple[str, str, list[str]]:
            return target.role, target.name, target.row[:1]

        recorded = [key(target) for step in self._left for target in self._targets(step)]
        return bool(plan.elements) and all(key(target) in recorded for target in plan.elements)

    def _recorded_calls(self) -> list[RoutineStep | DelegatedCall]:
        """Those that a model may make now: the steps that are left to it, and what their sub-agents ran."""
        steps = [self._step] if self._step else self._left
        return [*(step for step in self._left if not step.find), *(call for step in steps for call in step.delegated)]

    def _is_same_call(self, call: RoutineStep | DelegatedCall, tool: str, plan: Plan) -> bool:
        given = {name: value for name, value in as_object(plan.arguments).items() if name != "tab_id"}
        return tool == call.tool and given == filled(call.arguments, self._progress.values)
