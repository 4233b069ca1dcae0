"""An MCP server's keys and its sign-in. A stored key goes only to the address or command that it was stored for."""

import uuid
from dataclasses import dataclass
from urllib.parse import urlsplit

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.plugins.tool_owners import owner_id
from tabwright.store.paths import Paths, write_atomically
from tabwright.store.runtime_settings import McpServer
from tabwright.store.secrets import Place, Secrets
from tabwright.store.settings import Settings


@dataclass(frozen=True)
class Credentials:
    keys: dict[str, str]
    sign_in: str | None  # tells one sign-in from the next


class SignIn:
    """Its tokens are an entry of the keyring. A file marks it, so that other servers cause no unlock prompt."""

    def __init__(self, server_name: str, url: str, secrets: Secrets, paths: Paths) -> None:
        self.url, self.secrets = url, secrets
        identity = owner_id(server_name, url)
        self.entry = f"(sign-in) {identity}"
        self._sign = paths.data / "sign-ins" / identity
        self.lock_file = paths.private("locks") / f"sign-in-{identity}"

    def current(self) -> str | None:
        if self.secrets.is_in_memory(self.entry):
            return "memory"
        try:
            return self._sign.read_text()
        except FileNotFoundError:
            return None

    def note_completed(self) -> None:
        if not self.secrets.is_in_memory(self.entry):
            write_atomically(self._sign, uuid.uuid4().hex.encode())

    async def forget(self) -> None:
        self._sign.unlink(missing_ok=True)
        await self.secrets.write_entry(self.entry, None)


def key_names(settings: Settings) -> dict[str, McpServer]:
    """The secrets that the servers ask for, each with its server."""
    return {f"mcp.{name}.{key}": server for name, server in settings.mcp.servers.items() for key in server.secrets}


async def read_keys(name: str, server: McpServer, secrets: Secrets) -> dict[str, str]:
    """Only those stored for this server, so it can never be given a model's key."""
    keys = {}
    for variable in server.secrets:
        secret = f"mcp.{name}.{variable}"
        if not (found := await secrets.find(secret)):
            raise TabwrightError("unavailable", phrase("mcp_key_missing", key=variable, secret=secret))
        keys[variable], place = found
        if place == "environment":
            continue
        await _claim(secret, server, secrets)
        if await is_withheld(secret, server, secrets):
            raise TabwrightError("unavailable", phrase("mcp_key_withheld", key=variable, secret=secret))
    return keys


async def claim_keys(name: str, server: McpServer, secrets: Secrets) -> None:
    """Ties to this server those of its stored keys that have no receiver yet."""
    for variable in server.secrets:
        if await secrets.read_entry(secret := f"mcp.{name}.{variable}"):
            await _claim(secret, server, secrets)


async def is_withheld(secret: str, server: McpServer, secrets: Secrets) -> bool:
    return await secrets.read_entry(_receiver_entry(secret)) not in (None, _receiver(server))


async def assign_key(secret: str, server: McpServer | None, secrets: Secrets) -> None:
    """Without a server, or before that has an address or a command, the key goes to the first that uses it."""
    await secrets.write_entry(_receiver_entry(secret), _receiver(server) if server else None)


async def store_key(secret: str, value: str, server: McpServer | None, secrets: Secrets) -> Place:
    """Any key. `server` is the one that asks for it, if one does."""
    place = await secrets.set(secret, value)
    if secret.startswith("mcp."):
        await assign_key(secret, server, secrets)
    return place


async def delete_key(secret: str, secrets: Secrets) -> bool:
    existed = await secrets.delete(secret)
    if secret.startswith("mcp."):
        await assign_key(secret, None, secrets)
    return existed


async def _claim(secret: str, server: McpServer, secrets: Secrets) -> None:
    if not await secrets.read_entry(_receiver_entry(secret)):
        await assign_key(secret, server, secrets)


def _receiver_entry(secret: str) -> str:
    return f"(receiver) {secret}"


def _receiver(server: McpServer) -> str | None:
    if server.url:
        try:
            return owner_id(*urlsplit(server.url.lower())[:2])
        except ValueError:
            return owner_id(server.url)
    return owner_id(server.command, server.args, server.image) if server.command or server.image else None
