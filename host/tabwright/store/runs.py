"""What routines have done: their runs, the rows of their tables, and the values that they watch."""

from collections.abc import Iterable, Mapping
from typing import Literal

import msgspec
from msgspec import Struct

from tabwright.events import Outcome
from tabwright.phrases import Phrase
from tabwright.store.database import Database

KEPT_RUNS = 50

RunState = Literal["running", "waiting", "stopped", "ended"]


class ChangedValue(Struct):
    old: str
    new: str


class Run(Struct):
    """Until it has ended, `result` and `message` are what holds if its process dies now."""

    time: float
    conversation: str
    outcome: Literal["replayed", "handed_over", "failed"]  # who did the work, or that it didn't succeed
    message: str
    result: Outcome | Literal["skipped"] | None = None  # None from a release that didn't check
    state: RunState = "ended"
    said: str = ""  # by the page or the command
    changes: list[ChangedValue] = []  # of the values that it read, since the run before
    phrase: Phrase | None = None  # `message`, for a page to word
    is_table: bool = False
    kept: dict[str, str] = {}  # the values that the user pointed at, by their columns

    @classmethod
    def not_begun(cls, time: float, cause: Phrase, result: Literal["failed", "skipped"]) -> "Run":
        return cls(time, "", "failed", str(cause), result, phrase=cause)


class RowState(Struct):
    outcome: Outcome
    message: str
    may_repeat: bool  # nothing of it has taken effect
    conversation: str
    phrase: Phrase | None = None
    kept: dict[str, str] = {}


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, routine: str) -> list[Run]:
        query = "SELECT time, conversation, outcome, message, details FROM runs WHERE routine = ? ORDER BY time DESC"
        return [
            msgspec.json.decode(details, type=Run) if details else Run(*row)
            for *row, details in self._database.rows(query, routine)
        ]

    def add(self, routine: str, run: Run) -> None:
        """In place of what was noted of the same run, which is known by the time that it began."""
        with self._database.transaction():
            self._database.rows("DELETE FROM runs WHERE routine = ? AND time = ?", routine, run.time)
            self._database.rows(
                "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?)",
                *(routine, run.time, run.conversation, run.outcome, run.message, msgspec.json.encode(run)),
            )
            self._database.rows(
                "DELETE FROM runs WHERE rowid IN "
                "(SELECT rowid FROM runs WHERE routine = ? ORDER BY time DESC LIMIT -1 OFFSET ?)",
                *(routine, KEPT_RUNS),
            )

    def forget(self, routine: str) -> None:
        with self._database.transaction():
            for table in ("runs", "due", "routine_rows", "routine_values"):
                self._database.rows(f"DELETE FROM {table} WHERE routine = ?", routine)

    def claim(self, routine: str, due: float) -> bool:
        """True for only one of the browsers that find this run due."""
        upsert = (
            "INSERT INTO due VALUES (?, ?) ON CONFLICT (routine) DO UPDATE SET time = excluded.time "
            "WHERE excluded.time > time RETURNING 1"
        )
        return bool(self._database.rows(upsert, routine, due))

    def last_due(self, routine: str) -> float | None:
        found = self._database.rows("SELECT time FROM due WHERE routine = ?", routine)
        return found[0][0] if found else None

    def row(self, routine: str, table: str, key: str) -> RowState | None:
        query = "SELECT state FROM routine_rows WHERE routine = ? AND source = ? AND key = ?"
        found = self._database.rows(query, routine, table, key)
        return msgspec.json.decode(found[0][0], type=RowState) if found else None

    def rows(self, routine: str) -> list[tuple[str, str, RowState]]:
        """Of all its tables, each with its table and its key, in the order in which they last changed."""
        query = "SELECT source, key, state FROM routine_rows WHERE routine = ? ORDER BY rowid"
        found = self._database.rows(query, routine)
        return [(table, key, msgspec.json.decode(state, type=RowState)) for table, key, state in found]

    def set_row(self, routine: str, table: str, key: str, state: RowState) -> None:
        upsert = "INSERT OR REPLACE INTO routine_rows VALUES (?, ?, ?, ?)"
        self._database.rows(upsert, routine, table, key, msgspec.json.encode(state))

    def forget_rows(self, routine: str, rows: Iterable[tuple[str, str]]) -> None:
        """Each is a table and a key."""
        with self._database.transaction():
            for row in rows:
                self._database.rows(
                    "DELETE FROM routine_rows WHERE routine = ? AND source = ? AND key = ?", routine, *row
                )

    def values_under(self, routine: str, prefix: str) -> dict[str, str]:
        query = "SELECT key, value FROM routine_values WHERE routine = ? AND substr(key, 1, ?) = ?"
        return dict(self._database.rows(query, routine, len(prefix), prefix))

    def set_values(self, routine: str, values: Mapping[str, str]) -> None:
        with self._database.transaction():
            for pair in values.items():
                self._database.rows("INSERT OR REPLACE INTO routine_values VALUES (?, ?, ?)", routine, *pair)

    def swap_value(self, routine: str, key: str, value: str) -> str | None:
        """Stores a value that was read, and gives the one before it."""
        with self._database.transaction():
            old = self._database.rows("SELECT value FROM routine_values WHERE routine = ? AND key = ?", routine, key)
            self._database.rows("INSERT OR REPLACE INTO routine_values VALUES (?, ?, ?)", routine, key, value)
        return old[0][0] if old else None
