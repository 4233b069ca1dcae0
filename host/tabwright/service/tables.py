"""Tables and documents, for the panel and the Files view. What reads tables is imported late, as in the tools."""

import asyncio
from contextlib import suppress

from tabwright.bridge.protocol.tables import MakeTableFile, Preview, PreviewFile
from tabwright.bridge.protocol.workspace import ViewFile
from tabwright.documents.jobs import may_be_document
from tabwright.documents.reader import MAX_BYTES, is_mail, read_document
from tabwright.documents.text import encoding_of, reported
from tabwright.errors import TabwrightError
from tabwright.service.handler import App, handler

PREVIEW_ROWS = 200
PREVIEW_COLUMNS = 100
PREVIEW_CELL_CHARS = 500
PREVIEW_CHARS = 100_000
TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


@handler
async def make_table_file(call: MakeTableFile, app: App) -> bytes:
    from tabwright.documents.tables import with_links
    from tabwright.documents.writing import table_file

    header, *rows = call.rows or [[]]
    links = [[" ".join(cell.links) if cell.links != [cell.text] else "" for cell in row] for row in rows]
    table = with_links([cell.text for cell in header], [[cell.text for cell in row] for row in rows], links)
    return table_file(call.name, table.columns, table.rows)


@handler
async def preview(call: PreviewFile, app: App) -> Preview:
    from tabwright.documents.tables import read_table_file

    view = await app.services.browser.request(ViewFile(call.path, "text"))
    is_table = view.path.lower().endswith(TABLE_ENDINGS)
    if view.size > MAX_BYTES or not (view.is_text or view.may_be_document or is_table):
        return Preview()
    data = await app.services.workspace.read(view.path)
    if is_table:
        with suppress(TabwrightError):  # its text shows what is wrong with it
            table = await read_table_file(data, view.path, call.sheet)
            rows = [[cell[:PREVIEW_CELL_CHARS] for cell in row[:PREVIEW_COLUMNS]] for row in table.rows[:PREVIEW_ROWS]]
            table.other_sheets = []  # the preview offers them
            notes = await asyncio.to_thread(table.notes)
            columns = table.columns[:PREVIEW_COLUMNS]
            return Preview(None, columns, rows, len(table.rows), table.encoding, table.sheet, table.sheets, notes)
    if call.sheet:  # it is empty
        return Preview(sheet=call.sheet)
    if may_be_document(data) or is_mail(view.path):
        try:
            document = await read_document(data, as_mail=is_mail(view.path))
            return Preview(_start(document.text), notes=document.warnings)
        except TabwrightError as error:
            if error.code == "unsupported_type":
                return Preview()
            raise
    encoding = await asyncio.to_thread(encoding_of, data)
    return Preview(_start(data[: 4 * PREVIEW_CHARS + 4].decode(encoding, "replace")), encoding=reported(encoding))


def _start(text: str) -> str:
    return text if len(text) <= PREVIEW_CHARS else f"{text[:PREVIEW_CHARS]}…"
