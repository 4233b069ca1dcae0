"""Routines, for the panel and on their schedules."""

import asyncio
import time
from contextlib import suppress

from tabwright.bridge.protocol import routines
from tabwright.errors import TabwrightError
from tabwright.routines.recording import routine_of
from tabwright.routines.replay import Replay
from tabwright.routines.schedule import next_after
from tabwright.service.handler import App, Job, handler
from tabwright.store.routines import RoutineFiles, Run

TICK_SECS = 5

_under_way: dict[asyncio.Task[Run], str] = {}


@handler
async def list_routines(call: routines.ListRoutines, app: App) -> list[routines.ListedRoutine]:
    files, listed = RoutineFiles(app.services.paths), []
    for name in files.names():
        one = routines.ListedRoutine(name, "", None, None, app.conversations.runs.of(name))
        try:
            one.path = str(files.path(name))
            if (routine := files.read(name)).schedule:
                next_after(routine.schedule, time.time())
            one.routine = routine
        except TabwrightError as error:
            one.problem = error.message
        listed.append(one)
    return listed


@handler
async def save_routine(call: routines.SaveRoutine, app: App) -> None:
    RoutineFiles(app.services.paths).create(call.name, routine_of(app.conversations.get(call.conversation)))


@handler
async def set_schedule(call: routines.Schedule, app: App) -> None:
    if call.schedule:
        next_after(call.schedule, time.time())
    RoutineFiles(app.services.paths).set_schedule(call.name, call.schedule or "")


@handler
async def delete_routine(call: routines.DeleteRoutine, app: App) -> None:
    RoutineFiles(app.services.paths).delete(call.name)
    app.conversations.runs.forget(call.name)


@handler
async def run_routine(call: routines.RunRoutine, app: App) -> str:
    replay = Replay(call.name, app.services, app.conversations)
    _keep(await replay.start(call.inputs), call.name)
    return replay.conversation.id


@Job
async def run_on_schedule(app: App) -> None:
    """What came due while the computer slept runs once. What came due while the browser was closed doesn't."""
    checked = time.time()
    while True:
        await asyncio.sleep(TICK_SECS)
        since, checked = checked, time.time()
        await start_due(app, since, checked)


async def start_due(app: App, since: float, now: float) -> list[asyncio.Task[Run]]:
    files, started = RoutineFiles(app.services.paths), []
    for name in files.names():
        with suppress(TabwrightError):  # the panel says what is wrong with the file
            if not (schedule := files.read(name).schedule) or (due := next_after(schedule, since)) > now:
                continue
            if name not in _under_way.values() and app.conversations.runs.claim(name, due):
                started.append(_keep(asyncio.create_task(_scheduled(name, app)), name))
    return started


async def _scheduled(name: str, app: App) -> Run:
    try:
        run = await (await Replay(name, app.services, app.conversations).start({}, in_background=True))
    except TabwrightError as error:
        app.conversations.runs.add(name, run := Run(time.time(), "", "failed", error.message))
    app.services.browser.notify(routines.ScheduledRunEnded(name, run))
    return run


def _keep(task: asyncio.Task[Run], name: str) -> asyncio.Task[Run]:
    _under_way[task] = name
    task.add_done_callback(_under_way.pop)
    return task
