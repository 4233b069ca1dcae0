"""Reading and rewriting config.toml."""

import difflib
import re
import tomllib
from typing import Any

import msgspec
from msgspec import inspect

from tabwright.errors import TabwrightError
from tabwright.store.paths import Paths, write_atomically
from tabwright.store.settings import Changes, Settings

MAX_BYTES = 1_000_000


class Config:
    """The settings as the file holds them now: every read notices a change, so none needs a restart."""

    def __init__(self, paths: Paths) -> None:
        self.path = paths.config_file
        self.warnings: list[str] = []
        self._stamp: object = None
        self._settings = Settings()

    @property
    def settings(self) -> Settings:
        self.validate()
        return self._settings

    def validate(self) -> None:
        """Reads the file if it has changed. Raises `invalid_config` while it is broken."""
        try:
            status = self.path.stat()
            stamp = (status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size)
        except FileNotFoundError:
            stamp = None
        if stamp != self._stamp:
            self._settings, self.warnings = self._parse(self._read())
            self._stamp = stamp

    def update(self, changes: Changes) -> Settings:
        """Applies changes and keeps comments. Nothing is written if the file is broken or would become so."""
        import tomlkit
        from filelock import FileLock

        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_suffix(".lock")):
            text = self._read()
            self._parse(text)
            document = tomlkit.parse(text or "version = 1\n")
            for dotted, value in changes.items():
                *parents, key = dotted.split(".")
                table: Any = document
                for parent in parents:
                    table = table.get(parent, {}) if value is None else table.setdefault(parent, {})
                if value is None:
                    table.pop(key, None)
                else:
                    table[key] = value
            text = tomlkit.dumps(document)
            self._parse(text)
            write_atomically(self.path, text.encode())
        return self.settings

    def _read(self) -> str:
        try:
            if self.path.stat().st_size > MAX_BYTES:
                raise self._broken(f"it is larger than {MAX_BYTES:,} bytes")
            return self.path.read_text(encoding="utf-8-sig")
        except FileNotFoundError:
            return ""
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise self._broken(f"line {line} is not UTF-8; save the file as UTF-8") from None
        except OSError as error:
            raise self._broken(str(error.strerror)) from None

    def _parse(self, text: str) -> tuple[Settings, list[str]]:
        try:
            tables = tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            last_line = f"at the end, line {len(text.splitlines())}"
            raise self._broken(str(error).replace("at end of document", last_line)) from None
        if isinstance(tables.get("tools"), dict) and "custom" in tables["tools"]:
            tables["custom_tools"] = tables["tools"].pop("custom")
        reading = _Reading(text)
        try:
            tidy = reading.tidy(tables, inspect.type_info(Settings), ())
            return msgspec.convert(tidy, Settings, strict=False), reading.warnings
        except msgspec.ValidationError as error:
            raise self._broken(str(error)) from None

    def _broken(self, cause: str) -> TabwrightError:
        return TabwrightError("invalid_config", f"{self.path} can't be used: {cause}.")


class _Reading:
    """Walks a parsed file beside its type, to forgive letter case and to name keys as the file spells them."""

    def __init__(self, text: str) -> None:
        self.lines = text.splitlines()
        self.warnings: list[str] = []

    def tidy(self, value: Any, expected: inspect.Type, path: tuple[str, ...]) -> Any:
        match expected, value:
            case inspect.StructType(), dict():
                return self._table(value, expected, path)
            case inspect.DictType(), dict():
                return {key: self.tidy(item, expected.value_type, (*path, key)) for key, item in value.items()}
            case inspect.ListType(), list():
                return [self.tidy(item, expected.item_type, path) for item in value]
            case inspect.UnionType(), str():
                literals = [member for member in expected.types if isinstance(member, inspect.LiteralType)]
                return self.tidy(value, literals[0], path) if literals else value
            case inspect.LiteralType(), str():
                if value.strip().lower() not in expected.values:
                    allowed = ", ".join(map(str, expected.values))
                    raise msgspec.ValidationError(f"{self._name(path)} is {value!r}, but must be one of {allowed}")
                return value.strip().lower()
        return value

    def _table(self, table: dict[str, Any], expected: inspect.StructType, path: tuple[str, ...]) -> dict[str, Any]:
        fields = {field.name: field for field in expected.fields}
        annotations = {field.name: field.type for field in msgspec.structs.fields(expected.cls)}
        tidy = {}
        for key, value in table.items():
            if key not in fields:
                nearest = difflib.get_close_matches(key.lower(), fields, n=1, cutoff=0)[0]
                self.warnings.append(f"Unknown key {self._name((*path, key))}; the nearest known one is {nearest}.")
                continue
            tidy[key] = self.tidy(value, fields[key].type, (*path, key))
            try:
                msgspec.convert(tidy[key], annotations[key], strict=False)
            except msgspec.ValidationError as error:
                raise msgspec.ValidationError(f"{self._name((*path, key))} is wrong: {error}") from None
        if missing := [name for name, field in fields.items() if field.required and name not in table]:
            raise msgspec.ValidationError(f"{self._name(path)} needs the key {missing[0]}")
        return tidy

    def _name(self, path: tuple[str, ...]) -> str:
        """The dotted key, with its line: the place where its parts have all appeared, in order."""
        parts = ("tools", "custom", *path[1:]) if path[0] == "custom_tools" else path
        line = 0
        for part in parts:
            as_key = re.compile(rf"^[^#]*?(?<![\w-]){re.escape(part)}[\"']?\s*[=.\]]")
            line = next((number for number in range(line, len(self.lines)) if as_key.match(self.lines[number])), line)
        return f"{'.'.join(parts)} (line {line + 1})"
