"""Everything that the user has added."""

import asyncio
import contextlib

from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase
from tabwright.plugins.custom import custom_tool
from tabwright.plugins.mcp_server import Server, owner_of
from tabwright.plugins.mcp_servers import Servers
from tabwright.plugins.mcp_tools import mcp_tool
from tabwright.plugins.name_migration import migrate_tool_names
from tabwright.plugins.skill_store import SkillStore
from tabwright.plugins.skill_tools import SKILL_TOOLS
from tabwright.plugins.tool_names import plain_name, told_apart
from tabwright.plugins.tool_owners import ToolOwners, owner_id
from tabwright.tools.definition import Tool
from tabwright.tools.services import Services

MAX_DESCRIPTION_CHARS = 1024


class Plugins:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._owners = ToolOwners(services.paths)
        self.servers = Servers(services, self._owners)
        self.skills = SkillStore(services.paths)
        with contextlib.suppress(TabwrightError):  # with a broken config.toml, it waits until tools are asked for
            migrate_tool_names(services.config, services.paths)

    async def tools(self) -> list[Tool]:
        """Those that are known now. Asked before every run and every call, so it starts nothing."""
        skill_tools = SKILL_TOOLS if any(self.skills.folder.glob("[!.]*")) else []
        return [tool for tool, _ in await self._owned_tools()] + skill_tools

    async def learn_tools(self) -> None:
        """Gives the servers whose tools are unknown or expired a few seconds to name them."""
        await asyncio.gather(*(server.learn_tools() for server in await self.servers.enabled()))

    async def wait_for_servers(self, tool_name: str | None = None) -> None:
        """For a command that is nothing without them: waits as long as those take that may offer this tool, or any."""

        async def start(server: Server) -> None:
            with contextlib.suppress(TabwrightError):  # `missing` says why
                await server.connect()

        servers = await (self.servers.enabled() if tool_name is None else self.servers.offering(tool_name))
        await asyncio.gather(*(start(server) for server in servers if not server.listing))

    async def missing(self, tool_name: str | None = None) -> list[Phrase]:
        """A line for each server whose tools are not on offer, of all or of those that may offer this tool."""
        servers = await (self.servers.enabled() if tool_name is None else self.servers.offering(tool_name))
        return [
            server.problem.phrase if server.problem else phrase("mcp_not_answered_yet", name=server.name)
            for server in servers
            if not server.listing
        ]

    async def try_server(self, name: str) -> list[str]:
        """Makes a real request, and gives the names of its tools."""
        server = await self.servers.named(name)
        await server.test()
        return [tool.name for tool, owner in await self._owned_tools() if owner == owner_of(name, server.server)]

    async def prompt(self) -> str:
        """What the system prompt says about skills."""
        lines = [f"- {skill.name}: {skill.description[:MAX_DESCRIPTION_CHARS]}" for skill in self.skills.read()[0]]
        return "\n".join(["The user's skills. When one fits the job, call load_skill first, and follow it:", *lines])

    async def aclose(self) -> None:
        await self.servers.aclose()

    async def _owned_tools(self) -> list[tuple[Tool, str]]:
        """No tool is given out while it holds a grant that was meant for another."""
        migrate_tool_names(self._services.config, self._services.paths)
        servers = await self.servers.enabled()
        owned = [
            (custom_tool(plain_name(name), tool), owner_id(name, tool.type, tool.module, tool.command, tool.args))
            for name, tool in self._services.config.settings.custom_tools.items()
        ]
        for server in servers:
            owner = owner_of(server.name, server.server)
            owned += [(mcp_tool(server, spec), owner) for spec in (server.listing.tools if server.listing else ())]
        owned = told_apart(owned)
        self._owners.note({tool.name: owner for tool, owner in owned})
        return owned
