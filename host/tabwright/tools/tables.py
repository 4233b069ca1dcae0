"""Reading and writing whole tables."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta, Struct

from tabwright.bridge.protocol.workspace import ViewFile
from tabwright.documents import reader
from tabwright.documents.languages import require_locale
from tabwright.errors import TabwrightError
from tabwright.events import TablePreview
from tabwright.phrases import Phrase, joined, phrase
from tabwright.tools.context import Context
from tabwright.tools.cutting import ByRows
from tabwright.tools.definition import Card, Touches, Users, its_tab, the_workspace, tool
from tabwright.tools.opfs import TIMEOUT_SECS, plan_writing_file
from tabwright.tools.page_tables import PagedTable, Wanted
from tabwright.tools.pages import PagePlan, Selector, plan_reading
from tabwright.tools.plan import Effect, Plan
from tabwright.tools.result import ToolResult
from tabwright.tools.saving import save, saves, saving
from tabwright.tools.traits import Arguments, Traits

# What reads and writes tables is imported on first use, to keep an idle host small.
if TYPE_CHECKING:
    from tabwright.documents.tables import Table

ROWS_FOR_A_MODEL = 10
PREVIEW_ROWS, PREVIEW_COLUMNS, PREVIEW_CHARS = 3, 12, 60
ROWS_FOR_A_ROUTINE = 1000
READ_SECS = 600  # for a file, or for the pages themselves; turning them has its own time


class ReadTable(Struct):
    selector: Selector | None = None
    next: Annotated[Selector, Meta(description="The control that turns its pages")] | None = None
    path: Annotated[str, Meta(description="Read this CSV, XLSX or PDF file instead")] | None = None
    sheet: str | None = None
    save_to: Annotated[str, Meta(description="A .csv, .xlsx or .json path")] | None = None
    limit: Annotated[int, Meta(ge=0, description="Rows to show")] | None = None
    include_links: bool = False
    columns: Annotated[list[str], Meta(min_length=1, description="Only these")] | None = None
    encoding: str | None = None
    locale: str | None = None
    tab_id: int | None = None


class WriteTable(Struct):
    path: str
    columns: Annotated[list[str], Meta(min_length=1)]
    rows: list[list[str | int | float | bool | None]]
    locale: str | None = None


async def _plan(arguments: ReadTable, context: Context) -> Plan:
    if arguments.save_to:
        from tabwright.documents.writing import writer_for

        writer_for(arguments.save_to)  # before a hundred pages are turned
    require_locale(arguments.locale or "")
    if arguments.path is None:
        if arguments.sheet or arguments.encoding:
            raise TabwrightError("invalid_arguments", phrase("table_options_need_path"))
        return saving(await plan_reading(context, arguments.tab_id, region=arguments.selector), arguments.save_to)
    if arguments.selector or arguments.next:
        raise TabwrightError("invalid_arguments", phrase("table_two_sources"))
    return saving(Plan(effect=Effect.READS, reads_workspace=True, detail=arguments.path), arguments.save_to)


def _with_all_rows(arguments: Arguments) -> dict[str, Any]:
    """A limit that showed all rows then may not now. Those that are saved need not be shown."""
    others = {name: value for name, value in arguments.items() if name != "limit"}
    return others | {"limit": ROWS_FOR_A_ROUTINE} if "save_to" in others else others


def _touches(arguments: ReadTable) -> Touches:
    return (
        replace(its_tab(arguments), workspace=saves(arguments)) if arguments.path is None else Touches(workspace=True)
    )


@tool(
    Effect.READS,
    _plan,
    users=Users.USUAL | Users.PAGE_OPERATOR | Users.RESEARCHER,
    touches=_touches,
    replayed=saves,
    card=Card("file", ["path", "selector"], file="download"),
    timeout_secs=READ_SECS,
    traits=Traits(reading="rows", is_watchable=True, names_region=True, for_routine=_with_all_rows),
    is_common=True,
)
async def read_table(arguments: ReadTable, plan: Plan, context: Context) -> ToolResult:
    """Read a whole table, virtual grid or list of cards, by default the tab's largest. Shows its first 10 rows."""
    from tabwright.documents.writing import writer_for

    value: dict[str, Any] = {}
    if isinstance(plan, PagePlan):
        paged = PagedTable(Wanted(arguments.selector, arguments.next, arguments.include_links), plan, context)
        table, is_complete = await paged.read()
        table.clues = replace(table.clues, locale=arguments.locale or "")
        value = {"footer": paged.footer} if paged.footer else {}
    else:
        table, is_complete = await _from_file(arguments, context), True
    notes = await asyncio.to_thread(table.notes, arguments.columns)
    extras = {"sheets": table.sheets, "encoding": table.encoding, "warning": _warning(notes)}
    if arguments.columns:
        table = table.with_columns(arguments.columns)
    context.guard.saw_table(_preview(table, plan.tab.url if plan.tab else plan.detail))
    limit = arguments.limit
    if limit is None and context.caller.is_model and not context.wants_whole:
        limit = ROWS_FOR_A_MODEL
    shown = {"columns": table.columns, "rows": table.rows[:limit], "row_count": len(table.rows)}
    value = shown | {"complete": is_complete} | value
    value |= {name: extra for name, extra in extras.items() if extra}
    if arguments.save_to:
        content = await asyncio.to_thread(writer_for(arguments.save_to), table, table.rows)
        value |= await save(arguments.save_to, content, context)
    return ToolResult(value, table=table if context.caller.wants_data else None, cut=ByRows())


def _preview(table: "Table", source: str) -> TablePreview:
    def shown(cells: Sequence[object]) -> list[str]:
        return [str(cell)[:PREVIEW_CHARS] for cell in cells[:PREVIEW_COLUMNS]]

    return TablePreview(
        source, shown(table.columns), [shown(row) for row in table.rows[:PREVIEW_ROWS]], len(table.rows)
    )


async def _from_file(arguments: ReadTable, context: Context) -> "Table":
    from tabwright.documents.tables import read_table_file

    await context.services.workspace.flush_mirror()
    view = await context.services.browser.request(ViewFile(arguments.path or "", "text"))
    reader.check_size(view.size)
    data = await context.services.workspace.read(view.path)
    return await read_table_file(data, view.path, arguments.sheet, arguments.encoding, arguments.locale or "")


def _warning(notes: list[Phrase]) -> str:
    return joined(*notes).for_model()


@tool(
    Effect.WRITES_FILES,
    plan_writing_file,
    touches=the_workspace,
    card=Card("file", ["path"], file="download"),
    timeout_secs=TIMEOUT_SECS,
    traits=Traits(text="rows"),
)
async def write_table(arguments: WriteTable, plan: Plan, context: Context) -> dict[str, Any]:
    """Write a .csv, .xlsx or .json file in the workspace."""
    from tabwright.documents.tables import table_of_values
    from tabwright.documents.writing import has_types, writer_for

    write = writer_for(arguments.path)
    table = await asyncio.to_thread(table_of_values, arguments.columns, arguments.rows, arguments.locale or "")
    content = await asyncio.to_thread(write, table, arguments.rows)
    value = await save(arguments.path, content, context) | {"row_count": len(arguments.rows)}
    notes = [note for column in table.typed for note in column.notes()] if has_types(arguments.path) else []
    return value | {"warning": _warning(notes)} if notes else value
