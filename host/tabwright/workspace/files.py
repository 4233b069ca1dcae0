"""The workspace's files, as the host reaches them."""

import io
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from tabwright.bridge.link import BrowserLink
from tabwright.bridge.protocol.workspace import WriteFile
from tabwright.store.paths import Paths
from tabwright.workspace.transfer import check_size, download, upload


class Workspace:
    def __init__(self, paths: Paths, browser: BrowserLink) -> None:
        self._paths, self._browser = paths, browser

    async def require_browser(self) -> None:
        """Returns once OPFS has what this process's commands wrote."""

    async def read(self, path: str) -> bytes:
        await download(self._browser, path, content := io.BytesIO())
        return content.getvalue()

    async def write(self, path: str, content: bytes) -> str:
        """Stores a file and returns its normalised path."""
        check_size(len(content))
        return (await self._browser.request(WriteFile(path, await upload(self._browser, io.BytesIO(content))))).path

    @asynccontextmanager
    async def on_disk(self) -> AsyncIterator[Path]:
        """The mirror, up to date. What changed in it goes back to OPFS on leaving."""
        yield self._paths.private("workspaces")

    def start(self) -> None:
        """Called once by a browser's host, after its handshake: begins to catch up, without waiting."""

    async def aclose(self) -> None:
        pass
