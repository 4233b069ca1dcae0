"""Everything that the user has added."""

import asyncio
import re

from tabwright.errors import TabwrightError
from tabwright.plugins.custom import custom_tool
from tabwright.plugins.mcp_server import Server, settings_for
from tabwright.plugins.skill_store import SkillStore
from tabwright.plugins.skill_tools import SKILL_TOOLS
from tabwright.tools.definition import Tool
from tabwright.tools.services import Services

MAX_DESCRIPTION_CHARS = 1024


class Plugins:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._servers: dict[str, Server] = {}
        self.skills = SkillStore(services.paths)

    async def tools(self) -> list[Tool]:
        """Asked before every run and every `call`, so it is quick once it knows."""
        custom = self._services.config.settings.custom_tools
        tools = [custom_tool(re.sub(r"[^A-Za-z0-9_-]", "_", name), settings) for name, settings in custom.items()]
        if any(self.skills.folder.glob("[!.]*")):
            tools += SKILL_TOOLS
        for offered in await asyncio.gather(*(server.tools() for server in (await self.servers()).values())):
            tools += offered
        return tools

    async def servers(self) -> dict[str, Server]:
        """The enabled ones. One whose settings have changed is stopped."""
        settings = self._services.config.settings
        wanted = {name: server for name, server in settings.mcp.servers.items() if server.enabled}
        outdated = [
            self._servers.pop(name)
            for name, one in list(self._servers.items())
            if one.server != wanted.get(name) or one.settings != settings_for(one.server, settings)
        ]
        self._servers |= {
            name: Server(name, one, self._services) for name, one in wanted.items() if name not in self._servers
        }
        await asyncio.gather(*(server.aclose() for server in outdated))
        return self._servers

    async def try_server(self, name: str) -> list[str]:
        """Starts it, and gives the names of its tools."""
        if not (server := (await self.servers()).get(name)):
            raise TabwrightError("not_found", f"No MCP server named {name} is enabled.")
        await server.connect()
        return [tool.name for tool in await server.tools()]

    async def prompt(self) -> str:
        """What the system prompt says about skills."""
        lines = [f"- {skill.name}: {skill.description[:MAX_DESCRIPTION_CHARS]}" for skill in self.skills.read()[0]]
        return "\n".join(["The user's skills. When one fits the job, call load_skill first, and follow it:", *lines])

    async def aclose(self) -> None:
        await asyncio.gather(*(server.aclose() for server in self._servers.values()))
