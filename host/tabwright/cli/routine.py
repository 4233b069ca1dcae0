import asyncio
import sys

import click

from tabwright.app import command_line_app
from tabwright.cli._shared import browser_option, print_json
from tabwright.cli._terminal import Display, Keyboard, attend
from tabwright.errors import TabwrightError
from tabwright.routines.recording import routine_of
from tabwright.routines.replay import Replay
from tabwright.store.paths import Paths
from tabwright.store.routines import RoutineFiles


@click.group("routine")
def command() -> None:
    """Save a conversation's actions, and repeat them without a model."""


@command.command("save")
@click.argument("name")
def save_routine(name: str) -> None:
    """Save the latest conversation as a routine."""

    async def save() -> None:
        async with command_line_app() as app:
            if not (newest := app.conversations.history.newest(limit=1)):
                raise TabwrightError("not_found", "There is no conversation to save.")
            (files := RoutineFiles(app.services.paths)).create(name, routine_of(app.conversations.get(newest[0].id)))
            click.echo(f"Saved {files.path(name)}")

    asyncio.run(save())


@command.command("list")
def list_routines() -> None:
    """Show the routines, with their inputs and schedules."""
    files = RoutineFiles(Paths.from_environment())
    for name in files.names():
        try:
            routine = files.read(name)
            click.echo(f"{name}\t{', '.join(routine.parameters)}\t{routine.schedule}")
        except TabwrightError as error:
            click.echo(f"Warning: {error.message}", err=True)


@command.command("run")
@click.argument("name")
@click.argument("inputs", nargs=-1, metavar="[INPUT=VALUE]...")
@click.option("--json", "as_json", is_flag=True, help="Print one event per line.")
@browser_option
def run_routine(name: str, inputs: tuple[str, ...], as_json: bool, browser: str | None) -> None:
    """Run a routine. Exits 1 if it fails."""
    if wrong := [one for one in inputs if "=" not in one]:
        raise click.UsageError(f"Write an input as name=value, not {wrong[0]}.")

    async def run() -> bool:
        async with command_line_app(browser) as app:
            replay, display = Replay(name, app.services, app.conversations), Display()
            replay.conversation.listeners.append(print_json if as_json else display.show)
            attend(replay.conversation, Keyboard(display))
            return (await (await replay.start(dict(one.split("=", 1) for one in inputs)))).outcome == "failed"

    sys.exit(int(asyncio.run(run())))
