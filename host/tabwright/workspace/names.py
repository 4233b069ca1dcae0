"""Paths in the workspace, and those that only one side of it can hold."""

import re
import sys
from collections.abc import Container
from pathlib import PurePosixPath

from tabwright.phrases import Phrase, phrase

# As in the extension's paths.ts, which has the last word.
MAX_PATH_BYTES = 800
MAX_NAME_BYTES = 255
MAX_DEPTH = 64
NOT_IN_A_BROWSER = re.compile(r"[\\\x00-\x1f\x7f-\x9f\ud800-\udfff]")
NOT_ON_WINDOWS = re.compile(r'[<>:"|?*]|[. ](/|$)|(^|/)(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\.|/|$)', re.IGNORECASE)


def parents(path: str) -> list[str]:
    """`a` and `a/b` for `a/b/c`."""
    names = path.split("/")
    return ["/".join(names[:count]) for count in range(1, len(names))]


def unfit_for_browser(path: str) -> Phrase | None:
    """Why the workspace can't take a path that a command made."""
    if NOT_IN_A_BROWSER.search(path):
        return phrase("name_unfit_for_browser")
    spelt = path.encode()
    if len(spelt) > MAX_PATH_BYTES or max(map(len, spelt.split(b"/"))) > MAX_NAME_BYTES:
        return phrase("path_limits", path=MAX_PATH_BYTES, name=MAX_NAME_BYTES)
    if path.count("/") >= MAX_DEPTH:
        return phrase("file_too_deep", limit=MAX_DEPTH)
    return None


def unfit_for_disk(path: str) -> str | None:
    """Why this system can't take a path of the workspace. On Windows, `a:b` would be a hidden part of the file `a`."""
    if sys.platform == "win32" and NOT_ON_WINDOWS.search(path):
        return "Windows doesn't allow its name."
    return None


def second_name(path: str, taken: Container[str]) -> str:
    """A free name beside `path`, for a command's version of it."""
    whole = PurePosixPath(path)
    stem, suffix = whole.stem[:40], whole.suffix[:15]
    name, number = f"{stem} (from a command){suffix}", 1
    while str(whole.with_name(name)) in taken:
        number += 1
        name = f"{stem} (from a command {number}){suffix}"
    return name
