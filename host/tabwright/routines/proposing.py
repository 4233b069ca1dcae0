"""A routine or a schedule that the agent proposes. What the card showed is what is kept."""

import datetime
import time
from dataclasses import dataclass
from typing import Any

import msgspec

from tabwright.agent.conversations import Conversations
from tabwright.agent.known_routines import sites_of
from tabwright.errors import TabwrightError
from tabwright.events import Proposal
from tabwright.phrases import phrase
from tabwright.routines import permissions, recording
from tabwright.routines.called import as_texts, existing_name, input_lines, require_outside_run, secrets_among
from tabwright.routines.remembered import with_details
from tabwright.routines.schedule import next_after
from tabwright.routines.sharing import outline_lines, outline_of
from tabwright.routines.values import plain_values, require_known
from tabwright.store.routines import Routine, RoutineFiles
from tabwright.tools.context import Context
from tabwright.tools.plan import Effect, Plan
from tabwright.tools.routine_access import ProposeRoutine

SHOWN_RUNS = 3


@dataclass(frozen=True, kw_only=True)
class KeepingPlan(Plan):
    name: str
    checked: Routine
    is_new: bool
    schedule: str
    inputs: dict[str, str]  # of its scheduled runs, where they are not the defaults


def plan_keeping(arguments: ProposeRoutine, context: Context, conversations: Conversations) -> KeepingPlan:
    require_outside_run(context)
    paths, schedule, inputs = context.services.paths, " ".join(arguments.schedule.split()), as_texts(arguments.inputs)
    saved_as = existing_name(arguments.name, paths)
    name = saved_as or arguments.name
    RoutineFiles(paths).path(name)  # it refuses a name that no file can have
    if saved_as and not schedule:
        raise TabwrightError("invalid_arguments", phrase("routine_exists", name=name))
    routine = _routine(name, context, conversations, is_new=not saved_as)
    require_known(name, routine, inputs)
    if secrets_among(inputs, routine) or (inputs and not schedule):
        raise TabwrightError("invalid_arguments", phrase("proposed_inputs_wrong"))
    current = with_details(routine, paths)
    values = plain_values(name, current, routine.scheduled_inputs | inputs) if schedule else {}
    next_runs = next_runs_of(schedule) if schedule else []
    outline = outline_of(
        msgspec.structs.replace(
            current,
            permissions=permissions.held(name, routine, conversations.grants) if saved_as else routine.permissions,
        )
    )
    when = [f"{schedule} ({', '.join(map(_in_words, next_runs))}, …)"] if schedule else []
    return KeepingPlan(
        effect=Effect.NONE,
        detail="\n".join([name, *when, *input_lines(values, routine), *outline_lines(outline)]),
        proposal=Proposal(
            "schedule" if saved_as else "keep_routine",
            name,
            schedule,
            routine.schedule,
            next_runs,
            input_lines(values, routine),
            msgspec.to_builtins(outline),
        ),
        shows_typed_text=True,
        name=name,
        checked=routine,
        is_new=not saved_as,
        schedule=schedule,
        inputs={
            key: value
            for key, value in values.items()
            if value != current.parameters[key].default or current.parameters[key].composed
        },
    )


def keep(plan: KeepingPlan, context: Context, conversations: Conversations) -> dict[str, Any]:
    files = RoutineFiles(context.services.paths)
    if _routine(plan.name, context, conversations, is_new=plan.is_new) != plan.checked:
        raise TabwrightError("stale", phrase("routine_changed"))
    if plan.is_new:
        recording.save(plan.name, conversations.get(context.caller.conversation), files, conversations, by_agent=True)
    kept: dict[str, Any] = {"name": plan.name, "inputs": list(plan.checked.parameters), "sites": sites_of(plan.checked)}
    if plan.schedule:
        files.set_schedule(plan.name, plan.schedule, plan.inputs)
        conversations.runs.claim(plan.name, time.time())  # nothing was due before now
        kept["next_run"] = f"{_in_words(next_after(plan.schedule, time.time()))}, if the browser is open"
    return kept


def _routine(name: str, context: Context, conversations: Conversations, *, is_new: bool) -> Routine:
    if not is_new:
        return RoutineFiles(context.services.paths).read(name)
    if not context.caller.conversation:
        raise TabwrightError("not_found", phrase("routine_missing", name=name))
    return recording.routine_of(conversations.get(context.caller.conversation), by_agent=True)


def next_runs_of(schedule: str) -> list[float]:
    moments = [time.time()]
    for _ in range(SHOWN_RUNS):
        moments.append(next_after(schedule, moments[-1]))
    return moments[1:]


def _in_words(moment: float) -> str:
    return f"{datetime.datetime.fromtimestamp(moment):%A %Y-%m-%d %H:%M}"
