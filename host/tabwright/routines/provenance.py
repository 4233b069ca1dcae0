"""Where a recorded value came from: the user, or something that the model had read."""

import re
from typing import Any

import msgspec

from tabwright.agent.witness import STAMP
from tabwright.routines.calls import READING, Call, effect_of
from tabwright.routines.placeholders import holds, is_distinctive
from tabwright.store.descriptor import ElementDescriptor
from tabwright.tools.plan import Effect

LONG_TEXT_WORDS = 8
PARTLY_SHOWN = "Rows in all:"
NUMBER = re.compile(r"(?<![\w.])\d+(?:[.,]\d+)*(?!\w)")
DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T]\d\d:\d\d)?")
WORD = re.compile(r"[^\W\d_]{4,}")
CODE_FILE = re.compile(r"\.(py|js|mjs|ts|sh|awk|rb|pl|sql|r|jq)$", re.IGNORECASE)
WORKING_OUT = re.compile(
    r"\b(total|sum|add up|count|average|mean|how (many|much)|calculate|difference|summar\w+|translate\w*|reply)\b"
    r"|合计|总和|总计|总结|翻译|مجموع|إجمالي|لخص|ترجم",
    re.IGNORECASE,
)
# What a command or a script writes out as it stands.
WRITTEN_OUT = re.compile(
    r"\b(?:echo|printf)\b([^|;&>]*)>|\b(?:cat|tee)\b[^\n]*<<-?\s*['\"]?(\w+)[^\n]*\n(.*?)\n\2", re.DOTALL
)
# Options and the values that fields hold are a form's own, and no data.
CONTROLS = re.compile(r"\b(?:select|combobox|textbox|radio|checkbox|option|number)\b[^\n{}|]*\{[^\n|]*")


class Sources:
    """What the user had said, and what the model had read, at a point of the conversation."""

    def __init__(self, said: str) -> None:
        self._said = said
        self._read = ""  # by calls that are made to read
        self._shown = ""  # by the results of actions too
        self._has_data = False  # from a file, a table or a command

    def add(self, call: Call) -> None:
        if call.step.tool == "ask_user":
            self._said += f"\n{text_of(call.result)}"
        elif call.step.tool in READING or effect_of(call.step.tool) is Effect.RUNS_COMMAND:
            if text := CONTROLS.sub("", STAMP.sub("", reading_of(call))):
                self._read += f"\n{text}"
                self._has_data |= call.step.tool != "get_tab_content"
        elif call.step.tool == "screenshot":
            self._read += "\n(a picture)"
        elif call.changes and call.step.tool not in ("fill", "type_text"):
            self._shown += f"\n{CONTROLS.sub('', STAMP.sub('', call.changes))}"

    def is_composed(self, value: str, field: ElementDescriptor) -> bool:
        """For a field's value: whether the model copied it, or worked it out."""
        seen = self._read + self._shown
        is_choice = bool(field.options) or value.lower() in ("true", "false")
        if field.secret or is_choice or not value.strip() or not seen or holds(self._said, value):
            return False
        if is_distinctive(value) and holds(seen, value):
            return True
        if DATE.fullmatch(value):
            return False  # the user's, in the field's own notation
        is_worked_out = WORKING_OUT.search(f"{self._said} {field.name}") is not None
        if NUMBER.fullmatch(value.strip(" $€£¥%-")):
            if any(holds(self._said, number) for number in NUMBER.findall(value)):
                return False
            is_copied = len(value) > 1 and holds(seen, value)
            return is_copied or self._has_data or (is_worked_out and NUMBER.search(seen) is not None)
        is_long = len(value.split()) >= LONG_TEXT_WORDS
        copied = self._copied(value, WORD)
        return bool(self._copied_figures(value)) or (is_long and (is_worked_out or len(copied) > 1))

    def composed_arguments(self, tool: str, arguments: dict[str, Any]) -> list[str]:
        """Those of a call that is no `fill`."""
        if not self._read and not self._shown:
            return []
        match tool:
            case "opfs_write" if CODE_FILE.search(str(arguments.get("path"))):
                return ["content"] if self._copied_figures(str(arguments.get("content"))) else []
            case "opfs_write":
                return ["content"] if self._is_own_text(str(arguments.get("content"))) else []
            case "write_table":
                return ["rows"] if self._is_own_text(text_of(arguments.get("rows"))) else []
            case "open_tab" | "web_fetch":
                ids = re.findall(r"(?<=[/=-])\w*\d\w*(?=[/&?#.]|$)", re.sub(r"^\w+://[^/]*", "", arguments["url"]))
                seen = self._read + self._shown
                is_found = any(holds(seen, one) and not holds(self._said, one) for one in ids)
                return ["url"] if is_found and arguments["url"] not in self._said else []
            case "shell":
                command = str(arguments.get("command"))
                written = " ".join(found[1] or found[3] or "" for found in WRITTEN_OUT.finditer(command))
                is_literal = bool(written.strip()) and not re.search(r"[$`]|\bimport\b", written)
                is_data = is_literal and (self._own_figures(written) or self._copied(written, WORD))
                return ["command"] if is_data or self._copied_figures(command) else []
            case "execute_script" | "run_tools":
                code = re.sub(r"\btab(_id)?\W+\d+", "", STAMP.sub("", str(arguments.get("code"))), flags=re.I)
                return ["code"] if self._copied_figures(re.sub(r"https?://[^/\s]*", "", code)) else []
            case "type_text":
                is_composed = self.is_composed(str(arguments.get("text")), ElementDescriptor("textbox", ""))
                return ["text"] if is_composed else []
        if effect_of(tool) is Effect.RUNS_COMMAND:
            field = ElementDescriptor("textbox", "")
            return [name for name, value in arguments.items() if self.is_composed(text_of(value), field)]
        return []

    def _is_own_text(self, text: str) -> bool:
        """Whether it has words or figures that the user didn't give."""
        tokens = re.findall(r"\w+", text)
        if all(token.casefold() in self._said.casefold() for token in tokens):
            return False
        return bool(self._read or self._copied(text, WORD) or self._own_figures(text))

    def _own_figures(self, text: str) -> set[str]:
        return set(NUMBER.findall(text)) - set(NUMBER.findall(self._said))

    def _copied_figures(self, text: str) -> set[str]:
        """Code has small and round numbers of its own."""
        figures = self._copied(text, NUMBER)
        plain = {one for one in figures if not re.fullmatch(r"\d|10+|1[0-2]|60", one)}
        return plain if len(plain) > 1 or any(len(one) > 2 for one in plain) else set()

    def _copied(self, text: str, pattern: re.Pattern[str]) -> set[str]:
        seen = set(pattern.findall(self._read + self._shown)) - set(pattern.findall(self._said))
        return set(pattern.findall(text)) & seen


def reading_of(call: Call) -> str:
    """What a result holds of the data, without its ids and timings."""
    result = call.result
    if not isinstance(result, dict):
        return "" if result is None else text_of(result)
    if isinstance(result.get("rows"), list):
        rows = [result.get("columns", []), *result["rows"]]
        if result.get("row_count", 0) > len(result["rows"]):
            rows.append([f"{PARTLY_SHOWN} {result['row_count']}"])
        return "\n".join(" | ".join(map(str, row)) for row in rows)
    for name in (READING.get(call.step.tool), "stdout"):
        if name in result:
            return "" if result[name] is None else text_of(result[name])
    return "" if "path" in result else text_of(result)


def text_of(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()
