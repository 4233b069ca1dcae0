"""The steps that change what the history's rows hold. They read plain JSON, since the types move on."""

import re
import sqlite3
from typing import Any

import msgspec

from tabwright.store import images
from tabwright.store.routine_upgrade import upgrade
from tabwright.store.search_words import with_title, with_words

UPDATE_ENTRY = "UPDATE entries SET body = ? WHERE position = ?"


def move_images_out(connection: sqlite3.Connection) -> None:
    def query(statement: str, *values: object) -> list[Any]:
        return connection.execute(statement, values).fetchall()

    for (position,) in query("SELECT position FROM entries WHERE instr(body, CAST('\"images\":[' AS BLOB))"):
        [(conversation, body)] = query("SELECT conversation, body FROM entries WHERE position = ?", position)
        query(UPDATE_ENTRY, images.take_out(body, conversation, query), position)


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


def give_steps_outcomes(connection: sqlite3.Connection) -> None:
    """A step's outcome was in the result that followed it, and a sub-agent's steps stood beside their call."""
    for (conversation,) in connection.execute("SELECT id FROM conversations").fetchall():
        query = "SELECT position, body FROM entries WHERE conversation = ? ORDER BY position"
        entries = [(at, msgspec.json.decode(body)) for at, body in connection.execute(query, (conversation,))]
        delegated: dict[str, list[Any]] = {}
        is_half = _holds_only_agents_part([entry for _, entry in entries])
        for index, (position, entry) in enumerate(entries):
            if entry["entry"] != "step":
                continue
            event: Any = next((later["event"] for _, later in entries[index : index + 4] if "event" in later), {})
            step = _with_outcome(entry, event.get("event", event).get("result"))
            if is_half or event.get("type") == "sub_agent_event":
                delegated.setdefault(event.get("agent_id", ""), []).append(step)
                connection.execute("DELETE FROM entries WHERE position = ?", (position,))
            else:
                step["inner"] += delegated.pop(event.get("id", ""), [])
                connection.execute(UPDATE_ENTRY, (msgspec.json.encode(step), position))


def _holds_only_agents_part(entries: list[Any]) -> bool:
    """Version 1 stored a routine's run without its replayed steps. Saved again, it would be half the job."""
    said = next(
        (entry["event"]["text"] for entry in entries if entry.get("event", {}).get("type") == "user_message"), ""
    )
    return said.startswith("Run the routine “") and all(entry["entry"] != "replayed" for entry in entries)


def _with_outcome(step: dict[str, Any], result: Any, error: str = "", downloads: Any = None) -> dict[str, Any]:
    fields = result if isinstance(result, dict) else {}
    files = fields.get("downloads") if isinstance(fields.get("downloads"), list) else []
    opened = re.findall(r"^Opened new tab (\d+): (.*)", str(fields.get("changes", "")), re.MULTILINE)
    outcome = {
        "took_effect": "maybe",
        "error": error or None,
        "downloads": downloads or [file["path"] for file in files or [] if isinstance(file, dict) and "path" in file],
        "new_tabs": dict(opened),
        "exit_code": fields["exit_code"] if isinstance(fields.get("exit_code"), int) else 0,
    }
    inner = [_with_outcome(call["step"], None, call["error"], call["downloads"]) for call in step.get("inner", [])]
    kept = {name: value for name, value in step.items() if name not in ("signs", "is_delegated")}
    return kept | {"outcome": outcome, "inner": inner}


def upgrade_replayed_routines(connection: sqlite3.Connection) -> None:
    """A run holds its routine, so that it can go on."""
    query = 'SELECT position, body FROM entries WHERE instr(body, CAST(\'"entry":"replayed"\' AS BLOB))'
    for position, body in connection.execute(query).fetchall():
        entry = msgspec.json.decode(body)
        progress = entry.get("progress", {})
        if "routine" in progress:
            upgrade(progress["routine"])
        if "misfit" in progress:
            said = progress.pop("misfit")
            progress["mismatch"] = {"code": "verbatim", "parameters": {"text": said}} if said else None
        progress.pop("own_calls", None)  # they were a sub-agent's, which are now inside its step
        connection.execute(UPDATE_ENTRY, (msgspec.json.encode(entry), position))
