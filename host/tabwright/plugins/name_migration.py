"""Gives today's names to the MCP tools in stored switches, grants and routines, once.

Release 72804a9 wrote `_` for each letter outside ASCII, so the tool `now` of the server `天气` was `mcp____now`.
"""

import contextlib
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from tabwright.errors import TabwrightError
from tabwright.plugins.tool_names import fitted, mcp_name, plain_name
from tabwright.store.config import Config, Moves
from tabwright.store.database import Database
from tabwright.store.paths import Paths, write_atomically
from tabwright.store.text_files import read_text_file

MAX_ROUTINE_BYTES = 5_000_000
TOOL_NAME = re.compile(r"(?<![\w-])mcp_[\w-]+", re.ASCII)

Rename = Callable[[str], str]


class _ListedTool(Struct):
    name: str


def migrate_tool_names(config: Config, paths: Paths) -> None:
    """Each part can be repeated, so one that fails is simply done at the next call."""
    done = paths.data / "tool-names.v2"
    if done.exists() or not (servers := list(config.settings.mcp.servers)):
        return
    from filelock import FileLock

    listed = _listed_tools(paths)

    def names_now(stored: str) -> list[str]:
        return _names_now(stored, servers, listed)

    def only_name(found: re.Match[str]) -> str:
        names = names_now(found[0])
        return names[0] if len(names) == 1 else found[0]

    def rename(text: str) -> str:
        """A name that fits several tools stays, so that nothing is granted to or run on the wrong one."""
        return TOOL_NAME.sub(only_name, text)

    with FileLock(paths.private("locks") / "tool-names"):
        if not all(name.isascii() for name in (*servers, *listed)):
            _rename_switches(config, names_now)
            _rename_grants(paths, rename)
            for file in (paths.data / "routines").glob("*.toml"):
                _rename_in_routine(file, rename)
        done.touch()


def _listed_tools(paths: Paths) -> set[str]:
    """The names that any server gave its tools when it last ran."""
    names: set[str] = set()
    for file in (paths.cache / "mcp").glob("*.json"):
        with contextlib.suppress(OSError, msgspec.DecodeError):
            names |= {tool.name for tool in msgspec.json.decode(file.read_bytes(), type=list[_ListedTool])}
    return names


def _names_now(stored: str, servers: list[str], listed: set[str]) -> list[str]:
    """Today's names of all the tools that the stored name can have meant."""
    names: set[str] = set()
    for server in servers:
        tools = [tool for tool in listed if fitted(f"mcp_{server}_{tool}") == stored]
        if not tools and stored.startswith(prefix := plain_name(f"mcp_{server}_")):
            tools = [stored.removeprefix(prefix)]
        names |= {mcp_name(server, tool) for tool in tools}
    return sorted(names)


def _rename_switches(config: Config, names_now: Callable[[str], list[str]]) -> None:
    """A tool that was off stays off, so a switch goes to every tool that it fits."""
    switches = config.settings.tools
    moves: Moves = []
    copies: dict[str, object] = {}
    for stored, switch in switches.items():
        names = names_now(stored)
        targets = [name for name in names if name not in switches]
        for key, value in msgspec.structs.asdict(switch).items():
            copies |= {f"tools.{name}.{key}": value for name in targets}
            if targets and stored not in names:
                moves.append((f"tools.{stored}.{key}", f"tools.{targets[0]}.{key}"))
                del copies[f"tools.{targets[0]}.{key}"]
    if moves or copies:
        config.update(copies, lambda settings: moves)


def _rename_grants(paths: Paths, rename: Rename) -> None:
    """`routine_grants` remembers which of a routine's grants were revoked, and must keep doing so."""
    with closing(Database(paths)) as database, database.transaction():
        for table in ("grants", "routine_grants"):
            for row, subject in database.rows(f"SELECT rowid, subject FROM {table} WHERE kind IN ('command', 'send')"):
                if (renamed := rename(subject)) != subject:
                    database.rows(f"UPDATE OR REPLACE {table} SET subject = ? WHERE rowid = ?", renamed, row)


def _rename_in_routine(file: Path, rename: Rename) -> None:
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    try:
        document = tomlkit.parse(read_text_file(file, "invalid_config", MAX_ROUTINE_BYTES))
    except (TabwrightError, TOMLKitError):  # running it says what is wrong
        return
    places = [(grant, "subject") for part in _tables(document, "permissions") for grant in _tables(part, "grants")]
    for step in _tables(document, "steps"):
        places += [(call, "tool") for call in (step, *_tables(step, "calls"))]
        if step.get("tool") == "run_tools":
            places += [(arguments, "code") for arguments in _tables(step, "arguments")]
    is_changed = False
    for table, key in places:
        if isinstance(text := table.get(key), str) and rename(text) != text:
            table[key], is_changed = rename(text), True
    if is_changed:
        write_atomically(file, tomlkit.dumps(document).encode())


def _tables(parent: dict[str, Any], key: str) -> Iterator[dict[str, Any]]:
    value = parent.get(key)
    return (table for table in (value if isinstance(value, list) else [value]) if isinstance(table, dict))
