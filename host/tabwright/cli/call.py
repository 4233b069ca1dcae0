import asyncio
import codecs
import os
import sys
from functools import cached_property
from typing import Any

import click
import msgspec

from tabwright.agent.permissions.guard import UserGuard
from tabwright.agent.questions import first_answer
from tabwright.app import command_line_app
from tabwright.bridge.protocol.chat import AskInBrowser
from tabwright.bridge.protocol.tabs import GetTab
from tabwright.cli._shared import browser_option, print_json, warn_about
from tabwright.cli._terminal import Display, Keyboard, attend
from tabwright.errors import TabwrightError
from tabwright.events import Approval, Question
from tabwright.phrases import phrase
from tabwright.service.handler import App
from tabwright.threads import in_thread
from tabwright.tools.context import Caller, Context, Delegation
from tabwright.tools.result import ToolResult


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


class _Calls:
    """The user's own calls. A sub-agent that one of them starts is a model, and has a model's permissions."""

    def __init__(self, app: App, *, has_terminal: bool) -> None:
        self._app, self._has_terminal = app, has_terminal
        self._caller = Caller(ask=self._ask, delegate=self._delegate, relay=self._ask if has_terminal else None)

    async def run(self, name: str, arguments: Any) -> ToolResult:
        try:
            await self._app.plugins.wait_for_servers(name)
            self._caller.tool_names = await self._app.toolbox.enabled()
        except TabwrightError as error:
            return ToolResult.failure(error)
        return await self._app.toolbox.call(name, arguments, self._caller, UserGuard(self._app.services.config))

    @cached_property
    def _keyboard(self) -> Keyboard:
        return Keyboard(Display())

    async def _ask(self, question: Question | Approval, by_itself: "asyncio.Future[str] | None" = None) -> str:
        if self._has_terminal:
            return await first_answer(self._keyboard.ask(question), by_itself)
        return await first_answer(
            self._app.services.browser.request(AskInBrowser("tabwright call", question)), by_itself
        )

    async def _delegate(self, job: Delegation, context: Context) -> str:
        tabs = [] if job.tab_id is None else [await context.services.browser.request(GetTab(job.tab_id))]
        with self._app.conversations.unstored() as conversation:
            conversation.scope.user_wrote(job.prompt, [tab.url for tab in tabs])
            if self._has_terminal:
                attend(conversation, self._keyboard)
            else:
                conversation.leave_unattended()
            return await conversation.sub_agents.run(job, context)


async def _run(tool: str, arguments: str, browser: str | None) -> int:
    async with command_line_app(browser) as app:
        call = _Calls(app, has_terminal=tool != "-" and sys.stdin.isatty()).run
        warn_about(app.services.config)
        if tool != "-":
            result = await call(tool, arguments)
            print_json(result.value)
            return 1 if result.error else 0
        stdin = os.fdopen(os.dup(0), "rb")  # Python aborts at exit if a thread still reads sys.stdin
        while text := await in_thread(stdin.readline):
            if text := text.removeprefix(codecs.BOM_UTF8).strip():
                try:
                    line = msgspec.json.decode(text, type=Line)
                except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
                    cause = phrase("call_line_invalid", cause=str(error))
                    print_json(TabwrightError("invalid_arguments", cause).as_result())
                else:
                    print_json((await call(line.tool, line.arguments)).value)
        return 0
