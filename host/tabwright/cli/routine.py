import asyncio
import hashlib
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click
from msgspec import convert
from msgspec.structs import replace

from tabwright.app import command_line_app
from tabwright.bridge.protocol.routine_tables import TableChoices
from tabwright.cli import _recording
from tabwright.cli._routine_sharing import export_routine, import_routine
from tabwright.cli._shared import browser_option, print_json
from tabwright.cli._tables import TableOptions, run_table
from tabwright.cli._terminal import Display, Keyboard, attend, controlled_by_keys, printable
from tabwright.errors import TabwrightError
from tabwright.events import Done, Event, Failed, Notice, Outcome, Text
from tabwright.phrases import Phrase, phrase
from tabwright.routines import confirming, recording
from tabwright.routines.describing import check_in_words, step_checks
from tabwright.routines.replay import Replay
from tabwright.routines.rows import stored_view
from tabwright.service.handler import App
from tabwright.store.paths import Paths
from tabwright.store.routines import Routine, RoutineFiles
from tabwright.store.runs import Run
from tabwright.workspace.transfer import check_size


@click.group("routine")
def command() -> None:
    """Record a job, or save a conversation's, and repeat it without a model."""


command.add_command(export_routine)
command.add_command(import_routine)


@command.command("save")
@click.argument("name")
def save_routine(name: str) -> None:
    """Save the latest conversation as a routine."""

    async def save() -> None:
        async with command_line_app() as app:
            if not (conversation := app.conversations.latest_chat()):
                raise TabwrightError("not_found", phrase("no_conversation_to_save"))
            files = RoutineFiles(app.services.paths)
            _print_saved(name, recording.save(name, conversation, files, app.conversations), files)

    asyncio.run(save())


@command.command("record")
@click.argument("name")
@browser_option
def record_routine(name: str, browser: str | None) -> None:
    """Record what you do in the tab in front, and save it as a routine at Enter or Ctrl+C."""

    async def record() -> None:
        async with command_line_app(browser) as app:
            _print_saved(name, await _recording.record(name, app), RoutineFiles(app.services.paths))

    asyncio.run(record())


def _print_saved(name: str, routine: Routine, files: RoutineFiles) -> None:
    click.echo(f"Saved {files.path(name)}")
    for number, step in enumerate(routine.steps, 1):
        if checks := step_checks(step):
            _print_lines(f"Step {number} is checked like this:", checks)
    for remark in recording.remarks_on(routine):
        click.echo(str(remark))


@command.command("confirm")
@click.argument("name")
def confirm_run(name: str) -> None:
    """Say that the last run, whose outcome was unknown, was right. Its page's answer is accepted from now on."""

    async def confirm() -> None:
        async with command_line_app() as app:
            files = RoutineFiles(app.services.paths)
            files.read(name)
            conversation = confirming.latest_unknown(name, app.conversations)
            confirmed = confirming.confirm(conversation, files, app.conversations)
            if table_run := app.conversations.table_runs.run_of(conversation):
                await stored_view(table_run, app.services, app.conversations)  # which brings its results up to date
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
@click.option("--preview", is_flag=True, help="Show what the rows would send, and every problem. Send nothing.")
@click.option("--map", "mappings", multiple=True, metavar="COLUMN=INPUT", help="Feed that input from that column.")
@click.option("--sheet", default="", metavar="NAME", help="The workbook's sheet.")
@click.option("--defaults", is_flag=True, help="Let inputs without a column keep their recorded values.")
@click.option("--locale", default="", metavar="TAG", help="How the file writes numbers and dates, such as de or en-US.")
@click.option("--form-locale", default="", metavar="TAG", help="How the form takes numbers and dates.")
@click.option("--as-written", multiple=True, metavar="INPUT", help="Type that input's cells unchanged and unchecked.")
@click.option("--include", multiple=True, type=int, metavar="LINE", help="Send that line, whatever it seems to be.")
@click.option("--skip-problems", is_flag=True, help="Leave out the rows that have a problem, and run the others.")
@click.option("--first", is_flag=True, help="Run only the first row that is left.")
@click.option("--repeat-unknown", is_flag=True, help="Also repeat rows that may have taken effect.")
@click.option("--again", is_flag=True, help="Run every row, also those that have succeeded.")
@click.option("--json", "as_json", is_flag=True, help="Print one event per line.")
@browser_option
def run_routine(
    name: str, inputs: tuple[str, ...], rows: str | None, as_json: bool, browser: str | None, **for_rows: Any
) -> None:
    """Run a routine. Exits 0 only if it succeeds. The options from --preview to --again are for --rows."""
    if wrong := [pair for pair in inputs if "=" not in pair]:
        raise click.UsageError(f"Write an input as name=value, not {wrong[0]}.")
    if wrong := [pair for pair in for_rows["mappings"] if "=" not in pair]:
        raise click.UsageError(f"Write --map as COLUMN=INPUT, not {wrong[0]}.")
    if rows is None and any(for_rows.values()):
        raise click.UsageError("The options from --preview to --again are for --rows.")
    given = dict(pair.split("=", 1) for pair in inputs)

    async def run() -> bool:
        async with command_line_app(browser) as app:
            if rows is None:
                return (await _run_once(name, given, as_json, app)).result == "succeeded"
            columns = {key: column for column, _, key in (pair.rpartition("=") for pair in for_rows.pop("mappings"))}
            settled = {key: for_rows.pop(key) for key in TableChoices.__struct_fields__ if key in for_rows}
            choices = convert(settled | {"columns": columns, "inputs": given}, TableChoices)
            return await run_table(name, TableOptions(rows, choices, **for_rows), as_json, app)

    sys.exit(0 if asyncio.run(run()) else 1)


async def _run_once(name: str, inputs: dict[str, str], as_json: bool, app: App) -> Run:
    replay, display = Replay(name, app.services, app.conversations), Display()
    show = print_json if as_json else display.show

    def show_all_but_done(event: Event) -> None:
        if isinstance(event, Notice) and event.phrase and event.phrase.code == "run_ending":
            show(Text(event.message))  # it is the command's output
        elif not isinstance(event, Done):
            show(event)

    inputs = await _with_files_in_workspace(inputs, replay.progress.routine, app)
    replay.conversation.listeners.append(show_all_but_done)
    attend(replay.conversation, Keyboard(display))
    with controlled_by_keys(replay.conversation):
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


async def _with_files_in_workspace(inputs: dict[str, str], routine: Routine, app: App) -> dict[str, str]:
    """A file input takes a file of this machine too."""
    copied = dict(inputs)
    for key, value in inputs.items():
        if key in routine.parameters and routine.parameters[key].control == "file" and Path(value).is_file():
            check_size(Path(value).stat().st_size)
            content = await asyncio.to_thread(Path(value).read_bytes)
            folder = hashlib.sha256(content).hexdigest()[:8]
            copied[key] = await app.services.workspace.write(f"uploads/{folder}/{Path(value).name}", content)
    return copied


def _outcome(run: Run) -> Outcome:
    return run.result if run.result in ("succeeded", "unknown") else "failed"
