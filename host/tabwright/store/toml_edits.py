"""Changing single values of a TOML text, and keeping its comments and its order."""

import contextlib
import json
import re
import tomllib
from collections.abc import Callable
from typing import Any

KEY_PART = re.compile(r'"(?:[^"\\]|\\.)*"|[^.]+')

KeyPath = tuple[str, ...]


class EditFailed(Exception):
    """tomlkit, which keeps the comments, would have written something else than was meant."""


def key_path(dotted: str) -> KeyPath:
    """A part that holds a dot stands in quotes: `mcp.servers."example.org".url`."""
    return tuple(json.loads(part) if part.startswith('"') else part for part in KEY_PART.findall(dotted))


class TomlText:
    """Each edit starts from the text, since tomlkit loses track of a table that stands in several places."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._tables = tomllib.loads(text)

    def put(self, path: KeyPath, value: Any, comment: str = "") -> None:
        """None removes the key."""
        import tomlkit
        from tomlkit.exceptions import TOMLKitError

        if value is None and _at(self._tables, path) is None:
            return
        _put(self._tables, path, value, dict)
        # Among dotted keys, a new table's header would capture the lines below it. An inline table can't.
        for new_table in (dict, tomlkit.inline_table):
            with contextlib.suppress(TOMLKitError, ValueError, KeyError):
                document = tomlkit.parse(self.text)
                item = tomlkit.item(value).comment(comment) if comment and new_table is dict else value
                _put(document, path, item, new_table)
                text = tomlkit.dumps(document)
                if _values(written := tomllib.loads(text)) == _values(self._tables):
                    self.text, self._tables = text, written
                    return
        raise EditFailed(".".join(path))

    def move(self, source: KeyPath, target: KeyPath) -> None:
        """With its comment. An absent value leaves the target absent, and a table that is left empty goes."""
        import tomlkit

        value = _at(self._tables, source)
        if value is None:
            self.put(target, None)
            return
        trivia = getattr(_at(tomlkit.parse(self.text), source), "trivia", None)
        self.put(target, value, trivia.comment.lstrip("# ") if trivia else "")
        self.put(source, None)
        for length in range(len(source) - 1, 1, -1):
            if _at(self._tables, source[:length]) == {}:
                self.put(source[:length], None)


def _at(table: Any, path: KeyPath) -> Any:
    for key in path:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def _put(table: Any, path: KeyPath, value: Any, new_table: Callable[[], Any]) -> None:
    key, rest = path[0], path[1:]
    if rest and key in table:
        _put(table[key], rest, value, new_table)
    elif rest:
        _put(inner := new_table(), rest, value, new_table)
        table[key] = inner
    elif value is None:
        del table[key]
    else:
        table[key] = value


def _values(table: dict[str, Any], path: KeyPath = ()) -> dict[KeyPath, str]:
    """By their paths, and as text, since `nan` equals nothing. An empty table may come or go."""
    values: dict[KeyPath, str] = {}
    for key, value in table.items():
        values |= _values(value, (*path, key)) if isinstance(value, dict) else {(*path, key): repr(value)}
    return values
