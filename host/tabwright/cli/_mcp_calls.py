"""An MCP client's calls, with receipts. A client has no runs, so a receipt ends once it has been quiet a while."""

import itertools
import time
from typing import Any

from tabwright.agent.agent import Agent
from tabwright.agent.pause import Pause
from tabwright.agent.receipts.items import new_id
from tabwright.agent.receipts.ledger import Ledger
from tabwright.agent.receipts.running import RunningReceipt
from tabwright.agent.transcript import Transcript
from tabwright.service.handler import App
from tabwright.store.entries import Changed
from tabwright.store.messages import ToolCall
from tabwright.tools.context import Caller
from tabwright.tools.guard import Guard
from tabwright.tools.result import ToolResult

CLIENT = "An MCP client"
QUIET_SECS = 120


class McpCalls:
    def __init__(self, app: App, caller: Caller, guard: Guard) -> None:
        services = app.services
        self._receipts = RunningReceipt(app.conversations.history, CLIENT)
        self._unsaved: list[Changed] = []
        self._ledger = Ledger(services, new_id(), lambda: CLIENT, self._unsaved.append)
        never_paused = Pause(services.browser, caller.emit, lambda: ([], guard))
        self._agent = Agent(
            services, app.toolbox, Transcript(), caller, guard, lambda: False, self._ledger, never_paused
        )
        self._numbers = itertools.count(1)
        self._last_call = time.monotonic()

    async def call(self, name: str, arguments: Any) -> ToolResult:
        if time.monotonic() > self._last_call + QUIET_SECS or self._receipts.has_others_entries():
            await self._end_receipt()
        self._last_call = time.monotonic()
        try:
            call = ToolCall(f"call_{next(self._numbers)}", name, "")
            return (await self._agent.call(call, arguments, self._agent.guard.for_call()))[0]
        finally:
            self._last_call = time.monotonic()
            self._save()

    async def aclose(self) -> None:
        await self._end_receipt()
        await self._ledger.tabs.tidy()

    async def _end_receipt(self) -> None:
        await self._ledger.close()
        self._save()

    def _save(self) -> None:
        if self._unsaved:
            self._receipts.add(self._unsaved[-1].receipt, self._unsaved)
            self._unsaved.clear()
