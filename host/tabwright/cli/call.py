import asyncio
import codecs
import os
import sys
from typing import Any

import click
import msgspec

from tabwright.agent.permissions.guard import UserGuard
from tabwright.app import command_line_app
from tabwright.cli._shared import browser_option, from_thread, print_json, warn_about
from tabwright.errors import TabwrightError, is_error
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
            return (await app.toolbox.call(name, given, caller, UserGuard(app.parts.config))).result

        warn_about(app.parts.config)
        if tool != "-":
            print_json(result := await call(tool, arguments))
            return int(is_error(result))
        stdin = os.fdopen(os.dup(0), "rb")  # Python aborts at exit if a thread still reads sys.stdin
        while text := await from_thread(stdin.readline):
            if text := text.removeprefix(codecs.BOM_UTF8).strip():
                try:
                    line = msgspec.json.decode(text, type=Line)
                except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
                    cause = f'Each line must be {{"tool": ..., "arguments": {{...}}}} in UTF-8: {error}'
                    print_json(TabwrightError("invalid_arguments", cause).as_result())
                else:
                    print_json(await call(line.tool, line.arguments))
        return 0
