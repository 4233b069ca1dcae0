"""Names for the user's tools, in the few characters that every provider takes."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import replace

from tabwright.tools.definition import Tool

MAX_NAME_CHARS = 64
PREFIX_CHARS = MAX_NAME_CHARS - 9  # what is left of a name that had to be cut


def mcp_name(server: str, tool: str) -> str:
    return fitted(_in_latin_letters(f"mcp_{server}_{tool}"))


def mcp_prefix(server: str) -> str:
    """How the names of a server's tools begin."""
    return mcp_name(server, "")[:PREFIX_CHARS]


def plain_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)


def told_apart(tools: Iterable[tuple[Tool, str]]) -> list[tuple[Tool, str]]:
    """Each tool comes with its owner. One whose name is taken gets an ending, so that no tool hides another."""
    named: dict[str, tuple[Tool, str]] = {}
    for tool, owner in tools:
        name = tool.name
        while name in named:
            name = f"{name[:PREFIX_CHARS]}_{_digest(name + owner)}"
        named[name] = replace(tool, name=name), owner
    return list(named.values())


def _in_latin_letters(name: str) -> str:
    if name.isascii():
        return name
    from anyascii import anyascii

    return anyascii(name)


def fitted(whole: str) -> str:
    name = plain_name(whole)
    return name if len(name) <= MAX_NAME_CHARS else f"{name[:PREFIX_CHARS]}_{_digest(whole)}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]
