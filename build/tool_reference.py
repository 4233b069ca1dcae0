"""Writes the last section of docs/tools.md from the registry. With --check, fails if it is out of date."""

import json
import sys
from pathlib import Path
from typing import Any

from tabwright.agent.toolbox import built_in_tools
from tabwright.tools.definition import Tool
from tabwright.tools.schema import parameters

PAGE = Path(__file__).parent.parent / "docs/tools.md"
MARK = "<!-- build/tool_reference.py writes the rest. -->\n"


def row(name: str, schema: dict[str, Any], required: list[str]) -> str:
    kind = ", ".join(f"`{one}`" for one in schema["enum"]) if "enum" in schema else schema.get("type", "any")
    default = "required" if name in required else f"`{json.dumps(schema['default'])}`" if "default" in schema else ""
    return f"| `{name}` | {kind} | {default} | {schema.get('description', '')} |"


def section(tool: Tool) -> str:
    schema = parameters(tool)
    rows = [row(name, one, schema.get("required", [])) for name, one in schema["properties"].items()]
    table = ["", "| Argument | Takes | Default | |", "|---|---|---|---|", *rows] if rows else []
    effect = tool.effect.value.replace("_", " ")
    return "\n".join(["", f"### {tool.name}", "", f"{tool.description} *Effect: {effect}.*", *table, ""])


current = PAGE.read_text(encoding="utf-8")
wanted = current.partition(MARK)[0] + MARK + "".join(section(one) for _, one in sorted(built_in_tools().items()))
if "--check" not in sys.argv:
    PAGE.write_text(wanted, encoding="utf-8")
elif current != wanted:
    sys.exit("docs/tools.md is out of date. Run build/generate.")
