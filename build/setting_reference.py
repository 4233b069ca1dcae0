"""Writes the tables of keys in docs/configuration.md from their declarations. With --check, fails if it is stale."""

import ast
import inspect
import itertools
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from msgspec import Struct, structs

from tabwright.store.settings import Settings

PAGE = Path(__file__).parent.parent / "docs/configuration.md"
TABLE = re.compile(r"(<!-- build/setting_reference.py writes this table. -->\n)(?:\|.*\n)*")
OF_COMMANDS = ("runtime.", "security.")
IN_THE_FILE = {"custom_tools": "tools.custom"}


def descriptions(section: type[Struct]) -> dict[str, str]:
    found = {}
    for owner in (owner for owner in reversed(section.__mro__) if owner.__module__.startswith("tabwright")):
        [declared] = ast.parse(inspect.getsource(owner)).body
        for field, text in itertools.pairwise(getattr(declared, "body", [])):
            if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr):
                found[ast.unparse(field.target)] = " ".join(ast.literal_eval(text.value).split())
    return found


def choices(kind: Any) -> list[Any]:
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    return [] if get_origin(kind) is list else [choice for part in get_args(kind) for choice in choices(part)]


def rows(section: Struct, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each with its key."""
    described = descriptions(type(section))
    for field in structs.fields(section):
        key, default = prefix + IN_THE_FILE.get(field.name, field.name), getattr(section, field.name)
        if field.name not in described:
            if not isinstance(default, Struct):
                sys.exit(f"The setting {key} needs a text under its field, which says what it sets.")
            yield from rows(default, f"{key}.")
            continue
        shown, text = f"`{json.dumps(default, default=str)}`", described[field.name]
        if isinstance(default, Struct):
            key, shown = f"{key}.*", ""
        elif isinstance(default, dict):
            key, shown = f"{key}.NAME", ""
        if len(offered := choices(field.type)) > 1:
            text += f": {', '.join(f'`{choice}`' for choice in offered[:-1])} or `{offered[-1]}`"
        yield key, f"| `{key}` | {'unset' if default is None else shown} | {text} |\n"


def table(*, of_commands: bool) -> str:
    own = (row for key, row in rows(Settings()) if key.startswith(OF_COMMANDS) == of_commands)
    return "| Key | Default | Sets |\n|---|---|---|\n" + "".join(own)


tables = iter([table(of_commands=False), table(of_commands=True)])
current = PAGE.read_text(encoding="utf-8")
wanted = TABLE.sub(lambda found: found[1] + next(tables), current)
if "--check" not in sys.argv:
    PAGE.write_text(wanted, encoding="utf-8")
elif current != wanted:
    sys.exit("docs/configuration.md is out of date. Run build/generate.")
