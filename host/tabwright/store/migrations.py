"""The steps that change what the history's rows hold. They read plain JSON, since the types move on."""

import sqlite3
from typing import Any

import msgspec

from tabwright.store import images
from tabwright.store.search_words import with_title, with_words


def move_images_out(connection: sqlite3.Connection) -> None:
    def query(statement: str, *values: object) -> list[Any]:
        return connection.execute(statement, values).fetchall()

    for (position,) in query("SELECT position FROM entries WHERE instr(body, CAST('\"images\":[' AS BLOB))"):
        [(conversation, body)] = query("SELECT conversation, body FROM entries WHERE position = ?", position)
        query("UPDATE entries SET body = ? WHERE position = ?", images.take_out(body, conversation, query), position)


def index_questions_and_answers(connection: sqlite3.Connection) -> None:
    for conversation, updated in connection.execute("SELECT id, updated FROM conversations").fetchall():
        texts: list[str] = []
        questions: set[str] = set()
        for (body,) in connection.execute("SELECT body FROM entries WHERE conversation = ?", (conversation,)):
            match msgspec.json.decode(body).get("event"):
                case {"type": "question", "id": question_id, "question": question, "options": options}:
                    questions.add(question_id)
                    texts += [question, *options]
                case {"type": "answered", "id": question_id, "answer": str(answer)} if question_id in questions:
                    texts.append(answer)
                case {"type": "sub_agent_event", "event": {"type": "done", "text": text}}:
                    texts.append(text)
        if texts:
            for (words,) in connection.execute("SELECT words FROM search WHERE rowid = ?", (updated,)).fetchall():
                indexed = with_words(words, " ".join(texts))
                connection.execute("UPDATE search SET words = ? WHERE rowid = ?", (indexed, updated))


def index_titles(connection: sqlite3.Connection) -> None:
    query = "SELECT updated, title, words FROM conversations JOIN search ON search.rowid = updated"
    for updated, title, words in connection.execute(query).fetchall():
        connection.execute("UPDATE search SET words = ? WHERE rowid = ?", (with_title(words, title), updated))
