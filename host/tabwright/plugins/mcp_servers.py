"""The MCP servers of this process, kept in step with the settings."""

import asyncio
import contextlib
from functools import partial

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.plugins.mcp_folders import ServerFolders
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
        for name, known in list(self._servers.items()):
            if known.server != wanted.get(name) or known.settings != settings_for(known.server, settings):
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
        if server := next((server for server in await self.enabled() if server.name == name), None):
            return server
        raise TabwrightError("not_found", phrase("mcp_not_enabled", name=name))

    async def offering(self, tool_name: str) -> list[Server]:
        """Those whose tools' names begin like this one."""
        return [server for server in await self.enabled() if tool_name.startswith(mcp_prefix(server.name))]

    async def key_changed(self, secret: str) -> None:
        for server in list(self._servers.values()):
            if secret in (f"mcp.{server.name}.{key}" for key in server.server.secrets):
                await server.start_over()

    def sign_in_of(self, name: str) -> SignIn | None:
        """Also of a server that is switched off."""
        server = self._services.config.settings.mcp.servers.get(name)
        return SignIn(name, server, self._services.secrets, self._services.paths) if server and server.url else None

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
        secrets, paths = self._services.secrets, self._services.paths
        for name, server in before.mcp.servers.items():
            now = remaining.get(name)
            if not now or owner_of(name, now) != owner_of(name, server):
                self._owners.revoke(partial(self._is_tool_of, name, server))
            if not now:
                await asyncio.to_thread(self._delete_switches, name, server)
                await asyncio.to_thread(ServerFolders(name, server, paths).delete)
            await self._delete_keys(name, server, now)
            if server.url and not (now and now.url == server.url):
                await sign_out(SignIn(name, server, secrets, paths))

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

    def _is_tool_of(self, name: str, server: McpServer, tool_name: str) -> bool:
        if owner := self._owners.of(tool_name):
            return owner == owner_of(name, server)
        return tool_name.startswith(mcp_prefix(name))

    def _delete_switches(self, name: str, server: McpServer) -> None:
        """Also of tools that it had under an earlier command, unless their names fit another server too."""
        config = self._services.config
        others = tuple(mcp_prefix(other) for other in config.settings.mcp.servers)
        switches = [
            tool_name
            for tool_name in config.settings.tools
            if self._owners.of(tool_name) == owner_of(name, server)
            or (tool_name.startswith(mcp_prefix(name)) and not tool_name.startswith(others))
        ]
        if switches:
            config.update({f"tools.{tool_name}": None for tool_name in switches})

    async def _delete_keys(self, name: str, server: McpServer, now: McpServer | None) -> None:
        """Those whose names were taken off its list, or all of them once it is deleted."""
        secrets = self._services.secrets
        names = self._services.config.settings.mcp.servers
        others = tuple(f"mcp.{other}." for other in names if other.startswith(f"{name}."))
        try:
            if now:
                unused = [f"mcp.{name}.{key}" for key in server.secrets if key not in now.secrets]
            else:
                unused = [secret for secret in await secrets.stored_names() if secret.startswith(f"mcp.{name}.")]
            for secret in unused:
                if not secret.startswith(others):
                    await delete_key(secret, secrets)
        except TabwrightError as error:
            if server.secrets:
                raise TabwrightError(error.code, phrase("mcp_keys_left", cause=error.phrase)) from None
