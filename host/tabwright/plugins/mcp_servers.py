"""The MCP servers of this process, kept in step with the settings."""

import asyncio
import contextlib

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.plugins.mcp_keys import SignIn
from tabwright.plugins.mcp_server import Server, owner_of, settings_for, sign_out
from tabwright.plugins.stored_keys import delete_key
from tabwright.plugins.tool_names import mcp_prefix
from tabwright.plugins.tool_owners import ToolOwners
from tabwright.store.runtime_settings import McpServer
from tabwright.store.settings import Settings
from tabwright.tools.services import Services

WATCH_SECS = 1


class Servers:
    def __init__(self, services: Services, owners: ToolOwners) -> None:
        self._services, self._owners = services, owners
        self._servers: dict[str, Server] = {}
        self._watching: asyncio.Task[None] | None = None
        self._closing: set[asyncio.Task[None]] = set()

    async def enabled(self) -> list[Server]:
        """In the file's order. One that was changed, switched off or deleted has stopped when this returns."""
        settings = self._services.config.settings
        wanted = {name: server for name, server in settings.mcp.servers.items() if server.enabled}
        for name, one in list(self._servers.items()):
            if one.server != wanted.get(name) or one.settings != settings_for(one.server, settings):
                self._close(self._servers.pop(name))
        self._servers = {
            name: self._servers.get(name) or Server(name, server, self._services) for name, server in wanted.items()
        }
        if self._servers and not self._watching:
            self._watching = asyncio.create_task(self._watch())
        if self._closing:
            await asyncio.wait(self._closing)
        return list(self._servers.values())

    async def named(self, name: str) -> Server:
        if server := next((one for one in await self.enabled() if one.name == name), None):
            return server
        raise TabwrightError("not_found", phrase("mcp_not_enabled", name=name))

    async def offering(self, tool_name: str) -> list[Server]:
        """Those whose tools' names begin like this one."""
        return [one for one in await self.enabled() if tool_name.startswith(mcp_prefix(one.name))]

    async def key_changed(self, secret: str) -> None:
        for server in list(self._servers.values()):
            if secret in (f"mcp.{server.name}.{key}" for key in server.server.secrets):
                await server.start_over()

    def sign_in_of(self, name: str) -> SignIn | None:
        """Also of a server that is switched off."""
        server = self._services.config.settings.mcp.servers.get(name)
        return SignIn(name, server.url, self._services.secrets, self._services.paths) if server and server.url else None

    async def sign_out(self, name: str) -> bool:
        """Whether there was a sign-in."""
        if not (sign_in := self.sign_in_of(name)) or not sign_in.current():
            return False
        if server := self._servers.get(name):
            await server.start_over()
        await sign_out(sign_in)
        return True

    async def clear_up_after(self, before: Settings) -> None:
        """After a change that the user made in Settings: a deleted server leaves nothing for the next of its name."""
        await self.enabled()
        remaining = self._services.config.settings.mcp.servers
        for name, server in before.mcp.servers.items():
            now = remaining.get(name)
            if now and owner_of(name, now) == owner_of(name, server):
                continue
            self._revoke_grants(name, server)
            if not now:
                await self._delete_keys(name, server, [other for other in remaining if other.startswith(f"{name}.")])
            if server.url and not (now and now.url == server.url):
                await sign_out(SignIn(name, server.url, self._services.secrets, self._services.paths))

    async def aclose(self) -> None:
        if self._watching:
            self._watching.cancel()
        for server in self._servers.values():
            self._close(server)
        self._servers, self._watching = {}, None
        await asyncio.gather(*self._closing)

    def _close(self, server: Server) -> None:
        """In a task of its own, so that it ends whole even if whoever noticed the change is stopped."""
        self._closing.add(task := asyncio.create_task(server.aclose()))
        task.add_done_callback(self._closing.discard)

    async def _watch(self) -> None:
        """An editor or another process may change the file."""
        while self._servers:
            await asyncio.sleep(WATCH_SECS)
            with contextlib.suppress(TabwrightError):
                await self.enabled()
        self._watching = None

    def _revoke_grants(self, name: str, server: McpServer) -> None:
        def is_its_tool(tool_name: str) -> bool:
            if owner := self._owners.of(tool_name):
                return owner == owner_of(name, server)
            return tool_name.startswith(mcp_prefix(name))

        self._owners.revoke(is_its_tool)

    async def _delete_keys(self, name: str, server: McpServer, longer_names: list[str]) -> None:
        secrets = self._services.secrets
        others = tuple(f"mcp.{other}." for other in longer_names)
        try:
            for secret in await secrets.stored_names():
                if secret.startswith(f"mcp.{name}.") and not secret.startswith(others):
                    await delete_key(secret, secrets)
        except TabwrightError as error:
            if server.secrets:
                raise TabwrightError(error.code, phrase("mcp_keys_left", cause=error.phrase)) from None
