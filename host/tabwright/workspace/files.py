"""The workspace's files, as the host reaches them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from tabwright.bridge.link import BrowserLink
from tabwright.errors import TabwrightError
from tabwright.store.paths import Paths


class Workspace:
    def __init__(self, paths: Paths, browser: BrowserLink) -> None:
        self._paths, self._browser = paths, browser

    async def read(self, path: str) -> bytes:
        raise TabwrightError("unavailable", "The workspace is not built yet.")

    async def write(self, path: str, content: bytes) -> str:
        """Stores a file and returns its normalised path."""
        raise TabwrightError("unavailable", "The workspace is not built yet.")

    @asynccontextmanager
    async def on_disk(self) -> AsyncIterator[Path]:
        """The mirror, up to date. What changed in it goes back to OPFS on leaving."""
        yield self._paths.private("workspaces")

    def start(self) -> None:
        """Called once by a browser's host, after its handshake: begins to catch up, without waiting."""

    async def aclose(self) -> None:
        pass
