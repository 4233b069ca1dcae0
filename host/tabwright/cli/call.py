import asyncio
import os
import sys
from typing import Any

import click
import msgspec

from tabwright.app import command_line_app
from tabwright.cli._shared import browser_option, from_thread, print_json
from tabwright.errors import TabwrightError, is_error
from tabwright.tools.access import Guard
from tabwright.tools.context import Caller


class Line(msgspec.Struct):
    tool: str
    arguments: Any = None


@click.command("call")
@click.argument("tool")
@click.argument("arguments", default="{}")
@browser_option
def command(tool: str, arguments: str, browser: str | None) -> None:
    """Run one tool and print its result as JSON.

    With - for TOOL, read one {"tool": ..., "arguments": {...}} per line and answer each with one line.
    """
    sys.exit(asyncio.run(_run(tool, arguments, browser)))


async def _run(tool: str, arguments: str, browser: str | None) -> int:
    async with command_line_app(browser) as app:
        caller = Caller()

        async def call(name: str, given: Any) -> Any:
            try:
                caller.tool_names = await app.toolbox.enabled()
            except TabwrightError as error:
                return error.as_result()
            return (await app.toolbox.call(name, given, caller, Guard())).result

        if tool != "-":
            print_json(result := await call(tool, arguments))
            return int(is_error(result))
        stdin = os.fdopen(os.dup(0), "rb")  # Python aborts at exit if a thread still reads sys.stdin
        while text := await from_thread(stdin.readline):
            if text.strip():
                line = msgspec.json.decode(text, type=Line)
                print_json(await call(line.tool, line.arguments))
        return 0
