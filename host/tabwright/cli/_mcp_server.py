"""The tools, for another agent. One connection is one conversation, whose questions go to the browser."""

import asyncio
from contextlib import aclosing
from typing import Any, cast

import msgspec
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from tabwright import __version__
from tabwright.agent.known_routines import known_routines
from tabwright.agent.prompts import DATA
from tabwright.bridge.protocol.chat import AskInBrowser
from tabwright.cli._mcp_calls import CLIENT, McpCalls
from tabwright.cli._standard_lines import StandardLines
from tabwright.errors import TabwrightError
from tabwright.events import Approval, Choice, Question
from tabwright.routines.called import MAX_NAMED_ROUTINES
from tabwright.service.handler import App
from tabwright.tools.context import Caller
from tabwright.tools.definition import Tool, Users
from tabwright.tools.result import ToolResult

APPROVAL_SECS = 300


async def serve(app: App) -> None:
    async def relay(question: Question | Approval) -> str | None:
        try:
            asking = app.services.browser.request(AskInBrowser(CLIENT, question))
            return await asyncio.wait_for(asking, APPROVAL_SECS)
        except (TabwrightError, TimeoutError):
            return None

    async def approve(approval: Approval) -> Choice | None:
        return cast(Choice | None, await relay(approval))

    caller = Caller(is_model=True, sees_images=True, relay=relay)

    async def offered() -> dict[str, Tool]:
        caller.tool_names = tools = await app.toolbox.enabled(Users.MCP_CLIENT)
        return tools

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        tools = await offered()
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=spec.name,
                    description=spec.description + (_saved_routines(app) if spec.name == "run_routine" else ""),
                    input_schema=spec.parameters,
                    annotations=_hints(tools[spec.name]),
                )
                for spec in await app.toolbox.specs(tools)
            ]
        )

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            if params.name not in caller.tool_names:
                await offered()
        except TabwrightError as error:
            return _as_result(ToolResult.failure(error))
        return _as_result(await calls.call(params.name, params.arguments))

    server = Server(
        "tabwright", version=__version__, instructions=DATA, on_list_tools=list_tools, on_call_tool=call_tool
    )
    with app.conversations.outside_guard(approve) as guard:
        lines: Any = StandardLines()
        async with aclosing(McpCalls(app, caller, guard)) as calls, stdio_server(lines, lines) as (read, write):
            await server.run(read, write, server.create_initialization_options())


def _saved_routines(app: App) -> str:
    """All of them, since a client's request and site are not known here."""
    routines = known_routines(app.services.paths)[:MAX_NAMED_ROUTINES]
    return f" These are saved: {msgspec.json.encode(routines).decode()}" if routines else " None is saved yet."


def _hints(tool: Tool) -> types.ToolAnnotations:
    if not tool.changes_something:
        return types.ToolAnnotations(read_only_hint=True)
    return types.ToolAnnotations(read_only_hint=False, destructive_hint=tool.changes != "adds")


def _as_result(result: ToolResult) -> types.CallToolResult:
    text = types.TextContent(text=msgspec.json.encode(result.value_beside_images).decode())
    images = [types.ImageContent(data=image.base64, mime_type=image.media_type) for image in result.images]
    return types.CallToolResult(content=[text, *images], is_error=result.error is not None)
