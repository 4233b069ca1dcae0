"""A routine's table of inputs, for the panel. What reads tables is imported late, to keep an idle host small."""

from typing import TYPE_CHECKING

from tabwright.bridge.protocol import routine_tables as tables
from tabwright.bridge.protocol.routines import ConfirmRun
from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase
from tabwright.routines.confirming import confirm
from tabwright.service.handler import App, handler
from tabwright.service.routines import keep
from tabwright.store.routines import RoutineFiles

if TYPE_CHECKING:
    from tabwright.routines.preview import TableFile
    from tabwright.routines.rows import TableRun

# By routine.
_files: dict[str, "TableFile"] = {}
_runs: dict[str, "TableRun"] = {}


@handler
async def load_table(call: tables.LoadTable, app: App) -> tables.TableView:
    from tabwright.routines.preview import TableFile

    file = TableFile(call.file_name, call.content)
    _runs[call.name] = await _prepared(call.name, file, tables.TableChoices(), app)
    _files[call.name] = file
    return _runs[call.name].view


@handler
async def preview_table(call: tables.PreviewTable, app: App) -> tables.TableView:
    _runs[call.name] = await _prepared(call.name, _files.get(call.name), call.choices, app)
    return _runs[call.name].view


@handler
async def run_table(call: tables.RunTable, app: App) -> None:
    run = await _prepared(call.name, _files.get(call.name), call.choices, app, again=call.again)
    if not call.again:  # so that a problem that has come up since the preview is shown
        _runs[call.name] = run
    keep(await run.start(repeat_unknown=call.repeat_unknown, first_only=call.first_only), call.name)
    _runs[call.name] = run


@handler
async def view_table(call: tables.ViewTable, app: App) -> tables.TableView | None:
    if run := _runs.get(call.name):
        run.catch_up()
    return run.view if run else None


@handler
async def view_table_run(call: tables.ViewTableRun, app: App) -> tables.TableView:
    from tabwright.routines.rows import stored_view

    for run in _runs.values():
        if run.view.conversation == call.conversation and run.view.state == "running":
            return run.view
    return await stored_view(call.conversation, app.services, app.conversations)


@handler
async def confirm_run(call: ConfirmRun, app: App) -> Phrase:
    confirmed = confirm(call.conversation, RoutineFiles(app.services.paths), app.conversations)
    if table_run := app.conversations.table_runs.run_of(call.conversation):
        from tabwright.routines.rows import stored_view

        await stored_view(table_run, app.services, app.conversations)  # which brings its results up to date
    return confirmed.message


@handler
async def stop_table(call: tables.StopTable, app: App) -> None:
    if not _is_running(call.name):
        raise TabwrightError("not_found", phrase("table_not_running_here"))
    await _runs[call.name].stop()


@handler
async def pause_table(call: tables.PauseTable, app: App) -> None:
    if not _is_running(call.name):
        raise TabwrightError("not_found", phrase("table_not_running_here"))
    _runs[call.name].set_paused(paused=call.paused)


async def _prepared(
    name: str, file: "TableFile | None", choices: tables.TableChoices, app: App, *, again: bool = False
) -> "TableRun":
    from tabwright.routines.rows import TableRun

    if file is None:
        raise TabwrightError("not_found", phrase("table_not_loaded"))
    run = await TableRun.of(name, file, choices, app.services, app.conversations, again=again)
    if _is_running(name):
        raise TabwrightError("busy", phrase("table_already_running", name=name))
    return run


def _is_running(name: str) -> bool:
    return name in _runs and _runs[name].view.state == "running"
