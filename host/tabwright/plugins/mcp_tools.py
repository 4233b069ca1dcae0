"""An MCP server's tools, as Tabwright's own."""

from typing import TYPE_CHECKING, Any

import msgspec

from tabwright.errors import TabwrightError
from tabwright.models.base import ToolSpec
from tabwright.phrases import verbatim
from tabwright.plugins.mcp_server import Server
from tabwright.plugins.tool_names import mcp_name
from tabwright.store.messages import Image
from tabwright.store.secrets import Secrets
from tabwright.tools.context import Context
from tabwright.tools.cutting import Unpaged
from tabwright.tools.definition import Tool
from tabwright.tools.plan import Effect, Isolation, Plan
from tabwright.tools.result import ToolResult
from tabwright.tools.services import Services

if TYPE_CHECKING:
    from mcp.types import CallToolResult


def mcp_tool(server: Server, spec: ToolSpec, services: Services) -> Tool:
    async def prepare(arguments: dict[str, Any], context: Context) -> Plan:
        adapter = await server.runtime()
        isolation = Isolation(False, adapter.is_confined, adapter.why_unsandboxed) if adapter else Isolation()
        return Plan(effect=Effect.RUNS_COMMAND, isolation=isolation)

    async def execute(arguments: dict[str, Any], plan: Plan, context: Context) -> ToolResult:
        with context.off_the_clock():
            connection = await server.connect()
        result = await server.call(connection, spec.name, arguments)
        return _result(result, server.settings.runtime.max_output_bytes, services.secrets)

    return Tool(
        name=mcp_name(server.name, spec.name),
        # The user calls the server by a name that the tool's can't hold.
        description=spec.description if server.name.isascii() else f"{server.name}: {spec.description}",
        effect=Effect.RUNS_COMMAND,
        arguments={"type": "object", "properties": {}} | spec.parameters,
        prepare=prepare,
        execute=execute,
        timeout_secs=server.server.timeout_secs or server.settings.runtime.default_timeout_secs,
    )


def _result(result: "CallToolResult", limit: int, secrets: Secrets) -> ToolResult:
    texts = [_text_of(part) for part in result.content]
    if not texts and result.structured_content is not None:
        texts = [msgspec.json.encode(result.structured_content).decode()]
    whole = secrets.redact("\n".join(texts)).encode()
    text = whole[:limit].decode(errors="ignore")
    if result.is_error:
        raise TabwrightError("tool_error", verbatim(text))
    images = [Image(part.mime_type, part.data) for part in result.content if part.type == "image"]
    return ToolResult({"content": text, "truncated": len(whole) > limit}, images=images, cut=Unpaged())


def _text_of(part: Any) -> str:
    inner = getattr(part, "resource", part)
    return str(inner.text) if hasattr(inner, "text") else f"[{part.type} {getattr(inner, 'uri', '')}".strip() + "]"
