"""What a script is about to enter and send, for its first approval.

The script is run a second time. The calls that it has made get their results again, and later ones are only noted.
"""

import asyncio
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from tabwright.bridge.protocol.pages import NextCall, RunWithTools, ScriptCall
from tabwright.bridge.protocol.triggers import Gesture
from tabwright.errors import TabwrightError
from tabwright.events import Review, ReviewField
from tabwright.tools.context import Context
from tabwright.tools.holding import foresee
from tabwright.tools.pages import plan_reading
from tabwright.tools.result import ToolResult
from tabwright.tools.typing import ENTER, MASK
from tabwright.web.secret_fields import NAME as SECRET_NAME

MAX_CALLS = 100
MAX_VALUE_CHARS = 1000
REHEARSAL_SECS = 5
NOTHING_HAPPENED = {"id": 0, "tab_id": 0, "url": "", "changes": "", "content": ""}


@dataclass
class _Commit:
    typed: dict[str, str] = field(default_factory=dict)  # by selector
    press: tuple[str, Gesture] | None = None
    tab_id: Any = None
    is_on_later_page: bool = False

    def add(self, call: ScriptCall) -> None:
        match call.name, call.arguments:
            case "fill", {"selector": str(selector), "value": value}:
                self.typed[selector] = _as_text(value)
                self.press = (selector, ENTER) if call.arguments.get("submit") else None
            case "type_text", {"selector": str(selector), "text": str(text)}:
                self.typed[selector] = text.rstrip("\n")
                self.press = (selector, ENTER) if text.endswith("\n") else None
            case "fill_form", {"fields": list(fields)}:
                given = (entry for entry in fields if isinstance(entry, dict))
                self.typed |= {str(entry.get("selector")): _as_text(entry.get("value")) for entry in given}
                self.press = (str(button), Gesture()) if (button := call.arguments.get("submit")) else None
            case "click", {"selector": str(selector)} if self.typed:
                self.press = selector, Gesture()
            case "press_key", {"key": "Enter"} if self.typed:
                self.press = str(call.arguments.get("selector") or list(self.typed)[-1]), ENTER
            case "click" | "open_tab" | "navigate" | "activate_tab", _:
                self.is_on_later_page = True
        if isinstance(call.arguments, dict):
            self.tab_id = call.arguments.get("tab_id")


class Rehearsal:
    def __init__(self, code: str, context: Context) -> None:
        self._code, self._context = code, context
        self._results: list[ToolResult] = []

    def note(self, result: ToolResult) -> None:
        if len(self._results) < MAX_CALLS:
            self._results.append(result)

    async def first_commit(self) -> Review | list[ReviewField]:
        """In the page's words if its form is open already, and otherwise by the script's own selectors."""
        commit = _Commit()
        with suppress(TabwrightError, TimeoutError):
            async with asyncio.timeout(REHEARSAL_SECS):
                await self._run(commit)
                if review := await self._on_page(commit):
                    return review
        return [self._as_written(selector, value) for selector, value in commit.typed.items()]

    async def _run(self, commit: _Commit) -> None:
        browser, script_id = self._context.services.browser, uuid.uuid4().hex
        script = RunWithTools(script_id, self._code, list(self._context.caller.tool_names))
        running = asyncio.create_task(browser.request(script))
        reply = NextCall(script_id, None, is_error=False)
        try:
            for number in range(MAX_CALLS):
                if commit.press or not (call := await browser.request(reply)):
                    return
                if number < len(self._results):
                    reply = NextCall(script_id, self._results[number].value, self._results[number].error is not None)
                else:
                    commit.add(call)
                    reply = NextCall(script_id, NOTHING_HAPPENED, is_error=False)
        finally:
            running.cancel()
            await asyncio.gather(running, return_exceptions=True)

    async def _on_page(self, commit: _Commit) -> Review | None:
        if not commit.press or commit.is_on_later_page or not isinstance(commit.tab_id, int | None):
            return None
        selector, gesture = commit.press
        plan = await plan_reading(self._context, commit.tab_id, [*commit.typed, selector], for_typing=True)
        plan.require_targets()
        typed = list(zip(plan.targets, commit.typed.values(), strict=False))
        trigger = await foresee(self._context, plan.checked, plan.targets[-1], gesture, typed, adds=False)
        return trigger.review if trigger else None

    def _as_written(self, selector: str, value: str) -> ReviewField:
        is_secret = SECRET_NAME.search(selector.replace("_", " "))
        shown = MASK if is_secret else self._context.services.secrets.redact(value)[:MAX_VALUE_CHARS]
        return ReviewField(selector.removeprefix("label="), shown)


def _as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
