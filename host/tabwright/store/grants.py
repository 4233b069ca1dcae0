"""What the user has granted, and a log of what was done where."""

import time
from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from tabwright.store.database import Database
from tabwright.store.grant import Grant

ALWAYS = ""  # in place of a conversation's id
ROUTINE = "routine:"  # with a routine's name, in the same place
MAX_ACTIVITY = 10_000

Verdict = Literal["allowed", "approved", "denied"]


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

    def add_once(self, grant: Grant, owner: str) -> None:
        """For a grant in a routine's file, which must not come back after it was revoked."""
        with self._database.transaction():
            first = "INSERT OR IGNORE INTO routine_grants VALUES (?, ?, ?, ?) RETURNING 1"
            if self._database.rows(first, owner, grant.kind, grant.subject, grant.source):
                self.add(grant, owner)

    def revoked_from(self, owner: str) -> list[Grant]:
        rows = self._database.rows(
            "SELECT kind, subject, source FROM routine_grants WHERE owner = ? "
            "EXCEPT SELECT kind, subject, source FROM grants WHERE conversation = ?",
            *(owner, owner),
        )
        return [Grant(*row) for row in rows]

    def all(self) -> list[StoredGrant]:
        rows = self._database.rows(
            "SELECT grants.id, kind, subject, source, conversation, title, time FROM grants "
            "LEFT JOIN conversations ON conversations.id = conversation ORDER BY conversation != '', time DESC"
        )
        grants = [StoredGrant(row[0], Grant(*row[1:4]), *row[4:]) for row in rows]
        for one in grants:
            if one.conversation.startswith(ROUTINE):
                one.title = one.conversation.removeprefix(ROUTINE)
        return grants

    def revoke(self, grant_id: int) -> None:
        """Routines lose the same grant, since they have theirs from a conversation's."""
        with self._database.transaction():
            revoking = "DELETE FROM grants WHERE id = ? RETURNING kind, subject, source, conversation"
            for *grant, owner in self._database.rows(revoking, grant_id):
                if not owner.startswith(ROUTINE):
                    same = "DELETE FROM grants WHERE kind = ? AND subject = ? AND source = ? AND conversation GLOB ?"
                    self._database.rows(same, *grant, f"{ROUTINE}*")

    def revoke_all_of(self, conversation: str) -> None:
        self._database.rows("DELETE FROM grants WHERE conversation = ?", conversation)
        self._database.rows("DELETE FROM routine_grants WHERE owner = ?", conversation)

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
