"""The `command` of a server or a custom tool, which may be a program or a whole command line."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase

SHELL_OPERATORS = ("|", "||", "&", "&&", ";", "<", ">", ">>", "2>&1")
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)


def read_command(command: str, args: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """Its words, and the variables that are set before them. No shell reads it."""
    words = [command] if _is_file(command) else split_line(command, on_windows=sys.platform == "win32")
    if any(word in SHELL_OPERATORS for word in words):
        raise TabwrightError("invalid_config", phrase("command_line_has_operator"))
    variables = {}
    while len(words) > 1 and (assignment := ASSIGNMENT.fullmatch(words[0])):
        variables[assignment[1]] = expanded(assignment[2])
        del words[0]
    return [expanded(word) for word in (*_with_whole_program(words), *args)], variables


def split_line(line: str, *, on_windows: bool) -> list[str]:
    splitter = shlex.shlex(line, posix=True)
    splitter.whitespace_split, splitter.commenters = True, ""
    if on_windows:  # both are ordinary in a path there
        splitter.escape, splitter.quotes = "", '"'
    try:
        return list(splitter) or [""]
    except ValueError:
        raise TabwrightError("invalid_config", phrase("command_line_open_quote")) from None


def _with_whole_program(words: list[str]) -> list[str]:
    """Puts together again a path with spaces that was not quoted, such as one in `Program Files`."""
    for count in range(1, len(words) + 1):
        if _is_file(program := " ".join(words[:count])):
            return [program, *words[count:]]
    return words


def _is_file(word: str) -> bool:
    try:
        return Path(expanded(word)).is_file()
    except OSError:  # too long for a path
        return False


def expanded(word: str) -> str:
    """Also after an option's `=`. A sandboxed program would take `~` for its own home."""
    option, path = word.split("=", 1) if re.match(r"-[\w-]+=", word) else ("", word)
    if not path.startswith(("~/", f"~{os.sep}")):
        return word
    return f"{option}{'=' if option else ''}{Path(path).expanduser()}"
