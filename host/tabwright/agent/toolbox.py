"""The registry of tools, through which every call goes to the runner."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache, partial
from typing import Any

from tabwright.discovery import members
from tabwright.errors import TabwrightError, as_known
from tabwright.models.base import ToolSpec
from tabwright.phrases import Phrase, phrase
from tabwright.plugins.catalog import Plugins
from tabwright.plugins.skill_tools import SKILL_TOOLS
from tabwright.store.settings import Settings
from tabwright.tools import limits
from tabwright.tools.context import Caller, Context
from tabwright.tools.definition import Tool, Users
from tabwright.tools.guard import Guard
from tabwright.tools.plan import Plan
from tabwright.tools.result import ToolResult
from tabwright.tools.runner import run_call
from tabwright.tools.schema import parameters, read_arguments
from tabwright.tools.services import Services


@cache
def built_in_tools() -> dict[str, Tool]:
    return {one.name: one for one in members("tabwright.tools") if isinstance(one, Tool)}


@cache
def declared_tools() -> dict[str, Tool]:
    """Those that Tabwright itself defines, whether or not they are on offer now."""
    return built_in_tools() | {one.name: one for one in SKILL_TOOLS}


def misnamed_tools(settings: Settings) -> list[Phrase]:
    """A warning for each `[tools.NAME]` that names no tool, and so switches nothing off."""
    known = [*declared_tools(), *settings.custom_tools]
    return [
        phrase("unknown_key", key=f"tools.{name}", nearest=get_close_matches(name.lower(), known, 1, 0)[0])
        for name in settings.tools
        if name not in known and not name.startswith("mcp_")
    ]


class Toolbox:
    def __init__(self, services: Services, plugins: Plugins) -> None:
        self._services, self._plugins = services, plugins

    async def all(self) -> dict[str, Tool]:
        """Those known now, also if switched off. Nothing that the user adds replaces a built-in tool."""
        built_in = built_in_tools()
        return built_in | {one.name: one for one in await self._plugins.tools() if one.name not in built_in}

    async def enabled(self, user: Users | None = None) -> dict[str, Tool]:
        """For that user of tools, or for any. A server that has never started is waited for, but not long."""
        await self._plugins.learn_tools()
        return {
            name: one
            for name, one in (await self.all()).items()
            if self.is_enabled(name) and (user is None or user in one.users)
        }

    def is_enabled(self, name: str) -> bool:
        return self._services.config.settings.tool(name).enabled

    async def missing(self) -> list[Phrase]:
        """For the user: why some servers' tools are not among the enabled ones."""
        return await self._plugins.missing()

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

    async def call(
        self, name: str, arguments: Any, caller: Caller, guard: Guard, call_id: str = "", outer: Context | None = None
    ) -> ToolResult:
        """Gives a result whatever goes wrong. Only a cancellation passes through.

        `guard` is this call's own, from `Guard.for_calls`.
        """
        try:
            tool = await self._find(name, caller)
        except Exception as error:
            return ToolResult.failure(as_known(error))
        definitions = partial(self._specs_for, caller)
        context = Context(
            self._services, caller, guard, name, call_id, outer=outer, run=self.call, definitions=definitions
        )
        return await run_call(tool, arguments, context, lambda: self._require_enabled(name))

    async def plan(self, name: str, arguments: Any, caller: Caller, guard: Guard) -> Plan:
        """What the call would touch. Nothing runs, and the guard has not judged it."""
        tool = await self._find(name, caller)
        context = Context(limits.while_preparing(self._services), caller, guard, name)
        async with context.time_limit(tool.timeout_secs):
            return await tool.prepare(read_arguments(tool, arguments), context)

    async def _specs_for(self, caller: Caller) -> list[ToolSpec]:
        return await self.specs({name: tool for name, tool in (await self.all()).items() if name in caller.tool_names})

    def _require_enabled(self, name: str) -> None:
        if not self.is_enabled(name):
            raise TabwrightError("denied", phrase("tool_switched_off", name=name))

    async def _find(self, name: str, caller: Caller) -> Tool:
        tool = built_in_tools().get(name) or (await self.all()).get(name)
        if tool:
            self._require_enabled(name)
        if tool and name in caller.tool_names:
            return tool
        yours = ", ".join(caller.tool_names)
        if tool:
            raise TabwrightError("denied", phrase("tool_not_for_caller", name=name, tools=yours))
        reasons = await self._plugins.missing(name)
        raise TabwrightError("not_found", phrase("tool_unknown", name=repr(name[:80]), reasons=reasons, tools=yours))
