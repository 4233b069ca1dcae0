"""A table's run is one conversation in the history. It holds its view, and each row is a conversation under it."""

from collections.abc import Sequence

from tabwright.store.database import Database


class TableRuns:
    def __init__(self, database: Database) -> None:
        self._database = database

    def keep(self, conversation: str, view: bytes) -> None:
        """Nothing is kept for one that the user has deleted."""
        self._database.rows(
            "INSERT INTO table_runs SELECT id, ? FROM conversations WHERE id = ? "
            "ON CONFLICT (conversation) DO UPDATE SET view = excluded.view",
            *(view, conversation),
        )

    def view(self, conversation: str) -> bytes | None:
        found = self._database.rows("SELECT view FROM table_runs WHERE conversation = ?", conversation)
        return found[0][0] if found else None

    def has(self, conversation: str) -> bool:
        return bool(self._database.rows("SELECT 1 FROM table_runs WHERE conversation = ?", conversation))

    def add_row(self, run: str, conversation: str) -> None:
        insert = "INSERT INTO table_rows SELECT ?, conversation FROM table_runs WHERE conversation = ?"
        self._database.rows(insert, conversation, run)

    def rows_of(self, runs: Sequence[str]) -> list[str]:
        query = "SELECT conversation FROM table_rows WHERE run = ?"
        return [conversation for run in runs for (conversation,) in self._database.rows(query, run)]

    def run_of(self, row: str) -> str | None:
        found = self._database.rows("SELECT run FROM table_rows WHERE conversation = ?", row)
        return found[0][0] if found else None
