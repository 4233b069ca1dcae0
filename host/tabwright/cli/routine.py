import asyncio
import shlex
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import click
from msgspec.structs import replace

from tabwright.app import command_line_app
from tabwright.bridge.protocol.routines import RowResult
from tabwright.cli._routine_sharing import export_routine, import_routine
from tabwright.cli._shared import browser_option, print_json
from tabwright.cli._terminal import Display, Keyboard, attend, interrupt_calls, printable
from tabwright.documents.tables import read_table_file
from tabwright.errors import TabwrightError
from tabwright.events import Done, Event, Failed, Notice, Outcome, Text
from tabwright.phrases import Phrase
from tabwright.routines import confirming, recording
from tabwright.routines.describing import check_in_words, step_checks
from tabwright.routines.replay import Replay
from tabwright.routines.rows import TableRun
from tabwright.service.handler import App
from tabwright.store.paths import Paths
from tabwright.store.routines import RoutineFiles
from tabwright.store.runs import Run

MAX_TABLE_BYTES = 50_000_000


@click.group("routine")
def command() -> None:
    """Save a conversation's actions, and repeat them without a model."""


command.add_command(export_routine)
command.add_command(import_routine)


@command.command("save")
@click.argument("name")
def save_routine(name: str) -> None:
    """Save the latest conversation as a routine."""

    async def save() -> None:
        async with command_line_app() as app:
            if not (newest := app.conversations.history.newest(limit=1)):
                raise TabwrightError("not_found", "There is no conversation to save.")
            files, conversation = RoutineFiles(app.services.paths), app.conversations.get(newest[0].id)
            routine = recording.save(name, conversation, files, app.conversations)
            click.echo(f"Saved {files.path(name)}")
            for number, step in enumerate(routine.steps, 1):
                if checks := step_checks(step):
                    _print_lines(f"Step {number} is checked like this:", checks)
            for remark in recording.remarks_on(routine):
                click.echo(str(remark))

    asyncio.run(save())


@command.command("confirm")
@click.argument("name")
def confirm_run(name: str) -> None:
    """Say that the last run, whose outcome was unknown, was right. Its page's answer is accepted from now on."""

    async def confirm() -> None:
        async with command_line_app() as app:
            files = RoutineFiles(app.services.paths)
            files.read(name)
            confirmed = confirming.confirm(confirming.latest_unknown(name, app.conversations), files, app.conversations)
            click.echo(str(confirmed.message))
            for check in confirmed.checks:
                _print_lines("This answer is accepted from now on:", check_in_words(check))

    asyncio.run(confirm())


def _print_lines(title: str, lines: Iterable[Phrase]) -> None:
    click.echo(printable("\n  ".join([title, *map(str, lines)])))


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
@click.option("--rows", metavar="FILE", help="Run once for each row of a CSV or XLSX file, here or in the workspace.")
@click.option("--repeat-unknown", is_flag=True, help="With --rows: also repeat rows that may have taken effect.")
@click.option("--again", is_flag=True, help="With --rows: run every row, also those that have succeeded.")
@click.option("--json", "as_json", is_flag=True, help="Print one event per line.")
@browser_option
def run_routine(
    name: str,
    inputs: tuple[str, ...],
    rows: str | None,
    repeat_unknown: bool,
    again: bool,
    as_json: bool,
    browser: str | None,
) -> None:
    """Run a routine. Exits 0 only if it succeeds."""
    if wrong := [one for one in inputs if "=" not in one]:
        raise click.UsageError(f"Write an input as name=value, not {wrong[0]}.")
    if rows is None and (repeat_unknown or again):
        raise click.UsageError("--repeat-unknown and --again are for --rows.")
    given = dict(one.split("=", 1) for one in inputs)

    async def run() -> Run:
        async with command_line_app(browser) as app:
            if rows is None:
                return await _run_once(name, given, as_json, app)
            table = await read_table_file(await _content_of(rows, app), Path(rows).name)
            table_run = TableRun(name, Path(rows).name, table, given, app.services, app.conversations)
            _show_table(table_run, as_json)
            with interrupt_calls(table_run.stop):
                ended = await (await table_run.start(repeat_unknown=repeat_unknown, again=again))
            if as_json:
                print_json(Done(ended.message, outcome=_outcome(ended)))
            else:
                click.echo(printable(ended.message))
            return ended

    sys.exit(0 if asyncio.run(run()).result == "succeeded" else 1)


async def _run_once(name: str, inputs: dict[str, str], as_json: bool, app: App) -> Run:
    replay, display = Replay(name, app.services, app.conversations), Display()
    show = print_json if as_json else display.show

    def show_all_but_done(event: Event) -> None:
        if isinstance(event, Notice) and event.phrase and event.phrase.code == "run_ending":
            show(Text(event.message))  # it is the command's output
        elif not isinstance(event, Done):
            show(event)

    replay.conversation.listeners.append(show_all_but_done)
    attend(replay.conversation, Keyboard(display))
    with interrupt_calls(replay.conversation.stop):
        run = await (await replay.start(inputs))
    # However it ended, the last event tells the outcome.
    ending = await replay.conversation.ended()
    done = Done(run.message, "unfinished") if isinstance(ending, Failed) else ending
    if as_json:
        print_json(replace(done, outcome=_outcome(run)))
    else:
        display.line("" if done.reason == "finished" else f"Outcome: {run.result}. {run.message}")
        if run.result == "unknown":
            display.line(
                f"Look at the site. If it was right, say so with: tabwright routine confirm {shlex.quote(name)}"
            )
    return run


def _show_table(table_run: TableRun, as_json: bool) -> None:
    view, display = table_run.view, Display()
    keyboard = Keyboard(display)

    def show_row(row: RowResult) -> None:
        if as_json:
            print_json({"type": "row", "row": row.number, "outcome": row.state, "message": row.message})
        else:
            cause = "" if row.state == "succeeded" else f". {row.message}"
            display.line(f"Row {row.number} of {len(view.rows)} ({row.label}): {row.state}{cause}")

    for warning in view.warnings:
        display.line(f"Warning: {warning}")
    if view.unused_columns:
        display.line(f"Warning: these columns are no inputs: {', '.join(view.unused_columns)}.")
    if view.fixed_inputs:
        display.line(f"These inputs have no column, and are the same in every row: {', '.join(view.fixed_inputs)}.")
    table_run.on_conversation = lambda conversation: attend(conversation, keyboard)
    table_run.on_row = show_row


async def _content_of(path: str, app: App) -> bytes:
    file = Path(path).expanduser()
    try:
        if file.stat().st_size > MAX_TABLE_BYTES:
            raise TabwrightError("too_large", f"{path} is larger than {MAX_TABLE_BYTES:,} bytes.")
        return file.read_bytes()
    except FileNotFoundError:
        with suppress(TabwrightError):
            await app.services.workspace.flush_mirror()
            return await app.services.workspace.read(path)
        raise TabwrightError("not_found", f"There is no file {path}, here or in the workspace.") from None
    except OSError as error:
        raise TabwrightError("unreadable", f"{path} can't be read: {error.strerror}.") from None


def _outcome(run: Run) -> Outcome:
    return run.result if run.result in ("succeeded", "unknown") else "failed"
