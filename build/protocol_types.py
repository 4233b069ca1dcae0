"""Writes extension/src/protocol.ts from the host's message types, error codes and tool cards.

With --check, fails if it is out of date.
"""

import json
import sys
from pathlib import Path
from typing import get_args

import msgspec
from msgspec import inspect

from tabwright.agent.toolbox import declared_tools
from tabwright.bridge import frames
from tabwright.bridge.protocol import base
from tabwright.discovery import members
from tabwright.errors import ErrorCode
from tabwright.events import Event
from tabwright.tools.definition import Card

TARGET = Path(__file__).parent.parent / "extension/src/protocol.ts"
BASES = {"Call", "HostCall", "SocketCall", "BrowserCall", "Notification"}


class Types:
    """A field with a default is optional where the extension writes it, or where the host leaves it out."""

    def __init__(self) -> None:
        self.named: dict[str, inspect.StructType] = {}
        self.written_by_extension: set[type] = set()

    def of(self, kind: inspect.Type, by_extension: bool) -> str:
        match kind:
            case inspect.Metadata():
                return self.of(kind.type, by_extension)
            case inspect.StructType():
                return self._name(kind, by_extension)
            case inspect.UnionType():
                return " | ".join(dict.fromkeys(self.of(member, by_extension) for member in kind.types))
            case inspect.LiteralType() if kind == inspect.type_info(ErrorCode):
                return "ErrorCode"
            case inspect.LiteralType():
                return " | ".join(map(json.dumps, kind.values))
            case inspect.EnumType():
                return " | ".join(json.dumps(member.value) for member in kind.cls)
            case inspect.CollectionType():
                return f"Array<{self.of(kind.item_type, by_extension)}>"
            case inspect.TupleType():
                return f"[{', '.join(self.of(item, by_extension) for item in kind.item_types)}]"
            case inspect.DictType():
                return f"Record<string, {self.of(kind.value_type, by_extension)}>"
            case inspect.StrType() | inspect.BytesType():  # bytes travel as base64
                return "string"
            case inspect.IntType() | inspect.FloatType():
                return "number"
            case inspect.BoolType():
                return "boolean"
            case inspect.NoneType():
                return "null"
            case inspect.AnyType() | inspect.RawType():
                return "unknown"
        raise SystemExit(f"{kind} has no TypeScript type.")

    def fields(self, struct: inspect.StructType, by_extension: bool, tagged: bool = True) -> list[str]:
        lenient = by_extension or struct.cls.__struct_config__.omit_defaults
        tag = [f"{struct.tag_field}: {json.dumps(struct.tag)}"] if tagged and struct.tag else []
        return tag + [
            f"{field.encode_name}{'?' if lenient and not field.required else ''}: {self.of(field.type, by_extension)}"
            for field in struct.fields
        ]

    def inline(self, struct: inspect.StructType, by_extension: bool) -> str:
        fields = self.fields(struct, by_extension, tagged=False)
        return f"{{ {'; '.join(fields)} }}" if fields else "Record<never, never>"

    def _name(self, struct: inspect.StructType, by_extension: bool) -> str:
        name = struct.cls.__name__ + ("Frame" if issubclass(struct.cls, frames.BaseFrame) else "")
        is_new = name not in self.named or (by_extension and struct.cls not in self.written_by_extension)
        if self.named.setdefault(name, struct).cls is not struct.cls:
            raise SystemExit(f"Two message types are named {name}. Rename one.")
        if by_extension:
            self.written_by_extension.add(struct.cls)
        if is_new:
            self.fields(struct, by_extension)
        return name


def generate() -> str:
    types = Types()
    messages = {
        one.__struct_config__.tag: one
        for one in members("tabwright.bridge.protocol")
        if isinstance(one, type) and issubclass(one, base.Call | base.Notification) and one.__name__ not in BASES
    }
    lines = [
        "// Generated from the host's message types by build/protocol_types.py.",
        f"export const PROTOCOL_VERSION = {base.PROTOCOL_VERSION};",
        f"export const HOST_NAME = {json.dumps(base.HOST_NAME)};",
        f"export const CHUNK_CHARS = {frames.CHUNK_CHARS};",
        f"export const MAX_MESSAGE_CHARS = {frames.MAX_MESSAGE_CHARS};",
        f"export type Frame = {types.of(inspect.type_info(frames.Frame), False)};",
        f"export type AgentEvent = {types.of(inspect.type_info(Event), False)};",
        "export type ErrorCode =",
        *(f"  | {json.dumps(code)}" for code in get_args(ErrorCode)),
        f"export const TOOL_CARDS = new Map<string, {types.of(inspect.type_info(Card), False)}>([",
        *(f"  {msgspec.json.encode([name, one.card]).decode()}," for name, one in declared_tools().items() if one.card),
        "]);",
    ]
    for kind in (base.HostCall, base.BrowserCall, base.Notification):
        lines.append(f"export interface {kind.__name__}s {{")
        for method, message in sorted(messages.items()):
            if issubclass(message, kind):
                shape = types.inline(inspect.type_info(message), kind is base.HostCall)
                if kind is not base.Notification:
                    reply = types.of(inspect.type_info(base.reply_type(message)), kind is base.BrowserCall)
                    shape = f"{{ call: {shape}; reply: {reply} }}"
                lines.append(f"  {json.dumps(method)}: {shape};")
        lines.append("}")
    for name, struct in sorted(types.named.items()):
        fields = types.fields(struct, struct.cls in types.written_by_extension)
        lines += [f"export interface {name} {{", *(f"  {field};" for field in fields), "}"]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    if "--check" not in sys.argv:
        TARGET.write_text(generate(), encoding="utf-8")
    elif TARGET.read_text(encoding="utf-8") != generate():
        sys.exit(f"{TARGET.name} is out of date. Run build/generate.")
