"""Routines, for the panel and on their schedules."""

import asyncio
import time
from contextlib import suppress

from tabwright.bridge.protocol import routines
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.routines import editing, in_chat, keeping, permissions, recording
from tabwright.routines.calls import reads
from tabwright.routines.describing import step_checks
from tabwright.routines.remembered import with_details
from tabwright.routines.replay import Replay
from tabwright.routines.run_log import runs_of
from tabwright.routines.schedule import next_after
from tabwright.service.handler import App, Job, handler
from tabwright.store.routines import RoutineFiles
from tabwright.store.runs import Run

TICK_SECS = 5

_under_way: dict[asyncio.Task[Run], str] = {}


@handler
async def list_routines(call: routines.ListRoutines, app: App) -> list[routines.ListedRoutine]:
    files, listed = RoutineFiles(app.services.paths), []
    for name in files.names():
        entry = routines.ListedRoutine(name, "", None, None, runs_of(name, app.services.paths, app.conversations.runs))
        try:
            entry.path = str(files.path(name))
            if (routine := files.read(name)).schedule:
                entry.next_run = next_after(routine.schedule, time.time())
            entry.routine, entry.remarks = (
                with_details(routine, app.services.paths),
                list(recording.remarks_on(routine)),
            )
            entry.checks = list(map(step_checks, routine.steps))
            entry.can_watch = any(reads(step.tool) for step in routine.steps)
            entry.figures = keeping.figures_in(entry.runs)
            entry.permissions = permissions.held(name, routine, app.conversations.grants)
        except TabwrightError as error:
            entry.problem = error.phrase
        listed.append(entry)
    return listed


@handler
async def save_routine(call: routines.SaveRoutine, app: App) -> None:
    conversation, files = app.conversations.get(call.conversation), RoutineFiles(app.services.paths)
    recording.save(call.name, conversation, files, app.conversations)


@handler
async def set_expect(call: routines.SetExpect, app: App) -> None:
    editing.set_expect(call.name, call.index, call.step, call.expect, call.call, RoutineFiles(app.services.paths))


@handler
async def set_schedule(call: routines.Schedule, app: App) -> None:
    files, inputs = RoutineFiles(app.services.paths), None
    if call.schedule:
        next_after(call.schedule, time.time())
    if call.schedule and call.inputs is not None:
        routine = with_details(files.read(call.name), app.services.paths)
        inputs = await editing.keep_for_schedule(call.name, call.inputs, routine, app.services.secrets)
    files.set_schedule(call.name, call.schedule or "", inputs if call.schedule else {})
    app.conversations.runs.claim(call.name, time.time())  # nothing was due before now


@handler
async def set_notify(call: routines.SetNotify, app: App) -> None:
    RoutineFiles(app.services.paths).set_notify(call.name, call.notify)


@handler
async def remove_step(call: routines.RemoveStep, app: App) -> None:
    editing.remove_step(call.name, call.index, call.step, RoutineFiles(app.services.paths))


@handler
async def delete_routine(call: routines.DeleteRoutine, app: App) -> None:
    RoutineFiles(app.services.paths).delete(call.name)
    app.conversations.runs.forget(call.name)
    app.conversations.grants.revoke_all_of(permissions.owner(call.name))


@handler
async def run_routine(call: routines.RunRoutine, app: App) -> str:
    if call.chat and in_chat.can_hold_run(chat := app.conversations.get(call.chat)):
        await in_chat.start(call.name, call.inputs, chat, app.conversations)
        return chat.id
    replay = Replay(call.name, app.services, app.conversations)
    replay.can_be_shown = True
    keep(await replay.start(call.inputs), call.name)
    return replay.conversation.id


async def resume_routine(conversation_id: str, app: App) -> bool:
    """False if that conversation is no run that ended early."""
    conversation = app.conversations.get(conversation_id)
    conversation.refresh()
    if replay := Replay.unfinished(conversation, app.services, app.conversations):
        keep(await replay.resume(), replay.progress.name)
    return replay is not None


@Job
async def run_on_schedule(app: App) -> None:
    """What came due while the computer slept runs once. What came due while the browser was closed doesn't."""
    checked = time.time()
    note_missed(app, checked)
    while True:
        await asyncio.sleep(TICK_SECS)
        since, checked = checked, time.time()
        await start_due(app, since, checked)


def note_missed(app: App, now: float) -> None:
    files, runs = RoutineFiles(app.services.paths), app.conversations.runs
    # Another browser may be about to start one that has only just come due.
    until = now - 2 * TICK_SECS
    for name in files.names():
        with suppress(TabwrightError):  # the panel says what is wrong with the file
            if not (schedule := files.read(name).schedule) or (last := runs.last_due(name)) is None:
                continue
            if (due := next_after(schedule, last)) < until and runs.claim(name, until):
                runs.add(name, Run.not_begun(due, phrase("no_browser_was_open"), "skipped"))


async def start_due(app: App, since: float, now: float) -> list[asyncio.Task[Run]]:
    files, runs, started = RoutineFiles(app.services.paths), app.conversations.runs, []
    for name in files.names():
        with suppress(TabwrightError):  # the panel says what is wrong with the file
            if not (schedule := files.read(name).schedule) or (due := next_after(schedule, since)) > now:
                continue
            if not runs.claim(name, due):
                continue
            states = {run.state for run in runs_of(name, app.services.paths, runs)}
            if name in _under_way.values() or states & {"running", "waiting"}:
                runs.add(name, Run.not_begun(time.time(), phrase("earlier_run_not_ended"), "skipped"))
            else:
                started.append(keep(asyncio.create_task(_scheduled(name, app)), name))
    return started


async def _scheduled(name: str, app: App) -> Run:
    only_changes = has_news = False
    try:
        replay = Replay(name, app.services, app.conversations)
        routine = replay.progress.routine
        only_changes = routine.notify == "changes"
        run = await (await replay.start(routine.scheduled_inputs, in_background=True))
        has_news = bool(run.changes) and keeping.meets_condition(routine, run.kept)
    except TabwrightError as error:
        app.conversations.runs.add(name, run := Run.not_begun(time.time(), error.phrase, "failed"))
    # A run that couldn't look says nothing of a change, so the user hears of it.
    if has_news or run.result != "succeeded" or run.outcome == "handed_over" or not only_changes:
        app.services.browser.notify(routines.ScheduledRunEnded(name, run))
    return run


def keep(task: asyncio.Task[Run], name: str) -> asyncio.Task[Run]:
    _under_way[task] = name
    task.add_done_callback(_under_way.pop)
    return task
