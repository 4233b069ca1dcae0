"""Routines, each a TOML file, and the history of their runs."""

import re
import tomllib
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from tabwright.errors import TabwrightError
from tabwright.store.database import Database
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.grants import Grant
from tabwright.store.paths import Paths, write_atomically
from tabwright.store.settings import Mode

MAX_BYTES = 5_000_000
KEPT_RUNS = 50
NAME = re.compile(r"\w[\w .-]{0,58}\w|\w")


class Parameter(Struct, omit_defaults=True, forbid_unknown_fields=True):
    default: str | None = None
    secret: bool = False  # it has no default: it is given to each run, or kept in the keyring


class RoutineStep(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """`{{name}}` in an argument stands for a parameter. `find` gives the elements for `selector` and `to`."""

    tool: str
    arguments: dict[str, Any] = {}
    find: list[ElementDescriptor] = []
    tab: int | None = None  # numbered within the routine, by the step that opens it


class Permissions(Struct, forbid_unknown_fields=True):
    mode: Mode = "ask"
    sites: list[str] = []
    grants: list[Grant] = []


class Routine(Struct, kw_only=True, forbid_unknown_fields=True):
    version: Literal[1]
    goal: str = ""
    schedule: str = ""
    parameters: dict[str, Parameter] = {}
    permissions: Permissions = msgspec.field(default_factory=Permissions)
    steps: list[RoutineStep]


class Run(Struct):
    time: float
    conversation: str
    outcome: Literal["replayed", "handed_over", "failed"]
    message: str


class RoutineFiles:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths

    def names(self) -> list[str]:
        return sorted(file.stem for file in self._paths.private("routines").glob("*.toml"))

    def path(self, name: str) -> Path:
        if not NAME.fullmatch(name):
            raise TabwrightError(
                "invalid_arguments", "A routine's name is up to 60 letters, digits, spaces and dashes."
            )
        return self._paths.private("routines") / f"{name}.toml"

    def read(self, name: str) -> Routine:
        try:
            return msgspec.convert(tomllib.loads(self._text(name)), Routine, strict=False)
        except (tomllib.TOMLDecodeError, msgspec.ValidationError, UnicodeDecodeError, RecursionError) as error:
            raise TabwrightError("invalid_config", f"{self.path(name)} can't be used: {error}.") from None

    def create(self, name: str, routine: Routine) -> None:
        import tomlkit

        if self.path(name).exists():
            raise TabwrightError("invalid_arguments", f"There is already a routine named {name}.")
        write_atomically(self.path(name), tomlkit.dumps(msgspec.to_builtins(routine)).encode())

    def set_schedule(self, name: str, schedule: str) -> None:
        """Keeps the user's comments."""
        import tomlkit

        self.read(name)
        document = tomlkit.parse(self._text(name))
        document["schedule"] = schedule
        write_atomically(self.path(name), tomlkit.dumps(document).encode())

    def delete(self, name: str) -> None:
        self._existing(name).unlink()

    def _existing(self, name: str) -> Path:
        if not self.path(name).exists():
            raise TabwrightError("not_found", f"There is no routine named {name}. See `tabwright routine list`.")
        return self.path(name)

    def _text(self, name: str) -> str:
        if (file := self._existing(name)).stat().st_size > MAX_BYTES:
            raise TabwrightError("too_large", f"{file} is larger than {MAX_BYTES:,} bytes.")
        return file.read_text(encoding="utf-8-sig")


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, routine: str) -> list[Run]:
        query = "SELECT time, conversation, outcome, message FROM runs WHERE routine = ? ORDER BY time DESC"
        return [Run(*row) for row in self._database.rows(query, routine)]

    def add(self, routine: str, run: Run) -> None:
        with self._database.transaction():
            self._database.rows("INSERT INTO runs VALUES (?, ?, ?, ?, ?)", routine, *msgspec.structs.astuple(run))
            for old in self.of(routine)[KEPT_RUNS:]:
                self._database.rows("DELETE FROM runs WHERE routine = ? AND time = ?", routine, old.time)

    def forget(self, routine: str) -> None:
        self._database.rows("DELETE FROM runs WHERE routine = ?", routine)

    def claim(self, routine: str, due: float) -> bool:
        """True for only one of the browsers that find this run due."""
        upsert = (
            "INSERT INTO due VALUES (?, ?) ON CONFLICT (routine) DO UPDATE SET time = excluded.time "
            "WHERE excluded.time > time RETURNING 1"
        )
        return bool(self._database.rows(upsert, routine, due))
