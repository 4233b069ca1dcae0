"""A recording that is begun and ended in the terminal."""

import asyncio
import sys
from contextlib import suppress

import click

from tabwright.agent.permissions.guard import UserGuard
from tabwright.bridge.protocol.recording import BeginRecording, EndRecording, ReadRecording, Recorded, ShownStep
from tabwright.cli._terminal import Display, Keyboard, interrupt_calls, printable
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.routines import showing
from tabwright.service.handler import App
from tabwright.store.routines import Routine, RoutineFiles

POLL_SECS = 0.5


async def record(name: str, app: App) -> Routine:
    browser, config, files = app.services.browser, app.services.config, RoutineFiles(app.services.paths)
    if files.path(name).exists():
        raise TabwrightError("invalid_arguments", phrase("routine_exists", name=name))
    stop, display = asyncio.Event(), Display()

    async def set_stop() -> None:
        stop.set()

    async def stop_at_enter() -> None:
        if await Keyboard(display).read("") is not None:  # the end of input is no Enter
            stop.set()

    with interrupt_calls(set_stop):
        tab = await browser.request(BeginRecording(None, UserGuard(config).blocked_sites(), None, is_watch=False))
        reading = asyncio.create_task(stop_at_enter())
        try:
            click.echo(printable(f"recording {tab.url}. Do the job there, and then press Enter here."))
            sys.stdout.flush()
            recorded = await _follow(app, stop, display)
            return showing.save(name, recorded, config.settings.permissions.mode, files, app.conversations)
        finally:
            reading.cancel()
            with suppress(TabwrightError):  # the browser has closed
                await browser.request(EndRecording(forgets=True))


async def _follow(app: App, stop: asyncio.Event, display: Display) -> Recorded:
    """Prints each step and warning once, until the user stops here or in the panel."""
    browser, printed = app.services.browser, set[str]()
    while True:
        with suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), POLL_SECS)
        is_last = stop.is_set()
        if is_last:
            await browser.request(EndRecording(forgets=False))
        if (recorded := await browser.request(ReadRecording(is_whole=is_last))) is None:
            raise TabwrightError("aborted", phrase("recording_ended_elsewhere"))
        lines = [f"{number}. {_in_brief(step)}" for number, step in enumerate(recorded.steps, 1)]
        for line in [*lines, *(f"Warning: {warning}" for warning in recorded.warnings)]:
            if line not in printed:
                display.line(line)
                printed.add(line)
        if is_last:
            return recorded
        if not recorded.is_on:
            stop.set()


def _in_brief(step: ShownStep) -> str:
    """Without what was typed."""
    if step.pointed:
        return f"{step.pointed.purpose} {step.pointed.text[:80]!r}"
    return " ".join([step.tool, *(f"{target.role} {target.name[:80]!r}" for target in step.targets)])
