"""Which rows a routine has sent, from any table. A row is known by an id that its results file carries along."""

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping

import msgspec
from msgspec import Struct

from tabwright.documents.dates import date_in
from tabwright.routines.progress import Row
from tabwright.store.runs import RowState, Runs

# Letters only, so that no spreadsheet takes it for a number or a date.
ID = re.compile(r"row-[a-z]{12}")
FIGURE = re.compile(r"(-?)0*(\d+?)(?:[.,](\d*?)0*)?")
GROUPED = re.compile(r"-?\d{1,3}([., '])\d{3}(?:\1\d{3})*(?!\1)(?:[.,]\d+)?")
_AS_LETTERS = str.maketrans("234567", "uvwxyz")


class RowRecord(Struct, omit_defaults=True):
    """What is kept of a row's values. It doesn't tell them."""

    source: str  # the table that it first came in
    likeness: str
    zeros: dict[str, int] = {}  # by input: how many a code began with
    cells: str = ""  # the likeness of all its cells, whichever inputs they fed
    unread: list[str] = []  # the inputs whose cells were ambiguous, or formulas without a value


class Ledger:
    def __init__(self, routine: str, runs: Runs) -> None:
        self._routine, self._runs = routine, runs
        self._rows = runs.rows(routine)
        self._stored = {id_of(Row(table, key)): (Row(table, key), state) for table, key, state in self._rows}
        records = runs.values_under(routine, "row-").items()
        self.records = {key: msgspec.json.decode(value, type=RowRecord) for key, value in records}

    def is_current(self) -> bool:
        """False if a row has run since this was read."""
        return self._rows == self._runs.rows(self._routine)

    def place(self, row_id: str, otherwise: Row) -> Row:
        """Where that row's state is kept."""
        return self._stored[row_id][0] if row_id in self._stored else otherwise

    def state(self, row_id: str) -> RowState | None:
        return self._stored[row_id][1] if row_id in self._stored else None

    def sent_apart_from(self, row_ids: Iterable[str]) -> dict[str, str]:
        """The other rows that have, or may have, taken effect: each one's table, by its likeness and its digest."""
        sent: dict[str, str] = {}
        for row_id in self._stored.keys() - set(row_ids):
            row, state = self._stored[row_id]
            if not state.may_repeat:
                record = self.records.get(row_id)
                if record:
                    sent |= dict.fromkeys((record.likeness, record.cells), record.source)
                else:  # an earlier release kept only the digest of a row's cells
                    sent[row.key.partition("-")[0]] = row.table
        return sent

    def keep(self, records: Mapping[str, RowRecord]) -> None:
        """Before any of them is sent."""
        values = {row_id: msgspec.json.encode(record).decode() for row_id, record in records.items()}
        self._runs.set_values(self._routine, values)


def id_of(row: Row) -> str:
    if ID.fullmatch(row.key):
        return row.key
    letters = base64.b32encode(hashlib.sha256(f"{row.table}\n{row.key}".encode()).digest()).decode()
    return f"row-{letters.lower().translate(_AS_LETTERS)[:12]}"


def keys_of(rows: Iterable[Mapping[str, str]]) -> list[str]:
    """By their cells, so that rows may be added, corrected and sorted between runs. Equal rows are counted."""
    seen: Counter[str] = Counter()
    keys = []
    for cells in rows:
        seen[digest := _digest(cells)] += 1
        keys.append(f"{digest}-{seen[digest]}")
    return keys


def record_of(source: str, values: Mapping[str, str], cells: Iterable[str], unread: list[str]) -> RowRecord:
    """Rows are alike if they differ only in what a spreadsheet changes on saving them."""
    codes = {name: value for name, value in values.items() if re.fullmatch(r"0\d+", value)}
    zeros = {name: len(code) - len(code.lstrip("0")) for name, code in codes.items()}
    likeness = _digest({name: _plain(value) for name, value in values.items()})
    return RowRecord(source, likeness, zeros, _digest([_plain(cell) for cell in cells]), unread)


def _plain(text: str) -> str:
    text = " ".join(text.split())
    if found := date_in(text):
        date = next(iter(found.readings.values()))  # day and month may have changed places
        return f"{date.year} {sorted((date.month, date.day))} {date:%H%M%S}"
    if grouped := GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    if figure := FIGURE.fullmatch(text.removeprefix("+")):
        return f"{figure[1]}{figure[2]}.{figure[3] or ''}"
    return text.casefold()


def _digest(cells: Mapping[str, str] | list[str]) -> str:
    return hashlib.sha256(msgspec.json.encode(cells, order="sorted")).hexdigest()
