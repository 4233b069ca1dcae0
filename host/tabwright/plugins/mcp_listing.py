"""What an MCP server offers. It is kept on disk, so that the server need not start until one of its tools is called."""

import hashlib
import time
from pathlib import Path

import msgspec
from msgspec import Struct

from tabwright.models.base import ToolSpec
from tabwright.store.paths import Paths
from tabwright.store.runtime_settings import McpServer

# Most servers give no time, and to start each of them for every chat would cost more than an old list does.
MAX_AGE_SECS = 24 * 3600


class Listing(Struct):
    tools: list[ToolSpec]
    instructions: str
    ttl_secs: float  # for how long the server says that the list holds
    time: float

    def is_stale(self, *, is_running: bool) -> bool:
        lifetime = self.ttl_secs if is_running or self.ttl_secs else MAX_AGE_SECS
        return not 0 <= time.time() - self.time < min(lifetime, MAX_AGE_SECS)


def listing_file(server: McpServer, paths: Paths) -> Path:
    return paths.cache / "mcp" / f"{hashlib.sha256(msgspec.json.encode(server)).hexdigest()}.v2"


def read_listing(file: Path) -> Listing | None:
    try:
        return msgspec.json.decode(file.read_bytes(), type=Listing)
    except (OSError, msgspec.DecodeError):
        return None
