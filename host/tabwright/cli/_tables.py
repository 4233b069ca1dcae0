"""A routine's table of inputs in a terminal: its preview, and its rows as they end."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import click

from tabwright.bridge.protocol.routine_tables import Problem, Remedy, RowResult, TableChoices, TableView
from tabwright.cli._shared import print_json
from tabwright.cli._terminal import Display, Keyboard, attend, interrupt_calls, pause_calls, printable
from tabwright.errors import TabwrightError
from tabwright.events import Done
from tabwright.phrases import phrase
from tabwright.routines.preview import TableFile
from tabwright.routines.rows import TableRun
from tabwright.service.handler import App

MAX_TABLE_BYTES = 50_000_000
SHOWN_PROBLEMS = 50  # without --preview
REMEDIES: dict[Remedy, str] = {
    "columns": "Use --map COLUMN={input}, give {input}=VALUE, or keep recorded values with --defaults.",
    "sheet": "Choose one with --sheet NAME.",
    "locale": "Say how the file is written, as with --locale de or --locale en-US.",
    "form_locale": "Say how the form is written, as with --form-locale de or --form-locale en-US.",
    "as_written": "If it is right, use --as-written {input}.",
    "include": "To send it all the same, use --include {line}.",
    "again": "--again runs all rows.",
}


@dataclass
class TableOptions:
    path: str
    choices: TableChoices
    preview: bool
    first: bool
    repeat_unknown: bool
    again: bool


async def run_table(name: str, options: TableOptions, as_json: bool, app: App) -> bool:
    """Tells whether all that was asked for went well."""
    file = TableFile(Path(options.path).name, await _content_of(options.path, app))
    table_run = await TableRun.of(name, file, options.choices, app.services, app.conversations, again=options.again)
    view, display = table_run.view, Display()
    has_problems = bool(table_run.preview.problems())
    if options.preview:
        print_json(_as_event(view)) if as_json else click.echo("\n".join(map(printable, _preview_lines(view))))
        return not has_problems
    for note in view.notes:
        display.line(f"Note: {note}")
    problems = list(_problem_lines(view))
    for line in problems[:SHOWN_PROBLEMS]:
        display.line(line)
    if has_problems and any(row.problems for row in view.rows):
        display.line("--preview shows every problem, and --skip-problems leaves their rows out.")

    tried: list[RowResult] = []

    def show_row(row: RowResult) -> None:
        tried.append(row)
        message = " ".join(str(problem.said) for problem in row.problems) or row.message
        if as_json:
            print_json({"type": "row", "row": row.number, "outcome": row.state, "message": message, "id": row.id})
        elif not row.problems:
            cause = "" if row.state == "succeeded" else f". {message}"
            display.line(f"Row {row.number} of {len(view.rows)} ({row.label}): {row.state}{cause}")

    keyboard = Keyboard(display)
    table_run.on_conversation = lambda conversation: attend(conversation, keyboard)
    table_run.on_row = show_row
    with (
        interrupt_calls(table_run.stop),
        pause_calls(lambda: table_run.set_paused(paused=not table_run.view.is_paused)),
    ):
        run = await (await table_run.start(repeat_unknown=options.repeat_unknown, first_only=options.first))
    if table_run.receipt.items:
        (print_json if as_json else display.show)(table_run.receipt)
    outcome = run.result if run.result in ("succeeded", "unknown") else "failed"
    if options.first and tried and tried[-1].state == "succeeded":
        outcome = "succeeded"
    if as_json:
        print_json(Done(run.message, "stopped" if run.state == "stopped" else "finished", outcome))
    else:
        click.echo(printable(run.message))
    return outcome == "succeeded"


def _preview_lines(view: TableView) -> Iterator[str]:
    for source in view.inputs:
        if source.column is not None:
            yield f'Input {source.name}: from the column "{view.columns[source.column]}"'
        elif source.is_settled:
            value = view.choices.inputs.get(source.name)
            yield f"Input {source.name}: the same in every row" + ("" if value is None else f', "{value}"')
        else:
            yield f"Input {source.name}: no column"
    for row in view.rows:
        values = ", ".join(f'{name}="{" ".join(value.splitlines())}"' for name, value in row.values.items())
        state = "" if row.state == "not_run" else f" ({row.state} in an earlier run)"
        yield f"Line {row.line}: {values}{state}"
    yield from (f"Note: {note}" for note in view.notes)
    yield from (problems := list(_problem_lines(view)))
    yield f"Rows: {len(view.rows)}. Problems: {len(problems)}. Nothing was sent."


def _problem_lines(view: TableView) -> Iterator[str]:
    for problem in view.problems:
        yield f"Problem: {_with_remedy(problem, 0)}"
    title = "Left out" if view.choices.skip_problems else "Problem"
    for row in view.rows:
        for problem in row.problems:
            yield f"{title}: Line {row.line}: {_with_remedy(problem, row.line)}"


def _with_remedy(problem: Problem, line: int) -> str:
    remedy = REMEDIES[problem.remedy].format(input=problem.input or "INPUT", line=line) if problem.remedy else ""
    return f"{problem.said} {remedy}".strip()


def _as_event(view: TableView) -> dict[str, object]:
    placed = [(None, problem) for problem in view.problems]
    return {
        "type": "preview",
        "sheet": view.sheet or None,
        "columns": {
            source.name: None if source.column is None else view.columns[source.column] for source in view.inputs
        },
        "rows": [
            {"row": row.number, "line": row.line, "id": row.id, "values": row.values, "outcome": row.state}
            for row in view.rows
        ],
        "problems": [
            {"line": line, "code": problem.said.code, "message": _with_remedy(problem, line or 0)}
            for line, problem in [*placed, *((row.line, problem) for row in view.rows for problem in row.problems)]
        ],
        "notes": list(map(str, view.notes)),
    }


async def _content_of(path: str, app: App) -> bytes:
    file = Path(path).expanduser()
    try:
        if file.stat().st_size > MAX_TABLE_BYTES:
            raise TabwrightError("too_large", phrase("table_file_too_large", path=path, limit=MAX_TABLE_BYTES))
        return file.read_bytes()
    except FileNotFoundError:
        with suppress(TabwrightError):
            return await app.services.workspace.read(path)
        raise TabwrightError("not_found", phrase("table_file_missing", path=path)) from None
    except OSError as error:
        raise TabwrightError("unreadable", phrase("table_unreadable", name=path, cause=error.strerror or "")) from None
