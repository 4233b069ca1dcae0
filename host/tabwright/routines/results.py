"""A table run's results file. It can be corrected and run again, so its cells must mean what they meant."""

import csv
import hashlib
import io
from collections.abc import Collection, Sequence

from tabwright.bridge.protocol.routine_tables import RowResult
from tabwright.documents.cells import Column
from tabwright.documents.delimited import delimited_bytes, delimited_line, without_formula_guard
from tabwright.documents.figures import unmistakable
from tabwright.documents.tables import Table
from tabwright.errors import TabwrightError
from tabwright.routines.ledger import Ledger
from tabwright.store.runs import RowState
from tabwright.workspace.files import Workspace

RESULT_COLUMNS = ("row id", "outcome", "message")


class Results:
    def __init__(
        self,
        path: str,
        table: Table,
        used: Collection[int],
        secret: Collection[int],
        left_out: Collection[int],
        kept: Sequence[str] = (),
    ) -> None:
        """`used` and `secret` are columns, `left_out` rows, and `kept` the columns of the values that a run keeps."""
        self._kept, added = kept, [*kept, *RESULT_COLUMNS]
        own = {*added, *(f"run {name}" for name in added)}
        is_results = any(name in (RESULT_COLUMNS[1], f"run {RESULT_COLUMNS[1]}") for name in table.columns)
        self._path = path
        self._columns = [
            column
            for at, column in enumerate(table.typed)
            if at not in secret and (at in used or not is_results or column.name not in own)
        ]
        names = [column.name for column in self._columns]
        taken = {name.casefold() for name in names}
        self._header = delimited_line(
            names + [f"run {name}" if name.casefold() in taken else name for name in added], ","
        )
        self._lines = {index: "" for index in range(len(table.rows)) if index not in left_out}
        self._written = ""  # the digest of the file as it was last written

    def note(self, row: RowResult, state: RowState | None) -> None:
        """`state` is the stored one, which holds if this process dies now."""
        if (index := row.number - 1) in self._lines:
            problems = " ".join(str(problem.said) for problem in row.problems)
            told = [state.outcome, problems or state.message] if state else ["not run", problems]
            kept = [state.kept.get(column, "") if state else "" for column in self._kept]
            is_unclear = any(problem.remedy == "locale" for problem in row.problems)
            cells = [column.texts[index] if is_unclear else _cell(column, index) for column in self._columns]
            self._lines[index] = delimited_line([*cells, *kept, row.id, *told], ",")

    async def save(self, workspace: Workspace) -> None:
        content = delimited_bytes([self._header, *self._lines.values()])
        if (digest := hashlib.sha256(content).hexdigest()) != self._written:
            await workspace.write(self._path, content, supersedes=self._written)
            self._written = digest


async def catch_up_file(path: str, ledger: Ledger, workspace: Workspace) -> None:
    """Makes a results file say what is stored of its rows, as after one was confirmed."""
    try:
        content = await workspace.read(path)
        rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    except (TabwrightError, UnicodeError, csv.Error):  # the user has made something else of it
        return
    stale = [
        (row, state) for row in rows if len(row) > 3 and (state := ledger.state(row[-3])) and state.outcome != row[-2]
    ]
    for row, state in stale:
        row[-2:] = state.outcome, state.message
    if stale:
        lines = (delimited_line(map(without_formula_guard, row), ",") for row in rows)
        await workspace.write(path, delimited_bytes(lines))


def _cell(column: Column, row: int) -> str:
    """One that was read by the file's separator, its formats or the user's word is written so that it needs none."""
    is_number = column.is_stored_number(row) or (column.kind == "number" and column.depends_on_mark(row))
    if is_number and (number := column.shown_number(row)):
        return number.before + unmistakable(number.value, column.mark or ".") + number.after
    if column.kind == "date" and column.depends_on_order(row) and (date := column.date(row)):
        return str(date)
    return column.texts[row]
