"""The ways in which a result is cut to a model's room. A tool names one, and the agent applies it after the tool."""

from dataclasses import dataclass
from typing import Any, Protocol

import msgspec

MAX_BACKTRACK_CHARS = 400

Fields = dict[str, Any]


class Cut(Protocol):
    def apply(self, value: Any, room: int) -> Any:
        """`value` with about `room` characters of text at most, and a sign of how to get the rest."""


def end_of_part(text: str, start: int, length: int) -> int:
    """Where a part of at most `length` characters ends: with a line or a word, if one is near."""
    end = start + length
    if end >= len(text):
        return len(text)
    near = end - min(length // 5, MAX_BACKTRACK_CHARS)
    return text.rfind("\n", near, end) + 1 or text.rfind(" ", near, end) + 1 or end


@dataclass(frozen=True)
class Paged:
    """For `content` that begins at `offset` of a longer text."""

    offset: int

    def apply(self, value: Fields, room: int) -> Fields:
        end = end_of_part(value["content"], 0, room)
        if end == len(value["content"]):
            return value
        return value | {"content": value["content"][:end], "truncated": True, "next_offset": self.offset + end}


class Unpaged:
    """For `content` that another call would not give again, such as a summary."""

    def apply(self, value: Fields, room: int) -> Fields:
        end = end_of_part(value["content"], 0, room)
        if end == len(value["content"]):
            return value
        warning = f"{value.get('warning', '')} It is cut to fit, and can't be paged. Ask for less.".strip()
        return value | {"content": value["content"][:end], "truncated": True, "warning": warning}


@dataclass(frozen=True)
class ByLines:
    """For a file's lines, the first of which begins at `column`."""

    column: int

    def apply(self, value: Fields, room: int) -> Fields:
        content, first = value["content"], value["startLine"]
        if len(content.removesuffix("\n")) <= room:
            return value
        value = {name: one for name, one in value.items() if name != "next_column"} | {"truncated": True}
        last_break = content.rfind("\n", 0, room + 1)
        if last_break < 0:
            rest = {"next_offset": first, "next_column": self.column + room}
            return value | {"content": content[:room], "endLine": first} | rest
        last = first + content.count("\n", 0, last_break)
        return value | {"content": content[:last_break], "endLine": last, "next_offset": last + 1}


@dataclass(frozen=True)
class ByEntries:
    """For a list that begins at `offset` of a longer one."""

    offset: int

    def apply(self, value: list[Any], room: int) -> list[Any]:
        for count, entry in enumerate(value):
            room -= len(msgspec.json.encode(entry)) + 1
            if room < 0 and count:
                return [*value[:count], {"truncated": True, "next_offset": self.offset + count}]
        return value


class BothEnds:
    """For a command's output, whose verdict is often in its last lines."""

    def apply(self, value: Fields, room: int) -> Fields:
        kept = room // 4
        for name in ("stdout", "stderr"):
            text = value[name]
            if len(text) > room // 2:
                short = f"{text[:kept]}\n[{len(text) - 2 * kept} characters left out]\n{text[-kept:]}"
                value = value | {name: short, "truncated": True}
        return value


class FirstChanges:
    """For what an action changed."""

    def apply(self, value: Fields, room: int) -> Fields:
        end = end_of_part(value["changes"], 0, room)
        if end == len(value["changes"]):
            return value
        return value | {"changes": f"{value['changes'][:end].rstrip()}\n(Cut. get_tab_content has the rest.)"}


class ByRows:
    """For a table's first rows. `row_count` still says how many it has."""

    def apply(self, value: Fields, room: int) -> Fields:
        for count, row in enumerate(value["rows"]):
            room -= len(msgspec.json.encode(row)) + 1
            if room < 0:
                return value | {"rows": value["rows"][:count], "truncated": True}
        return value
