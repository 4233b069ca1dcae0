"""The registry of tools, and the one way in which any of them runs."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from typing import Any

import msgspec

from tabwright.bridge.protocol.pages import Control
from tabwright.discovery import members
from tabwright.errors import TabwrightError, as_known
from tabwright.models.base import ToolSpec
from tabwright.plugins.catalog import Plugins
from tabwright.plugins.skill_tools import SKILL_TOOLS
from tabwright.store.messages import Image
from tabwright.store.settings import Settings
from tabwright.tools.access import Access, Effect, Guard
from tabwright.tools.context import Caller, Context
from tabwright.tools.definition import Illustrated, Tool
from tabwright.tools.schema import parameters, read_arguments
from tabwright.tools.services import Services


@dataclass
class Outcome:
    result: Any  # JSON values only; a failure is a result too
    images: list[Image] = field(default_factory=list)
    target: Any = None  # see `Context.target`
    tab_id: int | None = None  # the tab that the call worked on or opened
    url: str | None = None  # where that tab was before
    controls: list[Control] = field(default_factory=list)  # see `Context.controls`


@cache
def built_in_tools() -> dict[str, Tool]:
    return {one.name: one for one in members("tabwright.tools") if isinstance(one, Tool)}


def misnamed_tools(settings: Settings) -> list[str]:
    """A warning for each `[tools.NAME]` that names no tool, and so switches nothing off."""
    known = [*built_in_tools(), *(one.name for one in SKILL_TOOLS), *settings.custom_tools]
    return [
        f"Unknown key tools.{name}; the nearest known one is {get_close_matches(name.lower(), known, 1, 0)[0]}."
        for name in settings.tools
        if name not in known and not name.startswith("mcp_")
    ]


class Toolbox:
    def __init__(self, services: Services, plugins: Plugins) -> None:
        self._services, self._plugins = services, plugins

    async def all(self) -> dict[str, Tool]:
        """Those that are switched off too. Nothing that the user adds replaces a built-in tool."""
        built_in = built_in_tools()
        return built_in | {one.name: one for one in await self._plugins.tools() if one.name not in built_in}

    async def enabled(self) -> dict[str, Tool]:
        settings = self._services.config.settings
        return {name: one for name, one in (await self.all()).items() if settings.tool(name).enabled}

    async def skills_prompt(self) -> str:
        return await self._plugins.prompt()

    async def specs(self, tools: Mapping[str, Tool]) -> list[ToolSpec]:
        """The tools as a model gets them."""
        specs = []
        for tool in tools.values():
            context = Context(self._services, Caller(tool_names=tools), Guard(), tool.name)
            description = await tool.describe(context) if tool.describe else tool.description
            specs.append(ToolSpec(tool.name, description, parameters(tool)))
        return specs

    async def call(self, name: str, arguments: Any, caller: Caller, guard: Guard, call_id: str = "") -> Outcome:
        """Gives a result whatever goes wrong. Only a cancellation passes through.

        `guard` is this call's own, from `Guard.for_call`.
        """
        context = Context(self._services, caller, guard, name, call_id)
        try:
            tool = await self._find(name, caller)
            result = await self._run(tool, read_arguments(tool, arguments), context)
            result, images = (result.result, result.images) if isinstance(result, Illustrated) else (result, [])
            result = msgspec.to_builtins(result)
            tab_id = result.get("tab_id", result.get("id")) if isinstance(result, dict) else None
            target = context.target
            url = context.checked_tab.url if context.checked_tab else None
            return Outcome(result, images, target, tab_id if isinstance(tab_id, int) else None, url, context.controls)
        except Exception as error:
            return Outcome(as_known(error).as_result())

    async def _find(self, name: str, caller: Caller) -> Tool:
        tool = built_in_tools().get(name) or (await self.all()).get(name)
        if tool and not self._services.config.settings.tool(name).enabled:
            raise TabwrightError("denied", f"{name} is switched off by `[tools.{name}] enabled` in config.toml.")
        if tool and name in caller.tool_names:
            return tool
        yours = f"Your tools are {', '.join(caller.tool_names)}."
        if tool:
            raise TabwrightError("denied", f"You can't use {name} here. {yours}")
        raise TabwrightError("not_found", f"There is no tool named {name[:80]!r}. {yours}")

    async def _run(self, tool: Tool, arguments: Any, context: Context) -> Any:
        seconds = context.timeout(tool.timeout_secs) if tool.timeout_secs else None
        context.deadline = asyncio.timeout(seconds)
        try:
            async with context.deadline:
                access = await tool.access(arguments, context) if tool.access else Access(effect=tool.effect)
                access.tool, access.arguments = tool.name, arguments
                if context.caller.read_only and access.effect not in (Effect.NONE, Effect.READS):
                    raise TabwrightError("denied", f"You may only read, and this {tool.name} would change something.")
                with context.off_the_clock():
                    await context.guard.admit(access)
                return await tool.handler(arguments, context)
        except TimeoutError:
            if not context.deadline.expired():
                raise
            raise TabwrightError(
                "timeout", f"{tool.name} did not finish in {seconds:g} s, so whether it took effect is unknown."
            ) from None
