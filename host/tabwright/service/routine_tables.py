"""A routine's table of inputs, for the panel."""

from dataclasses import dataclass

from tabwright.bridge.protocol import routines
from tabwright.documents.tables import Table, read_table_file
from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase
from tabwright.routines.confirming import confirm
from tabwright.routines.rows import TableRun
from tabwright.service.handler import App, handler
from tabwright.service.routines import keep
from tabwright.store.routines import RoutineFiles


@dataclass
class _Loaded:
    table: Table
    run: TableRun


_loaded: dict[str, _Loaded] = {}  # by routine


@handler
async def load_table(call: routines.LoadTable, app: App) -> routines.TableView:
    table = await read_table_file(call.content, call.file_name)
    if call.name in _loaded and _loaded[call.name].run.view.is_running:
        raise TabwrightError("busy", "Stop the table that is running first.")
    run = TableRun(call.name, call.file_name, table, {}, app.services, app.conversations)
    _loaded[call.name] = _Loaded(table, run)
    return run.view


@handler
async def run_table(call: routines.RunTable, app: App) -> None:
    if (loaded := _loaded.get(call.name)) is None:
        raise TabwrightError("not_found", "Choose the table again.")
    view = loaded.run.view
    inputs = {name: value for name, value in call.inputs.items() if name in view.fixed_inputs}
    run = TableRun(call.name, view.name, loaded.table, inputs, app.services, app.conversations)
    keep(await run.start(repeat_unknown=call.repeat_unknown, again=call.again), call.name)
    loaded.run = run


@handler
async def view_table(call: routines.ViewTable, app: App) -> routines.TableView | None:
    return _loaded[call.name].run.view if call.name in _loaded else None


@handler
async def confirm_run(call: routines.ConfirmRun, app: App) -> Phrase:
    confirmed = confirm(call.conversation, RoutineFiles(app.services.paths), app.conversations)
    if loaded := _loaded.get(confirmed.name):
        await loaded.run.catch_up()
    return confirmed.message


@handler
async def stop_table(call: routines.StopTable, app: App) -> None:
    if call.name in _loaded:
        await _loaded[call.name].run.stop()
