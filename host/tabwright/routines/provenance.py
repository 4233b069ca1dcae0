"""Where a recorded value came from: the user, or something that the model had read."""

import re
from typing import Any

import msgspec

from tabwright.agent.steps import effect_of, traits_of
from tabwright.agent.witness import STAMP
from tabwright.routines.calls import Call, reads
from tabwright.routines.placeholders import holds, is_distinctive
from tabwright.store.descriptor import ElementDescriptor
from tabwright.tools.plan import Effect

LONG_TEXT_BYTES = 48
SPELT_OUT = 12  # up to here, the user may have written a number as a word
NUMBER = re.compile(r"(?<![\w.])\d+(?:[.,]\d+)*(?!\w)")
DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T]\d\d:\d\d)?")
WORD = re.compile(r"[^\W\d_]{4,}")
CODE_FILE = re.compile(r"\.(py|js|mjs|ts|sh|awk|rb|pl|sql|r|jq)$", re.IGNORECASE)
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
        traits = traits_of(call.step.tool)
        if traits.is_users_answer:
            self._said += f"\n{text_of(call.result)}"
        elif reads(call.step.tool):
            if text := CONTROLS.sub("", STAMP.sub("", reading_of(call))):
                self._read += f"\n{text}"
                self._has_data |= not traits.reads_page
        elif traits.is_picture:
            self._read += "\n(a picture)"
        elif call.changes and not traits.typed:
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
        if figure := NUMBER.fullmatch(value.strip(" $€£¥%-")):
            if holds(self._said, figure[0]):
                return False
            is_large = not figure[0].isdigit() or int(figure[0]) > SPELT_OUT
            return self._has_data or (is_large and NUMBER.search(seen) is not None)
        words = set(WORD.findall(value))
        is_own_text = 2 * len(words & set(WORD.findall(self._said))) < len(words)
        is_long = len(value.encode()) >= LONG_TEXT_BYTES
        return bool(self._copied_figures(value)) or (is_long and is_own_text and bool(self._read))

    def composed_arguments(self, tool: str, arguments: dict[str, Any]) -> list[str]:
        """Those of a call that sets no field's value."""
        traits, field = traits_of(tool), ElementDescriptor("textbox", "")
        name = traits.code or traits.address or traits.text
        if not self._read and not self._shown:
            return []
        if not name and effect_of(tool) is Effect.RUNS_COMMAND:
            return [name for name, value in arguments.items() if self.is_composed(text_of(value), field)]
        text = text_of(arguments.get(name, ""))
        if traits.address:
            ids = re.findall(r"(?<=[/=-])\w*\d\w*(?=[/&?#.]|$)", re.sub(r"^\w+://[^/]*", "", text))
            is_found = any(holds(self._read + self._shown, id) and not holds(self._said, id) for id in ids)
            is_composed = is_found and text not in self._said
        elif is_code(tool, arguments):
            is_composed = self._has_data_in_code(text)
        elif effect_of(tool) is Effect.WRITES_FILES:
            is_composed = self._is_own_text(text)
        else:
            is_composed = bool(traits.typed) and self.is_composed(text, field)
        return [name] if is_composed else []

    def _has_data_in_code(self, code: str) -> bool:
        written = " ".join(found[1] or found[3] or "" for found in WRITTEN_OUT.finditer(code))
        is_literal = bool(written.strip()) and not re.search(r"[$`]|\bimport\b", written)
        if is_literal and (self._own_figures(written) or self._copied(written, WORD)):
            return True
        return bool(self._copied_figures(re.sub(r"(?i)\btab(_id)?\W+\d+|https?://[^/\s]*", "", STAMP.sub("", code))))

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
        plain = {figure for figure in figures if not re.fullmatch(r"\d|10+|1[0-2]|60", figure)}
        return plain if len(plain) > 1 or any(len(figure) > 2 for figure in plain) else set()

    def _copied(self, text: str, pattern: re.Pattern[str]) -> set[str]:
        seen = set(pattern.findall(self._read + self._shown)) - set(pattern.findall(self._said))
        return set(pattern.findall(text)) & seen


def is_code(tool: str, arguments: dict[str, Any]) -> bool:
    if effect_of(tool) is Effect.WRITES_FILES:
        return CODE_FILE.search(str(arguments.get("path"))) is not None
    return bool(traits_of(tool).code) or effect_of(tool) is Effect.RUNS_COMMAND


def is_partly_shown(call: Call) -> bool:
    return isinstance(call.field("rows"), list) and call.field("row_count", 0) > len(call.field("rows"))


def reading_of(call: Call) -> str:
    """What a result holds of the data, without its ids and timings."""
    result = call.result
    if not isinstance(result, dict):
        return "" if result is None else text_of(result)
    if isinstance(result.get("rows"), list):
        rows = [result.get("columns", []), *result["rows"]]
        if is_partly_shown(call):
            rows.append([f"Rows in all: {result['row_count']}"])
        return "\n".join(" | ".join(map(str, row)) for row in rows)
    for name in (traits_of(call.step.tool).reading, "stdout"):
        if name in result:
            return "" if result[name] is None else text_of(result[name])
    return "" if "path" in result else text_of(result)


def text_of(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()
