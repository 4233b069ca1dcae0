"""Stored conversations."""

import time
from collections.abc import Sequence

import msgspec

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.store import images
from tabwright.store.database import Database
from tabwright.store.entries import Changed, Entry
from tabwright.store.masking import Mask, next_mask
from tabwright.store.search_words import match_query, with_title, with_words, without_title, without_words
from tabwright.store.settings import Mode

MICROSECONDS = 1_000_000
_decoder: msgspec.json.Decoder[Entry] = msgspec.json.Decoder(Entry)


class Heading(msgspec.Struct):
    id: str
    title: str
    mode: Mode
    updated: int = 0  # microseconds since 1970, and different for each conversation


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def heading(self, conversation: str) -> Heading:
        for row in self._database.rows("SELECT id, title, mode, updated FROM conversations WHERE id = ?", conversation):
            return Heading(*row)
        raise TabwrightError("not_found", phrase("conversation_gone"))

    def newest(self, query: str = "", before: float | None = None, limit: int = 50) -> list[Heading]:
        """Without the rows of a table's run, which its own entry leads to."""
        is_listed = "id NOT IN (SELECT conversation FROM table_rows)"
        select, until = "SELECT id, title, mode, updated FROM", round(before * MICROSECONDS) if before else 2**62
        if query.strip():
            rows = self._database.rows(
                f"{select} search CROSS JOIN conversations ON updated = search.rowid "
                f"WHERE search MATCH ? AND search.rowid < ? AND {is_listed} ORDER BY search.rowid DESC LIMIT ?",
                *(match_query(query), until, limit),
            )
        else:
            rows = self._database.rows(
                f"{select} conversations WHERE updated < ? AND {is_listed} ORDER BY updated DESC LIMIT ?", until, limit
            )
        return [Heading(*row) for row in rows]

    def last_position(self, conversation: str) -> int:
        query = "SELECT coalesce(max(position), 0) FROM entries WHERE conversation = ?"
        position: int = self._database.rows(query, conversation)[0][0]
        return position

    def entries(self, conversation: str) -> list[Entry]:
        """Those of all its versions, as they were added."""
        rows = self._database.rows("SELECT body FROM entries WHERE conversation = ? ORDER BY position", conversation)
        return [_decoder.decode(images.put_back(body, self._database.rows)) for (body,) in rows]

    def latest_receipt(self) -> tuple[str, str] | None:
        """The ids of the conversation and the receipt of the latest change that any run has made."""
        start = b'{"entry":"changed"'
        query = "SELECT conversation, body FROM entries WHERE substr(body, 1, ?) = ? ORDER BY position DESC LIMIT 1"
        for conversation, body in self._database.rows(query, len(start), start):
            return conversation, msgspec.json.decode(body, type=Changed).receipt
        return None

    def append(
        self, heading: Heading, entries: Sequence[Entry], searchable: str = "", masks: Sequence[Mask] = ()
    ) -> int:
        """All or nothing. Gives the last one's position. With `searchable`, the conversation becomes the newest."""
        for mask in masks:
            searchable = mask.in_text(searchable)
        with self._database.transaction():
            if searchable or not heading.updated:
                self._index(heading, searchable)
            for entry in entries:
                body = images.take_out(msgspec.json.encode(entry), heading.id, self._database.rows)
                for mask in masks:
                    body = mask.in_entry(body)
                self._database.rows("INSERT INTO entries (conversation, body) VALUES (?, ?)", heading.id, body)
            position: int = self._database.rows("SELECT last_insert_rowid()")[0][0]
        heading.updated = self.heading(heading.id).updated
        return position

    def hide(self, heading: Heading, secret: str) -> Mask:
        """Masks it in a conversation, leaving no copy in the file or its log. Only this ever changes an entry."""
        rows = self._database.rows
        with self._database.transaction():
            entries = rows("SELECT position, body FROM entries WHERE conversation = ?", heading.id)
            mask = Mask(secret, next_mask(b"".join(body for _, body in entries)))
            changed = [(masked, position) for position, body in entries if (masked := mask.in_entry(body)) != body]
            for change in changed:
                rows("UPDATE entries SET body = ? WHERE position = ?", *change)
            if changed:
                heading.title = mask.in_text(heading.title)
                rows("UPDATE conversations SET title = ? WHERE id = ?", heading.title, heading.id)
                indexed = with_title(without_words(self._words(heading.updated), secret), heading.title)
                rows("UPDATE search SET words = ? WHERE rowid = ?", indexed, heading.updated)
                rows("INSERT INTO search (search) VALUES ('optimize')")
        if changed:
            rows("PRAGMA wal_checkpoint(TRUNCATE)")
        return mask

    def rename(self, conversation: str, title: str) -> None:
        with self._database.transaction():
            updated = self.heading(conversation).updated
            self._database.rows("UPDATE conversations SET title = ? WHERE id = ?", title, conversation)
            words = with_title(self._words(updated), title)
            self._database.rows("UPDATE search SET words = ? WHERE rowid = ?", words, updated)

    def set_mode(self, conversation: str, mode: Mode) -> None:
        self._database.rows("UPDATE conversations SET mode = ? WHERE id = ?", mode, conversation)

    def older_than(self, days: float) -> list[str]:
        oldest_kept = (time.time() - days * 86_400) * MICROSECONDS
        return [row[0] for row in self._database.rows("SELECT id FROM conversations WHERE updated < ?", oldest_kept)]

    def delete(self, conversations: Sequence[str]) -> None:
        """With their images, grants and activity, and leaving no text of theirs in the file."""
        with self._database.transaction():
            for conversation in conversations:
                for statement in (
                    "DELETE FROM search WHERE rowid = (SELECT updated FROM conversations WHERE id = ?)",
                    "DELETE FROM conversations WHERE id = ?",
                    "DELETE FROM grants WHERE conversation = ?",
                    "DELETE FROM activity WHERE conversation = ?",
                ):
                    self._database.rows(statement, conversation)
            self._database.rows("DELETE FROM images WHERE hash NOT IN (SELECT hash FROM image_uses)")
            self._database.rows("INSERT INTO search (search) VALUES ('optimize')")
        self._database.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def _index(self, heading: Heading, text: str) -> None:
        [(latest,)] = self._database.rows("SELECT coalesce(max(updated), 0) FROM conversations")
        now = max(time.time_ns() // 1000, latest + 1)
        stored = self.heading(heading.id) if heading.updated else heading
        words = with_title(with_words(self._words(stored.updated), text), stored.title)
        self._database.rows("DELETE FROM search WHERE rowid = ?", stored.updated)
        self._database.rows("INSERT INTO search (rowid, words) VALUES (?, ?)", now, words)
        self._database.rows(
            "INSERT INTO conversations VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET updated = excluded.updated",
            *(heading.id, heading.title, heading.mode, now),
        )

    def _words(self, updated: int) -> str:
        rows = self._database.rows("SELECT words FROM search WHERE rowid = ?", updated)
        return "".join(without_title(words) for (words,) in rows)
