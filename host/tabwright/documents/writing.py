"""The one writer of tables. Numbers stay numbers, codes keep their zeros, and no text becomes a formula."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Any

import msgspec

from tabwright.documents.cells import Column
from tabwright.documents.delimited import delimited_file
from tabwright.documents.figures import Number
from tabwright.documents.tables import Table, table_of_values
from tabwright.documents.workbook_writing import workbook_file
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase

Rows = Sequence[list[Any]]
# It also gets the rows as a caller gave them, where a cell may be true, false or a number.
Writer = Callable[[Table, Rows], bytes]


def table_file(path: str, columns: Sequence[str], rows: Rows) -> bytes:
    """Of JSON values, in the format that the path's ending names. A row may be shorter than `columns`."""
    return writer_for(path)(table_of_values(columns, rows), rows)


def writer_for(path: str) -> Writer:
    writers: dict[str, Writer] = {
        ".csv": lambda table, _: delimited_file([table.columns, *table.rows], ","),
        ".tsv": lambda table, _: delimited_file([table.columns, *table.rows], "\t"),
        ".xlsx": _workbook,
        ".json": _records,
    }
    if not (write := writers.get(PurePosixPath(path).suffix.lower())):
        raise TabwrightError("invalid_arguments", phrase("table_ending_unknown", endings=", ".join(writers)))
    return write


def has_types(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in (".xlsx", ".json")


def _cells(table: Table, given: Rows, at: int) -> Iterator[Any]:
    """A column's numbers and dates, and its other cells as they were given."""
    values = table.typed[at].values()
    return (value or (row[at] if at < len(row) else None) for value, row in zip(values, given, strict=True))


def _workbook(table: Table, given: Rows) -> bytes:
    return workbook_file(table.columns, table.rows, [_cells(table, given, at) for at in range(len(table.columns))])


def _records(table: Table, given: Rows) -> bytes:
    def cells(at: int, column: Column) -> list[object]:
        """JSON has no currencies and no dates, so only plain figures become numbers."""
        return [
            cell if not isinstance(cell, Number) and not hasattr(cell, "isoformat") else _plain(cell, text)
            for cell, text in zip(_cells(table, given, at), column.texts, strict=True)
        ]

    keys: dict[str, None] = {}
    for name in table.columns:
        candidates = (name if number == 1 else f"{name} {number}" for number in range(1, len(table.columns) + 2))
        keys[next(candidate for candidate in candidates if candidate not in keys)] = None
    encoder = msgspec.json.Encoder(decimal_format="number")
    rows = zip(*(cells(at, column) for at, column in enumerate(table.typed)), strict=True)
    return b"[\n" + b",\n".join(encoder.encode(dict(zip(keys, row, strict=True))) for row in rows) + b"\n]\n"


def _plain(value: object, text: str) -> Decimal | str:
    return value.value if isinstance(value, Number) and not (value.before or value.after) else text
