"""Annotated Markdown, as a person sees it on the page."""

import re
from typing import NamedTuple

ANNOTATION = re.compile(r" ?\{(?:\[w[a-z]*\d+\]|#[\w-]+)\}")
_QUOTED = r'"(?:[^"\\]|\\.){0,2000}"'
_REGIONS = "main|nav|aside|form|search|header|footer|dialog|alert|menu|listbox|tree|canvas|scrollable"
REGION_LINE = re.compile(rf"(?:- )?(?:{_REGIONS})(?: scrollable)?(?: {_QUOTED})?{ANNOTATION.pattern}")
_STATES = re.compile(
    r"(?: (?:checked|mixed|expanded|collapsed|selected|pressed|current|required|readonly|invalid|disabled|filled"
    r"|busy|multiple|\S{0,20}\.\.\S{0,20})){1,6}$"
)
_FIELDS = "textbox|searchbox|checkbox|radio|select|combobox|slider|spinbutton|password|clickable"
_OTHER_CONTROLS = (
    "button|switch|tab|menuitem|menuitemcheckbox|menuitemradio|option|treeitem|listbox|video|audio|file|color"
    "|date|time|datetime|month|week|number|draggable"
)
_CONTROL = re.compile(
    rf'(?<!\S)(?:{_FIELDS}|(?:{_OTHER_CONTROLS})(?= ["=]))'
    rf'(?: "(?P<name>.{{0,300}}?)")?(?: = (?P<value>{_QUOTED}))?(?P<options> \(.{{0,2000}}\))?$'
)
_ADDRESS = r"\((?:https?://|mailto:|tel:|[/#.])(?:[^\s()]|\([^\s()]{0,200}\)){0,2000}\)"
_TRAILING_ADDRESS = re.compile(f"{_ADDRESS}$")
_IMAGE = re.compile(rf"!\[[^\[\]]{{0,500}}\](?:{_ADDRESS})?")
_LINK = re.compile(rf"\[([^\[\]]{{0,500}})\]{_ADDRESS}")
_LINE_MARK = re.compile(r"^\s*(?:#{1,6} |[-*+] |(?:> ?)+|```.*)")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|`)(?=\S)([^*`]{1,1000})(?<=\S)\1(?![\w*])")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
# Scripts that are written without spaces: Thai and Lao, Burmese, Khmer, kana and Han.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
WORDS_PER_UNSPACED_CHARACTER = 0.6
CHARACTERS_PER_LONG_WORD = 10


class Seen(NamedTuple):
    text: str
    clickable_characters: int


def as_seen(markdown: str) -> Seen:
    """One line, or a part of one, without its notation."""
    is_row = markdown.startswith("|")
    *annotated, rest = ANNOTATION.split(_LINE_MARK.sub("", markdown))
    pieces, clickable = [], 0
    for segment in annotated:
        before, label = _split_label(segment, is_row)
        pieces += [before, label]
        clickable += len(label)
    text = _IMAGE.sub("", "".join([*pieces, rest]))
    clickable += sum(map(len, _LINK.findall(text)))
    text = _EMPHASIS.sub(r"\2", _LINK.sub(r"\1", text))
    if is_row:
        text = " | ".join(_CELL_BORDER.split(text.strip().removeprefix("|").removesuffix("|"))).replace("\\|", "|")
    return Seen(" ".join(text.split()), clickable)


def count_words(text: str) -> int:
    """An estimate that also holds for Chinese, and for data without spaces."""
    spaced = text if text.isascii() else _UNSPACED_RUN.sub("", text)
    unspaced = (len(text) - len(spaced)) * WORDS_PER_UNSPACED_CHARACTER
    return round(max(len(spaced.split()), len(spaced) / CHARACTERS_PER_LONG_WORD) + unspaced)


def _split_label(segment: str, is_row: bool) -> tuple[str, str]:
    """Of the text before an annotation: what is only text, and the label of the link or control."""
    segment = _TRAILING_ADDRESS.sub("", _STATES.sub("", segment))
    if segment.endswith("]") and (opening := _opening_bracket(segment)) is not None:
        return segment[:opening], segment[opening + 1 : -1]
    if control := _CONTROL.search(segment):
        parts = (control["name"], (control["value"] or "")[1:-1], control["options"])
        return segment[: control.start()], " ".join(filter(None, parts)).replace('\\"', '"').replace("\\n", " ")
    # A link at the start of a line or a cell, or after another link, has no brackets.
    start = segment.rfind("|") + 1 if is_row else 0
    label = segment[start:]
    return segment[:start], "" if label.strip() == "image" else label


def _opening_bracket(text: str) -> int | None:
    depth = 0
    for index in range(len(text) - 1, -1, -1):
        depth += {"]": 1, "[": -1}.get(text[index], 0)
        if not depth:
            return index
    return None
