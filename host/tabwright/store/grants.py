"""What the user has granted, and a log of what was done where."""

import time
from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from tabwright.store.database import Database

ALWAYS = ""  # in place of a conversation's id
MAX_ACTIVITY = 10_000

Verdict = Literal["allowed", "approved", "denied"]


class Grant(Struct, frozen=True):
    kind: str  # a `Concern`'s
    subject: str
    source: str = ""  # for `send`: the one source whose content may go to the subject


class StoredGrant(Struct):
    id: int
    grant: Grant
    conversation: str
    title: str | None
    time: float


class Activity(Struct):
    id: int
    time: float
    title: str | None
    tool: str
    site: str
    outcome: Verdict


class GrantStore:
    """Every check reads the file, so that a revoked grant ends at once in every process."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def holds(self, grant: Grant, conversation: str) -> bool:
        return bool(
            self._database.rows(
                "SELECT 1 FROM grants WHERE kind = ? AND subject = ? AND source = ? AND conversation IN (?, ?)",
                *(grant.kind, grant.subject, grant.source, conversation, ALWAYS),
            )
        )

    def add(self, grant: Grant, conversation: str) -> None:
        self._database.rows(
            "INSERT OR IGNORE INTO grants (kind, subject, source, conversation, time) VALUES (?, ?, ?, ?, ?)",
            *(grant.kind, grant.subject, grant.source, conversation, time.time()),
        )

    def all(self) -> list[StoredGrant]:
        rows = self._database.rows(
            "SELECT grants.id, kind, subject, source, conversation, title, time FROM grants "
            "LEFT JOIN conversations ON conversations.id = conversation ORDER BY conversation != '', time DESC"
        )
        return [StoredGrant(row[0], Grant(*row[1:4]), *row[4:]) for row in rows]

    def revoke(self, grant_id: int) -> None:
        self._database.rows("DELETE FROM grants WHERE id = ?", grant_id)

    def revoke_all_of(self, conversation: str) -> None:
        self._database.rows("DELETE FROM grants WHERE conversation = ?", conversation)

    def revoke_for_tools(self, is_affected: Callable[[str], bool]) -> None:
        """Revokes the grants to run the tools of these names, and to send to them."""
        for grant_id, subject in self._database.rows(
            "SELECT id, subject FROM grants WHERE kind IN ('command', 'send')"
        ):
            if is_affected(subject.removesuffix(" (isolated)")):
                self.revoke(grant_id)

    def note(self, conversation: str, tool: str, site: str, outcome: Verdict) -> None:
        with self._database.transaction():
            self._database.rows(
                "INSERT INTO activity (time, conversation, tool, site, outcome) VALUES (?, ?, ?, ?, ?)",
                *(time.time(), conversation, tool, site, outcome),
            )
            self._database.rows("DELETE FROM activity WHERE id <= last_insert_rowid() - ?", MAX_ACTIVITY)

    def activity(self, before: int | None = None, limit: int = 100) -> list[Activity]:
        rows = self._database.rows(
            "SELECT activity.id, time, title, tool, site, outcome FROM activity "
            "LEFT JOIN conversations ON conversations.id = conversation "
            "WHERE activity.id < ? ORDER BY activity.id DESC LIMIT ?",
            *(before or 2**62, limit),
        )
        return [Activity(*row) for row in rows]
