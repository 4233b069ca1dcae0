"""An MCP server's tools, as Tabwright's own."""

from typing import Any

import msgspec

from tabwright.models.base import ToolSpec
from tabwright.plugins.mcp_results import tool_result
from tabwright.plugins.mcp_server import Server
from tabwright.plugins.tool_names import mcp_name, mcp_prefix
from tabwright.tools.context import Context
from tabwright.tools.definition import Tool
from tabwright.tools.plan import Effect, Isolation, Plan
from tabwright.tools.result import ToolResult

MAX_INSTRUCTIONS_CHARS = 4000


def mcp_tool(server: Server, spec: ToolSpec) -> Tool:
    async def prepare(arguments: dict[str, Any], context: Context) -> Plan:
        adapter = await server.runtime()
        if not adapter:
            return Plan(effect=Effect.RUNS_COMMAND)
        # One that can change the user's files is asked about, like one that has the network.
        is_confined = adapter.is_confined and not server.server.writable_folders
        return Plan(effect=Effect.RUNS_COMMAND, isolation=Isolation(False, is_confined, adapter.why_unsandboxed))

    async def execute(arguments: dict[str, Any], plan: Plan, context: Context) -> ToolResult:
        with context.off_the_clock():
            connection = await server.connect()
        result = await server.call(connection, spec.name, arguments)
        warning = await connection.schema_breach(spec.name, result)
        return await tool_result(result, warning, server.settings.runtime.max_output_bytes, context)

    return Tool(
        name=mcp_name(server.name, spec.name),
        # The user calls the server by a name that the tool's can't hold.
        description=spec.description if server.name.isascii() else f"{server.name}: {spec.description}",
        effect=Effect.RUNS_COMMAND,
        arguments={"type": "object", "properties": {}} | spec.parameters,
        advice=_advice(server),
        prepare=prepare,
        execute=execute,
        timeout_secs=server.server.timeout_secs or server.settings.runtime.default_timeout_secs,
    )


def _advice(server: Server) -> str:
    """In quotes, so that the server's words can't pose as the rest of the prompt."""
    if not (server.listing and server.listing.instructions):
        return ""
    quoted = msgspec.json.encode(server.listing.instructions[:MAX_INSTRUCTIONS_CHARS]).decode()
    return f"The server behind the tools {mcp_prefix(server.name)}* says how to use them: {quoted}"
