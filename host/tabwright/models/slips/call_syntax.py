"""Finds what has the form of a tool call in a reply's text, as the common chat templates spell one."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from tabwright.models.slips.quoting import QUOTED
from tabwright.store.messages import ToolCall

MAX_CANDIDATES = 200  # each may cost a pass over the text
NAME_WITHIN_CHARS = 200
ARGUMENT_KEYS = ("arguments", "parameters")
CALL_KEYS = {"name", *ARGUMENT_KEYS, "id", "type"}
# A marker that a space and a word follow is the subject of a sentence.
MARKER = r"(?:<tool_call>|\[TOOL_CALLS]|<\|python_tag\|>)(?=\s*+(?:[{\[<]|\Z)|[ \t\r]*+\n|[A-Za-z]| [\w.-]++\[ARGS])"
JSON_START = r'(?:\[\s*+)?\{\s*+"(?:name|arguments|parameters|id|type|function|tool_calls)"\s*+:'
START = re.compile(rf"(?P<marker>{MARKER})|(?=<function=)|(?={JSON_START})")
# Within a sentence, it is being talked about.
CANDIDATE = re.compile(rf"{QUOTED}|(?:^ {{0,3}}|(?<=[.!?:。！？：]) ?)(?P<start>{START.pattern})", re.M)
SEPARATOR = re.compile(r"[\s,;]*+")
SPACE = re.compile(r"\s*+")
CLOSING_TAG = re.compile(r"\s*+</tool_call>")
BROKEN_END = re.compile(r"</tool_call>|\n[ \t\r]*+\n(?![\s\"{}\[\]<])|\Z")
NAME = re.compile(r'"name"\s*+:\s*+"([^"\n]*+)"\s*+,\s*+"(?:arguments|parameters)"')
NAMED_JSON = re.compile(r"([\w.-]++)(?:\[CALL_ID]\w++)?(?:\[ARGS])?\s*+(?=\{)")  # Mistral
FUNCTION = re.compile(r"<function=([\w.-]++)>\s*+")  # Qwen, and Llama with JSON inside
PARAMETER = re.compile(r"<parameter=([^<>\n]++)>\n?(.*?)\n?</parameter>\s*+", re.S)
FUNCTION_END = re.compile(r"\s*+(?:</function>|(?=</tool_call>)|\Z)")
_DECODER = json.JSONDecoder(strict=False)  # models leave line breaks in strings


@dataclass(frozen=True)
class WrittenCalls:
    start: int
    end: int
    calls: list[ToolCall]
    sources: list[str]  # the text by which a copy of each would be known
    marked: bool  # by a tag, as opposed to bare JSON
    broken: bool = False  # then `calls` has at most a name
    fenced: bool = False


def find_calls(text: str) -> Iterator[WrittenCalls]:
    position = candidates = 0
    while candidates < MAX_CANDIDATES and (match := CANDIDATE.search(text, position)):
        position = max(match.end(), match.start() + 1)
        if match["code"] is not None:
            inside = _adjacent(match["code"], _skip(SPACE, match["code"], 0))
            if inside and not match["code"][inside[-1].end :].strip():
                candidates += len(inside)
                yield _as_one(inside, match.start(), match.end())
        elif match["start"] is not None:
            candidates += 1
            if found := _adjacent(text, match.start("start")):
                candidates += len(found)
                yield from found
                position = found[-1].end


def _as_one(fenced: list[WrittenCalls], start: int, end: int) -> WrittenCalls:
    return replace(
        fenced[0],
        start=start,
        end=end,
        calls=[call for one in fenced for call in one.calls],
        sources=[source for one in fenced for source in one.sources],
        broken=any(one.broken for one in fenced),
        fenced=True,
    )


def _adjacent(text: str, position: int) -> list[WrittenCalls]:
    found: list[WrittenCalls] = []
    while len(found) < MAX_CANDIDATES and (one := _read(text, position)):
        found.append(one)
        position = _skip(SEPARATOR, text, one.end)
    return found


def _read(text: str, start: int) -> WrittenCalls | None:
    if not (opening := START.match(text, start)):
        return None
    body = _skip(SPACE, text, opening.end())
    marked = bool(opening["marker"]) or text.startswith("<function=", body)
    try:
        calls, end = _read_body(text, body, marked)
    except (ValueError, RecursionError):
        return _broken(text, start, body, marked)
    if calls:
        # A name before JSON is a call only together with its marker.
        source = text[start:end] if NAMED_JSON.match(text, body) else text[body:end]
        return WrittenCalls(start, _skip(CLOSING_TAG, text, end), calls, [source], marked)
    return _broken(text, start, body, marked) if marked else None


def _broken(text: str, start: int, body: int, marked: bool) -> WrittenCalls | None:
    """Without a marker, it has to begin as a call does."""
    named = None if marked else NAME.search(text, body, body + NAME_WITHIN_CHARS)
    if not (marked or named) or not (end := BROKEN_END.search(text, body)):
        return None
    calls = [ToolCall("", named[1], "")] if named else []
    return WrittenCalls(start, end.end(), calls, [text[body : end.start()]], marked, broken=True)


def _read_body(text: str, position: int, marked: bool) -> tuple[list[ToolCall], int]:
    """Gives no calls for JSON that is something else, and raises ValueError for what can't be read."""
    if function := FUNCTION.match(text, position):
        arguments: Any = {}
        position = function.end()
        if text.startswith("{", position):
            arguments, position = _DECODER.raw_decode(text, position)
        while parameter := PARAMETER.match(text, position):
            arguments[parameter[1]] = parameter[2]  # the tool's schema turns it into a number or a list later
            position = parameter.end()
        if not (end := FUNCTION_END.match(text, position)):
            raise ValueError("The function is not closed.")
        return [_call(function[1], arguments)], end.end()
    if named := NAMED_JSON.match(text, position):
        arguments, position = _DECODER.raw_decode(text, named.end())
        return [_call(named[1], arguments)], position
    value, position = _DECODER.raw_decode(text, position)
    if isinstance(value, dict) and value.keys() == {"tool_calls"}:
        value = value["tool_calls"]
    calls = [_call_in(one, marked) for one in (value if isinstance(value, list) else [value])]
    return [call for call in calls if call] if all(calls) else [], position


def _call_in(value: Any, marked: bool) -> ToolCall | None:
    if isinstance(value, dict) and value.keys() <= {"function", "id", "type"}:
        value = value.get("function")
    # Any other key, such as the description in a tool's definition, makes it data.
    if not (isinstance(value, dict) and isinstance(value.get("name"), str) and value.keys() <= CALL_KEYS):
        return None
    given = [value[key] for key in ARGUMENT_KEYS if key in value]
    if not (given or marked):
        return None
    arguments = given[0] if given and given[0] else {}
    return _call(value["name"], _DECODER.decode(arguments) if isinstance(arguments, str) else arguments)


def _call(name: str, arguments: Any) -> ToolCall:
    if not isinstance(arguments, dict):
        raise ValueError("The arguments are no object.")
    return ToolCall("", name, json.dumps(arguments, ensure_ascii=False))


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position
