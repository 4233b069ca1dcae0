"""Routines, each a TOML file."""

import copy
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, Final, Literal

import msgspec
from msgspec import Meta, Struct

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.grant import Grant
from tabwright.store.paths import Paths, write_atomically
from tabwright.store.routine_upgrade import upgrade
from tabwright.store.settings import Mode
from tabwright.store.text_files import read_text_file

VERSION: Final = 3
MAX_BYTES = 5_000_000
NAME = re.compile(r"\w[\w .-]{0,58}\w|\w")

Notify = Literal["always", "changes"]


class Parameter(Struct, omit_defaults=True, forbid_unknown_fields=True):
    default: str | None = None
    secret: bool = False  # it has no default: it is given to each run, or kept in the keyring
    label: str = ""
    control: Literal["text", "lines", "choice", "box", "number", "date", "file"] = "text"
    options: list[str] = []
    composed: bool = False  # unless it is given, the model works it out from what the run has read
    detail: str = ""  # the remembered detail whose value takes the default's place
    may_be_empty: bool = False  # one of its options is blank
    language: str = ""  # of its page, which suggests how it takes numbers and dates


class Check(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """An answer that shows that a step did its job. All of its parts must hold.

    Lines are compared apart from their inputs, ids, dates and figures, and `{{*}}` stands for any words.
    """

    says: list[str] = []  # lines that must appear
    rows: list[str] = []  # rows that must appear, with " | " between their cells
    removes: list[str] = []  # lines that must go
    may_say: list[str] = []  # the only other lines that may appear
    allows_other_words: bool = False
    sends: list[str] = []  # requests that must be answered well, such as "POST /orders/*"
    keywords: dict[str, str] = {}  # what those held besides inputs, and so must hold if the agent sends them
    reaches: str = ""  # the path of the page that it leads to
    is_partial: bool = False  # `may_say` was not recorded, so further words ask for a confirmation


class Expect(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """What a step did when it was recorded."""

    commits: bool = False  # doing it twice may do its job twice
    checks: list[Check] = []  # one of them must hold
    asks: list[str] = []  # the browser's dialogs that are accepted
    amounts: list[str] | None = None  # the sums of money beside its control; None if they were not recorded
    ceiling: float | None = None  # a higher sum than those is paid unasked up to this
    known_harmless: list[str] = []  # lines and requests that look like failures, and were none
    shows_login: bool = False
    opens: list[int] = []  # tabs
    downloads: list[str] = []
    columns: list[str] = []  # of the table that it read
    status: int = 0  # of a page that was an error then too
    exit_code: int = 0
    partial: bool = False  # it read only a part


class ExpectedCall(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """One kind of call that a `run_tools` script made."""

    tool: str
    selector: str = ""
    expect: Expect | None = None
    error: str = ""  # the code of a failure that the script caught


class DelegatedCall(Struct, forbid_unknown_fields=True):
    """A command or a page script that a step's sub-agent ran."""

    tool: str
    arguments: dict[str, Any]


class RoutineStep(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """`{{name}}` in an argument stands for a parameter. `find` gives the elements for `selector` and `to`."""

    tool: str
    arguments: dict[str, Any] = {}
    find: list[ElementDescriptor] = []
    tab: int | None = None  # numbered within the routine, by the step that opens it
    expect: Expect | None = None
    compose: list[str] = []  # arguments that the model writes anew, with the recorded ones as examples
    elements: dict[str, ElementDescriptor] = {}  # by the selectors in its arguments or its script that stand for them
    written_for: dict[str, str] = {}  # inputs whose recorded values are in its code
    watch: list[str] = []  # of a read: the lines that the answer was about
    watch_between: list[str] = []  # the lines before and after a single watched one; empty at the page's end
    keep: str = ""  # of a read: the column of the results that gets its value
    calls: list[ExpectedCall] = []
    delegated: list[DelegatedCall] = []
    tab_ids: dict[str, int] = {}  # the routine's tab for each id in its script
    unless_opened: bool = False  # it opens its tab only if the step before has not
    consequential: list[Grant] | None = None  # its presses that are approved; None if they were not recorded


class Permissions(Struct, forbid_unknown_fields=True):
    mode: Mode = "ask"
    sites: list[str] = []
    grants: list[Grant] = []
    steps_only: list[Grant] = []  # those of `grants` that were given only once, and so cover the steps alone


class Routine(Struct, kw_only=True, forbid_unknown_fields=True):
    version: Literal[3]
    goal: str = ""
    schedule: str = ""
    notify: Notify = "always"
    notify_below: float | None = None  # a change is told only if the last kept value is past one of these
    notify_above: float | None = None
    scheduled_inputs: dict[str, str] = {}
    parameters: dict[str, Parameter] = {}
    permissions: Permissions = msgspec.field(default_factory=Permissions)
    steps: Annotated[list[RoutineStep], Meta(min_length=1)]

    @property
    def needs_model(self) -> bool:
        is_composed = any(one.composed for one in self.parameters.values())
        return is_composed or any(step.compose or step.tool == "agent" for step in self.steps)


class RoutineFiles:
    def __init__(self, paths: Paths) -> None:
        self.paths = paths

    def names(self) -> list[str]:
        return sorted(file.stem for file in self.paths.private("routines").glob("*.toml"))

    def path(self, name: str) -> Path:
        if not NAME.fullmatch(name):
            raise TabwrightError("invalid_arguments", phrase("routine_name_invalid"))
        return self.paths.private("routines") / f"{name}.toml"

    def read(self, name: str) -> Routine:
        """A file of an earlier version is brought up to date, once."""
        path = str(self.path(name))
        try:
            document = tomllib.loads(self._text(name))
            version = document.get("version")
            if isinstance(version, int) and version > VERSION:
                raise TabwrightError("invalid_config", phrase("routine_newer", path=path))
            return self._upgraded(name, document) if version in (1, 2) else routine_in(document)
        except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError, OSError) as error:
            raise TabwrightError("invalid_config", phrase("routine_unusable", path=path, cause=str(error))) from None

    def create(self, name: str, routine: Routine, *, replaces: bool = False) -> None:
        """One that it replaces is kept beside it."""
        if self.path(name).exists() and not replaces:
            raise TabwrightError("invalid_arguments", phrase("routine_exists", name=name))
        if self.path(name).exists():
            write_atomically(self.path(name).with_suffix(".toml.old"), self.path(name).read_bytes())
        write_atomically(self.path(name), as_toml(routine).encode())

    def set_schedule(self, name: str, schedule: str, inputs: dict[str, str] | None = None) -> None:
        with self._edited(name) as document:
            document["schedule"] = schedule
            if inputs is not None:
                document.pop("scheduled_inputs", None)
            if inputs:
                document["scheduled_inputs"] = inputs

    def set_notify(self, name: str, notify: Notify) -> None:
        with self._edited(name) as document:
            document["notify"] = notify

    def set_condition(self, name: str, below: float | None, above: float | None) -> None:
        with self._edited(name) as document:
            for key, limit in (("notify_below", below), ("notify_above", above)):
                document.pop(key, None)
                if limit is not None:
                    document[key] = limit

    def splice_steps(self, name: str, index: int, count: int, steps: list[RoutineStep], routine: Routine) -> None:
        """Puts `steps` in place of `count` steps. The inputs and permissions become those of `routine`."""
        with self._edited(name) as document:
            wanted = _without_nulls(msgspec.to_builtins(routine))
            for _ in range(count):
                del document["steps"][index]
            for step in reversed(steps):
                document["steps"].insert(index, _without_nulls(msgspec.to_builtins(step)))
            for key in ("parameters", "permissions"):
                if document.get(key) != wanted[key]:
                    document[key] = wanted[key]
            for unused in document.get("scheduled_inputs", {}).keys() - routine.parameters.keys():
                del document["scheduled_inputs"][unused]

    def remove_step(self, name: str, index: int, unused_inputs: list[str]) -> None:
        with self._edited(name) as document:
            del document["steps"][index]
            for unused in unused_inputs:
                del document["parameters"][unused]
                document.get("scheduled_inputs", {}).pop(unused, None)

    def set_expect(self, name: str, index: int, expect: Expect, call: int | None = None) -> None:
        """Of a step, or of one kind of call that its script makes."""
        with self._edited(name) as document:
            step = document["steps"][index]
            holder = step if call is None else step["calls"][call]
            holder.pop("expect", None)
            holder["expect"] = _without_nulls(msgspec.to_builtins(expect))

    def add_call(self, name: str, index: int, call: ExpectedCall) -> None:
        with self._edited(name) as document:
            step = document["steps"][index]
            known = step.pop("calls").unwrap() if "calls" in step else []
            step["calls"] = [*known, _without_nulls(msgspec.to_builtins(call))]

    def delete(self, name: str) -> None:
        self._existing(name).unlink()
        for ending in ("old", "v1", "v2"):
            self.path(name).with_suffix(f".toml.{ending}").unlink(missing_ok=True)

    @contextmanager
    def _edited(self, name: str) -> Iterator[Any]:
        """Keeps the user's comments."""
        import tomlkit

        self.read(name)
        document = tomlkit.parse(self._text(name))
        yield document
        write_atomically(self.path(name), tomlkit.dumps(document).encode())

    def _upgraded(self, name: str, stored: dict[str, Any]) -> Routine:
        """The file as it was is kept beside it, since a comment inside a rewritten check is lost."""
        upgraded = copy.deepcopy(stored)
        with suppress(AttributeError, KeyError, TypeError):  # reading it says what is wrong
            upgrade(upgraded)
        upgraded["version"] = VERSION
        routine, text = routine_in(copy.deepcopy(upgraded)), self._text(name)
        with suppress(OSError):  # a file that is read-only can still be run
            write_atomically(self.path(name).with_suffix(f".toml.v{stored['version']}"), self.path(name).read_bytes())
            write_atomically(self.path(name), _rewritten(text, stored, upgraded).encode())
        return routine

    def _existing(self, name: str) -> Path:
        if not self.path(name).exists():
            raise TabwrightError("not_found", phrase("routine_missing", name=name))
        return self.path(name)

    def _text(self, name: str) -> str:
        return read_text_file(self._existing(name), "invalid_config", MAX_BYTES)


def as_toml(routine: Routine) -> str:
    import tomlkit

    document = _without_nulls(msgspec.to_builtins(routine))
    if routine.notify == "always":
        del document["notify"]
    if not routine.permissions.steps_only:
        del document["permissions"]["steps_only"]
    if not routine.scheduled_inputs:
        del document["scheduled_inputs"]
    return tomlkit.dumps(document)


def _rewritten(text: str, stored: dict[str, Any], upgraded: dict[str, Any]) -> str:
    """Changes only what differs, and so keeps the comments elsewhere. If tomlkit can't, it is written anew."""
    import tomlkit

    with suppress(LookupError, ValueError):
        document: Any = tomlkit.parse(text)
        document["version"] = VERSION
        for step, before, after in zip(document["steps"], stored["steps"], upgraded["steps"], strict=True):
            for key in (key for key in after if after[key] != before.get(key)):
                step.pop(key, None)
                step[key] = after[key]
        if tomllib.loads(edited := tomlkit.dumps(document)) == upgraded:
            return edited
    return tomlkit.dumps(upgraded)


def routine_in(document: dict[str, Any]) -> Routine:
    return msgspec.convert(_with_inputs_as_text(document), Routine, strict=False)


def _with_inputs_as_text(document: dict[str, Any]) -> dict[str, Any]:
    """People write `default = 2` and `default = true`."""

    def as_text(value: Any) -> Any:
        if isinstance(value, dict | list):
            return value
        return str(value).lower() if isinstance(value, bool) else str(value)

    parameters, scheduled = document.get("parameters"), document.get("scheduled_inputs")
    for parameter in parameters.values() if isinstance(parameters, dict) else ():
        if isinstance(parameter, dict) and "default" in parameter:
            parameter["default"] = as_text(parameter["default"])
    if isinstance(scheduled, dict):
        document["scheduled_inputs"] = {name: as_text(value) for name, value in scheduled.items()}
    return document


def _without_nulls(value: Any) -> Any:
    """TOML has none. In a list, such as a table's row, one is an empty text."""
    if isinstance(value, dict):
        return {name: _without_nulls(inner) for name, inner in value.items() if inner is not None}
    if isinstance(value, list):
        return ["" if inner is None else _without_nulls(inner) for inner in value]
    return value
