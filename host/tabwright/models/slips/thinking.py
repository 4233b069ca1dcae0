"""Reasoning that a server leaves in a reply's text, between or before think tags."""

import re
from typing import Literal

from tabwright.models.slips.quoting import QUOTED

OPEN, CLOSE = "<think>", "</think>"
# Reasoning may be about the tag, and then has it in inline code.
CLOSING = re.compile(r"(?<!`)</think>|</think>(?=[^`])")
TAGS = re.compile(
    "|".join(
        (
            QUOTED,
            r"(?P<open><think>)",
            r"(?P<close>^</think>(?=[ \t\r]*+$|[A-Za-z0-9{<\[#])"  # on its own line, or with the answer right behind
            r"|(?<=[A-Za-z0-9.!?。！？])</think>"  # right behind the last word of the reasoning
            r"|(?<=[.!?] )</think>(?=[ \t\r]*+$))",
        )
    ),
    re.MULTILINE,
)


class ThinkBlock:
    """Services a stream into the `<think>` block that begins it, if any, and the text."""

    def __init__(self) -> None:
        self.found = False
        self._place: Literal["start", "inside", "gap", "text"] = "start"
        self._space: list[str] = []
        self._held = ""  # may be the start of a tag

    @property
    def is_open(self) -> bool:
        return self._place == "inside"

    def add(self, delta: str) -> tuple[str, str]:
        """Gives the thinking and the text that are now certain."""
        thought, text, self._held = "", self._held + delta, ""
        if self._place == "start":
            words = text.lstrip()
            self._space.append(text[: len(text) - len(words)])
            if words.startswith(OPEN):
                text, self._place, self.found = words.removeprefix(OPEN), "inside", True
            elif OPEN.startswith(words):
                text, self._held = "", words
            else:
                text, self._place = "".join(self._space) + words, "text"
        if self._place == "inside":
            if closing := CLOSING.search(text):
                thought, text, self._place = text[: closing.start()], text[closing.end() :], "gap"
            else:
                certain = len(text) - _unfinished_tag(text)
                thought, text, self._held = text[:certain], "", text[certain:]
        if self._place == "gap" and (text := text.lstrip()):
            self._place = "text"
        return thought, text

    def close(self) -> tuple[str, str]:
        held, self._held = self._held, ""
        if self._place == "start":
            return "", "".join(self._space) + held
        if held.endswith(CLOSE):
            self._place = "gap"
        return held.removesuffix(CLOSE), ""


def split_at_lone_close(text: str) -> tuple[str, str] | None:
    """The reasoning and the answer, where the chat template opened the block, so that only its end is in the text."""
    if (words := text.lstrip()).startswith(CLOSE) and not words.startswith(f"{CLOSE} "):
        return "", words.removeprefix(CLOSE).lstrip()
    if CLOSE in text:
        for tag in TAGS.finditer(text):
            if tag["open"]:
                break
            if tag["close"]:
                return text[: tag.start()], text[tag.end() :].lstrip()
    return None


def _unfinished_tag(text: str) -> int:
    """How many characters at the end may turn out to be the closing tag, or the backtick before it."""
    for length in range(len(CLOSE) + 1, 0, -1):
        if len(end := text[-length:]) == length and (CLOSE.startswith(end) or f"`{CLOSE}".startswith(end)):
            return length
    return 0
