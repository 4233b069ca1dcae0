"""Teaching by showing, for the panel."""

import time

from tabwright.agent.permissions.guard import UserGuard
from tabwright.bridge.protocol import recording
from tabwright.bridge.protocol.pages import BrowserSession
from tabwright.bridge.protocol.tabs import ListTabs
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.routines import amending, keeping, showing
from tabwright.routines.progress import progress_in
from tabwright.service.handler import App, handler
from tabwright.service.routines import keep
from tabwright.store.routines import RoutineFiles


@handler
async def record(call: recording.Record, app: App) -> None:
    tab_id, blocked = call.tab_id, UserGuard(app.services.config).blocked_sites()
    if call.amendment and call.amendment.conversation:
        if (found := await _mendable(call.amendment.conversation, app)) is None:
            raise TabwrightError("stale", phrase("routine_changed"))
        tab_id = found[1]
    await app.services.browser.request(recording.BeginRecording(tab_id, blocked, call.amendment, call.is_watch))


@handler
async def view_recording(call: recording.ViewRecording, app: App) -> recording.RecordingView | None:
    if (recorded := await app.services.browser.request(recording.ReadRecording(is_whole=False))) is None:
        return None
    routine, readings = showing.routine_of(recorded, "ask") or (None, [])
    watched = readings[-1].text if readings and recorded.is_watch else ""
    return recording.RecordingView(
        routine, recorded.warnings, recorded.is_on, recorded.is_watch, recorded.pointing, recorded.amendment, watched
    )


@handler
async def point(call: recording.Point, app: App) -> None:
    await app.services.browser.request(recording.BeginPointing(call.purpose))


@handler
async def stop_recording(call: recording.StopRecording, app: App) -> None:
    await app.services.browser.request(recording.EndRecording(forgets=call.discards))


@handler
async def save_recording(call: recording.SaveRecording, app: App) -> None:
    """The recording stays if it can't be saved."""
    browser, files = app.services.browser, RoutineFiles(app.services.paths)
    await browser.request(recording.EndRecording(forgets=False))
    if (recorded := await browser.request(recording.ReadRecording(is_whole=True))) is None:
        raise TabwrightError("not_found", phrase("nothing_was_shown"))
    amendment, replay = recorded.amendment, None
    if amendment is None:
        showing.save(call.name, recorded, app.services.config.settings.permissions.mode, files, app.conversations)
        app.conversations.runs.claim(call.name, time.time())  # nothing was due before now
    elif amendment.conversation:
        replay = amending.mend(amendment, recorded, app.services, app.conversations)
    else:
        amending.amend(amendment, recorded, files, app.conversations)
    await browser.request(recording.EndRecording(forgets=True))
    if replay:
        keep(await replay.resume(), replay.progress.name)


@handler
async def find_mendable(call: recording.FindMendable, app: App) -> recording.Amendment | None:
    found = await _mendable(call.conversation, app)
    return found[0] if found else None


@handler
async def move_step(call: recording.MoveStep, app: App) -> None:
    amending.move_step(call.name, call.index, call.step, call.by, RoutineFiles(app.services.paths))


@handler
async def set_condition(call: recording.SetCondition, app: App) -> None:
    below, above = keeping.limit_in(call.below), keeping.limit_in(call.above)
    RoutineFiles(app.services.paths).set_condition(call.name, below, above)


async def _mendable(conversation_id: str, app: App) -> tuple[recording.Amendment, int] | None:
    """Only while the run's tab is open. After a restart of the browser, its id means another tab."""
    conversation, browser = app.conversations.get(conversation_id), app.services.browser
    found = amending.mendable(conversation, RoutineFiles(app.services.paths))
    progress = progress_in(conversation.journal.entries())
    if not found or not progress or progress.session != await browser.request(BrowserSession()):
        return None
    return found if any(tab.id == found[1] for tab in await browser.request(ListTabs())) else None
