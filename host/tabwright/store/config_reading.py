"""From the tables of config.toml to `Settings`."""

import contextlib
import difflib
import re
from typing import Any

import msgspec
from msgspec import inspect

from tabwright.phrases import Phrase, phrase
from tabwright.store import typed_values
from tabwright.store.settings import Settings
from tabwright.store.site_lists import split_sites
from tabwright.store.toml_edits import KeyPath
from tabwright.store.typed_values import WrongValue


class WrongSetting(Exception):
    """Its phrase names the key and its line. `requirement` follows the words "must be"."""

    def __init__(self, said: Phrase, requirement: Phrase | None = None) -> None:
        super().__init__(said)
        self.phrase = said
        self.requirement = requirement


def type_at(path: KeyPath) -> inspect.Type:
    kind = inspect.type_info(Settings)
    for key in ("custom_tools", *path[2:]) if path[:2] == ("tools", "custom") else path:
        if isinstance(kind, inspect.StructType):
            kind = next((field.type for field in kind.fields if field.name == key), inspect.AnyType())
        else:
            kind = kind.value_type if isinstance(kind, inspect.DictType) else inspect.AnyType()
    return kind


class Reading:
    """Walks a parsed file beside its type, to forgive slips and to name keys as the file spells them."""

    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self.warnings: list[Phrase] = []

    def settings(self, tables: dict[str, Any]) -> Settings:
        if isinstance(tables.get("tools"), dict) and "custom" in tables["tools"]:
            tables["custom_tools"] = tables["tools"].pop("custom")
        settings = msgspec.convert(self._tidy(tables, type_at(()), ()), Settings, strict=False)
        permissions = settings.permissions
        permissions.allow_sites = split_sites(permissions.allow_sites)
        permissions.block_sites = split_sites(permissions.block_sites)
        return settings

    def _tidy(self, value: Any, expected: inspect.Type, path: KeyPath) -> Any:
        match expected, value:
            case inspect.StructType(), dict():
                return self._table(value, expected, path)
            case inspect.StructType(), _:
                raise self._wrong(path, expected)
            case inspect.DictType(), dict():
                return {key: self._tidy(item, expected.value_type, (*path, key)) for key, item in value.items()}
            case inspect.ListType(), list():
                return [self._tidy(item, expected.item_type, path) for item in value]
            case inspect.UnionType(), str():
                literals = [member for member in expected.types if isinstance(member, inspect.LiteralType)]
                return self._tidy(value, literals[0], path) if literals else value
            case inspect.LiteralType(), str():
                if value.strip().lower() not in expected.values:
                    raise self._wrong(path, expected, found=value)
                return value.strip().lower()
        return value

    def _table(self, table: dict[str, Any], expected: inspect.StructType, path: KeyPath) -> dict[str, Any]:
        fields = {field.name: field for field in expected.fields}
        annotations = {field.name: field.type for field in msgspec.structs.fields(expected.cls)}
        tidy = {}
        for key, value in table.items():
            if key in fields:
                tidy[key] = self._fitting(value, annotations[key], fields[key].type, (*path, key))
            else:
                nearest = difflib.get_close_matches(key.lower(), fields, n=1, cutoff=0)[0]
                self.warnings.append(phrase("unknown_key", key=self._name((*path, key)), nearest=nearest))
        if missing := [name for name, field in fields.items() if field.required and name not in table]:
            raise WrongSetting(phrase("key_needs_key", key=self._name(path), needed=missing[0]))
        return tidy

    def _fitting(self, value: Any, annotation: Any, expected: inspect.Type, path: KeyPath) -> Any:
        """The value as it stands or, failing that, as it would be read at its field: "512 MB", or "1,5"."""
        value = self._tidy(value, expected, path)
        with contextlib.suppress(msgspec.ValidationError):
            msgspec.convert(value, annotation, strict=False)
            return value
        try:
            value = typed_values.as_meant(path, value, expected)
            msgspec.convert(value, annotation, strict=False)
        except (msgspec.ValidationError, WrongValue):
            raise self._wrong(path, expected) from None
        return value

    def _wrong(self, path: KeyPath, expected: inspect.Type, found: str | None = None) -> WrongSetting:
        requirement = typed_values.must_be(path[-1], expected)
        if found is None:
            return WrongSetting(phrase("key_must_be", key=self._name(path), requirement=requirement), requirement)
        return WrongSetting(
            phrase("key_is_but_must_be", key=self._name(path), value=repr(found), requirement=requirement), requirement
        )

    def _name(self, path: KeyPath) -> Phrase:
        """The dotted key, with its line: the place where its parts have all appeared, in order."""
        parts = ("tools", "custom", *path[1:]) if path[0] == "custom_tools" else path
        line = 0
        for part in parts:
            as_key = re.compile(rf"^[^#]*?(?<![\w-]){re.escape(part)}[\"']?\s*[=.\]]")
            line = next((number for number in range(line, len(self._lines)) if as_key.match(self._lines[number])), line)
        return phrase("key_at_line", key=".".join(parts), line=line + 1)
