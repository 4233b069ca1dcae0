"""The SQLite file that every Tabwright process of a user shares."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tabwright.errors import TabwrightError, disk_full
from tabwright.phrases import phrase
from tabwright.store import migrations
from tabwright.store.paths import Paths

BUSY_TIMEOUT_SECS = 10
# Format N is what the first N steps give. A released step never changes.
MIGRATIONS: list[list[str | Callable[[sqlite3.Connection], None]]] = [
    [
        """CREATE TABLE conversations (
            id TEXT PRIMARY KEY, title TEXT NOT NULL, mode TEXT NOT NULL, updated INTEGER NOT NULL UNIQUE)""",
        """CREATE TABLE entries (
            position INTEGER PRIMARY KEY AUTOINCREMENT,
            conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE, body BLOB NOT NULL)""",
        "CREATE INDEX entries_of_conversation ON entries (conversation, position)",
        # A row's id is its conversation's `updated`, so the newest matches are found first and a search can stop.
        "CREATE VIRTUAL TABLE search USING fts5 (words, tokenize = 'trigram')",
        """CREATE TABLE grants (
            id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, subject TEXT NOT NULL, source TEXT NOT NULL,
            conversation TEXT NOT NULL, time REAL NOT NULL, UNIQUE (kind, subject, source, conversation))""",
        """CREATE TABLE activity (
            id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, conversation TEXT NOT NULL,
            tool TEXT NOT NULL, site TEXT NOT NULL, outcome TEXT NOT NULL)""",
        """CREATE TABLE runs (
            routine TEXT NOT NULL, time REAL NOT NULL, conversation TEXT NOT NULL, outcome TEXT NOT NULL,
            message TEXT NOT NULL)""",
        "CREATE TABLE due (routine TEXT PRIMARY KEY, time REAL NOT NULL)",
    ],
    [
        "CREATE TABLE images (hash TEXT PRIMARY KEY, data BLOB NOT NULL)",
        """CREATE TABLE image_uses (
            conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE, hash TEXT NOT NULL,
            PRIMARY KEY (conversation, hash))""",
        migrations.move_images_out,
        migrations.index_questions_and_answers,
    ],
    [
        "ALTER TABLE runs ADD COLUMN details BLOB",
        """CREATE TABLE routine_rows (
            routine TEXT NOT NULL, source TEXT NOT NULL, key TEXT NOT NULL, state BLOB NOT NULL,
            PRIMARY KEY (routine, source, key))""",
        """CREATE TABLE routine_values (
            routine TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (routine, key))""",
        """CREATE TABLE routine_grants (
            owner TEXT NOT NULL, kind TEXT NOT NULL, subject TEXT NOT NULL, source TEXT NOT NULL,
            PRIMARY KEY (owner, kind, subject, source))""",
    ],
    [migrations.index_titles, migrations.give_steps_outcomes, migrations.upgrade_replayed_routines],
    [
        """CREATE TABLE table_runs (
            conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE, view BLOB NOT NULL)""",
        """CREATE TABLE table_rows (
            conversation TEXT PRIMARY KEY, run TEXT NOT NULL REFERENCES table_runs ON DELETE CASCADE)""",
        "CREATE INDEX rows_of_table_run ON table_rows (run)",
    ],
]


class Database:
    """Opens on first use. A committed transaction survives the death of the process."""

    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._connection: sqlite3.Connection | None = None

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._translated():
            return self._opened().execute(query, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._translated(), self._opened() as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield

    def others_writes(self) -> int:
        """A number that changes when another process has written. Zero until the file is in use."""
        return self.rows("PRAGMA data_version")[0][0] if self._connection else 0

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _opened(self) -> sqlite3.Connection:
        if self._connection is None:
            from filelock import FileLock

            folder = self._paths.private("history")
            connection = sqlite3.connect(folder / "history.db", timeout=BUSY_TIMEOUT_SECS, isolation_level=None)
            with FileLock(folder / "setup.lock"):  # SQLite doesn't wait its turn to switch to WAL
                for setting in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = 1", "secure_delete = 1"):
                    connection.execute(f"PRAGMA {setting}")
                _migrate(connection)
            self._connection = connection
        return self._connection

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
                raise disk_full() from error
            where = self._paths.data / "history"
            raise TabwrightError(
                "history_failed", phrase("history_unusable", folder=str(where), cause=str(error))
            ) from error


def _migrate(connection: sqlite3.Connection) -> None:
    [(version,)] = connection.execute("PRAGMA user_version")
    if version > len(MIGRATIONS):
        raise TabwrightError("history_failed", phrase("history_newer"))
    for number, statements in enumerate(MIGRATIONS[version:], version + 1):
        with connection:
            for statement in ("BEGIN IMMEDIATE", *statements, f"PRAGMA user_version = {number}"):
                if callable(statement):
                    statement(connection)
                else:
                    connection.execute(statement)
