"""A grant names a tool, but was given to the server or program behind it. This keeps it from passing to another."""

import hashlib
from collections.abc import Callable
from contextlib import closing

import msgspec
from msgspec import Struct

from tabwright.store.database import Database
from tabwright.store.grants import GrantStore
from tabwright.store.paths import Paths, write_atomically


class _Record(Struct):
    version: int = 1
    owners: dict[str, str] = {}  # by tool name


def owner_id(*definition: object) -> str:
    return hashlib.sha256(msgspec.json.encode(definition)).hexdigest()[:32]


class ToolOwners:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._file = paths.data / "tool-owners.json"

    def note(self, owners: dict[str, str]) -> None:
        """Revokes the grants of each tool that had another owner when it was last seen."""
        if not owners or owners.items() <= self._read().owners.items():
            return
        from filelock import FileLock

        with FileLock(self._paths.private("locks") / "tool-owners"):
            record = self._read()
            if changed := {name for name, owner in owners.items() if record.owners.get(name, owner) != owner}:
                self.revoke(changed.__contains__)
            record.owners |= owners
            write_atomically(self._file, msgspec.json.encode(record))

    def of(self, tool_name: str) -> str | None:
        return self._read().owners.get(tool_name)

    def revoke(self, is_affected: Callable[[str], bool]) -> None:
        with closing(Database(self._paths)) as database:
            GrantStore(database).revoke_for_tools(is_affected)

    def _read(self) -> _Record:
        try:
            return msgspec.json.decode(self._file.read_bytes(), type=_Record)
        except (FileNotFoundError, msgspec.DecodeError):
            return _Record()
