"""A watch that the agent proposes. It is the routine that the user would get by pointing at the value."""

import time
from dataclasses import dataclass
from typing import Any

import msgspec

from tabwright.agent.conversations import Conversations
from tabwright.bridge.protocol.pages import DescribeValue
from tabwright.bridge.protocol.recording import Pointed, Recorded, ShownStep
from tabwright.errors import TabwrightError
from tabwright.events import Proposal
from tabwright.phrases import phrase
from tabwright.routines import showing
from tabwright.routines.called import existing_name, require_outside_run
from tabwright.routines.proposing import next_runs_of
from tabwright.routines.sharing import outline_of
from tabwright.store.outcome import StepOutcome
from tabwright.store.routines import RoutineFiles
from tabwright.tools.context import Context
from tabwright.tools.pages import plan_reading
from tabwright.tools.plan import Effect, Plan
from tabwright.tools.routine_access import ProposeRoutine
from tabwright.tools.tabs import get_tab_content, open_tab


@dataclass(frozen=True, kw_only=True)
class WatchPlan(Plan):
    wanted: ProposeRoutine
    recorded: Recorded
    value: str


async def plan_watch(arguments: ProposeRoutine, context: Context) -> WatchPlan:
    require_outside_run(context)
    name, paths = arguments.name, context.services.paths
    RoutineFiles(paths).path(name)  # it refuses a name that no file can have
    if existing_name(name, paths):
        raise TabwrightError("invalid_arguments", phrase("watch_name_taken", name=name))
    page = await plan_reading(context, None)
    tab = page.tab
    if context.guard.redact(tab):  # a failure below would describe the page
        raise TabwrightError("denied", phrase("watch_page_unread"))
    value = await context.services.browser.request(DescribeValue(page.checked, arguments.watch))
    opening = ShownStep(open_tab.name, {"url": tab.url}, [], tab.id, tab.url, tab.url, StepOutcome())
    reading = ShownStep(
        get_tab_content.name,
        {"selector": "[w1]"},  # it stands for the descriptor
        [value.descriptor],
        tab.id,
        tab.url,
        tab.url,
        StepOutcome(),
        Pointed("watch", value.text),
    )
    recorded = Recorded([opening, reading], [], is_on=False, is_watch=True, pointing=None, amendment=None)
    made = showing.routine_of(recorded, "ask")
    assert made
    schedule = " ".join(arguments.schedule.split()) or made[0].schedule
    limits = [f"{sign} {limit:g}" for sign, limit in (("<", arguments.below), (">", arguments.above)) if limit]
    lines = [value.text, *limits]
    outline = msgspec.to_builtins(outline_of(made[0]))
    return WatchPlan(
        effect=Effect.READS,
        pages=page.pages,
        detail="\n".join([name, tab.url, schedule, *lines]),
        proposal=Proposal("keep_routine", name, schedule, "", next_runs_of(schedule), lines, outline),
        shows_typed_text=True,
        wanted=msgspec.structs.replace(arguments, schedule=schedule),
        recorded=recorded,
        value=value.text,
    )


def keep(plan: WatchPlan, context: Context, conversations: Conversations) -> dict[str, Any]:
    wanted, files = plan.wanted, RoutineFiles(context.services.paths)
    showing.save(wanted.name, plan.recorded, "ask", files, conversations)
    files.set_schedule(wanted.name, wanted.schedule, {})
    files.set_condition(wanted.name, wanted.below, wanted.above)
    conversations.runs.claim(wanted.name, time.time())  # nothing was due before now
    return {"name": wanted.name, "watches": plan.value, "schedule": wanted.schedule}
