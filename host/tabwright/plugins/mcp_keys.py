"""An MCP server's keys and its sign-in. A stored key goes only to the address or command that it was stored for."""

import uuid
from dataclasses import dataclass
from urllib.parse import urlsplit

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.plugins.tool_owners import owner_id
from tabwright.store.key_receivers import key_for
from tabwright.store.paths import Paths, write_atomically
from tabwright.store.runtime_settings import McpServer
from tabwright.store.secrets import Secrets
from tabwright.store.settings import Settings

CLIENT_SECRET = "client_secret"  # the one key of a remote server that goes to its sign-in, and is no header


@dataclass(frozen=True)
class Credentials:
    keys: dict[str, str]
    sign_in: str | None  # tells one sign-in from the next


class SignIn:
    """Its tokens are an entry of the keyring. A file marks it, so that other servers cause no unlock prompt."""

    def __init__(self, server_name: str, server: McpServer, secrets: Secrets, paths: Paths) -> None:
        self.server, self.url, self.secrets = server, server.url or "", secrets
        identity = owner_id(server_name, self.url)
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


def server_receivers(settings: Settings) -> dict[str, list[str]]:
    """The secrets that the servers ask for. One whose server has no address or command yet has no receiver."""
    servers = settings.mcp.servers.items()
    return {f"mcp.{name}.{key}": _receivers(server) for name, server in servers for key in server.secrets}


async def read_keys(name: str, server: McpServer, secrets: Secrets) -> dict[str, str]:
    """Only those stored for this server, so it can never be given a model's key."""
    keys = {}
    for variable in server.secrets:
        secret = f"mcp.{name}.{variable}"
        key, is_withheld = await key_for(secret, "".join(_receivers(server)), secrets)
        if is_withheld:
            raise TabwrightError("unavailable", phrase("mcp_key_withheld", key=variable, secret=secret))
        if not key:
            raise TabwrightError("unavailable", phrase("mcp_key_missing", key=variable, secret=secret))
        keys[variable] = key
    return keys


def _receivers(server: McpServer) -> list[str]:
    if server.url:
        try:
            return [owner_id(*urlsplit(server.url.lower())[:2])]
        except ValueError:
            return [owner_id(server.url)]
    return [owner_id(server.command, server.args, server.image)] if server.command or server.image else []
