"""The workspace's files, as the host reaches them."""

import asyncio
import io
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from tabwright.bridge.link import BrowserLink
from tabwright.bridge.protocol.workspace import Changes, ListChanges, WriteFile
from tabwright.errors import TabwrightError
from tabwright.store.paths import Paths, write_atomically
from tabwright.workspace.mirror import Mirror
from tabwright.workspace.transfer import check_size, download, upload

# The mirror of commands that run before any browser has connected.
UNATTACHED = "unattached"
LOCK_POLL_SECS = 0.01


@dataclass
class OnDisk:
    folder: Path
    warnings: list[str] = field(default_factory=list)


class Workspace:
    def __init__(self, paths: Paths, browser: BrowserLink) -> None:
        self._home, self._browser = paths.data / "workspaces", browser
        self._paths = paths
        self._mirror: Mirror | None = None
        self._turn = asyncio.Lock()
        self._catching_up: set[asyncio.Task[None]] = set()

    async def flush_mirror(self) -> None:
        """Returns once OPFS has what commands wrote while no browser was there."""
        if any(self._home.glob("*/behind")):
            async with self._locked():
                await self._catch_up()

    async def read(self, path: str) -> bytes:
        await download(self._browser, path, content := io.BytesIO())
        return content.getvalue()

    async def write(self, path: str, content: bytes) -> str:
        """Stores a file and returns its normalised path."""
        check_size(len(content))
        return (await self._browser.request(WriteFile(path, await upload(self._browser, io.BytesIO(content))))).path

    @asynccontextmanager
    async def on_disk(self) -> AsyncIterator[OnDisk]:
        """The mirror, up to date. What changed in it goes back to OPFS on leaving."""
        async with self._locked():
            if await self._browser.is_connected():
                await self._catch_up()
            mirror = self._last_mirror()
            mirror.load()
            self._behind(mirror).touch()  # in case this process dies
        disk = OnDisk(mirror.folder.root)
        try:
            yield disk
        except BaseException:
            self.start()  # Stop doesn't wait for the files
            raise
        if not await self._browser.is_connected():
            return
        async with self._locked():
            try:
                disk.warnings = await self._sync(push=True)
            except TabwrightError as error:
                disk.warnings = [f"The files will reach the workspace later. {error.message}"]

    def start(self) -> None:
        """Begins to catch up, without waiting."""

        async def catch_up() -> None:
            with suppress(TabwrightError):
                await self.flush_mirror()

        self._catching_up.add(task := asyncio.create_task(catch_up()))
        task.add_done_callback(self._catching_up.discard)

    async def aclose(self) -> None:
        for task in self._catching_up:
            task.cancel()
        await asyncio.gather(*self._catching_up, return_exceptions=True)

    async def _catch_up(self) -> None:
        """A mirror that can't be scanned must not stop the command that would mend it. Each command warns of it."""
        try:
            await self._sync(push=False)
        except TabwrightError as error:
            if error.code not in ("too_large", "unreadable"):
                raise

    async def _sync(self, *, push: bool) -> list[str]:
        mirror, news = await self._news()
        if (unattached := self._home / UNATTACHED / "behind").exists():
            mirror.adopt(unattached.with_name("files"))
            self._behind(mirror).touch()
            unattached.unlink()
        await mirror.pull(news)
        if not push and not self._behind(mirror).exists():
            return []
        refused = await mirror.push()
        self._behind(mirror).unlink(missing_ok=True)
        return refused

    async def _news(self) -> tuple[Mirror, Changes]:
        """The connected browser's own mirror, and what has changed there."""
        while True:
            record = (mirror := self._last_mirror()).record
            news = await self._browser.request(ListChanges(mirror.id, record.token, record.revision))
            if news.workspace == mirror.id:
                return mirror, news
            write_atomically(self._home / "last", Path(news.workspace).name.encode())

    def _last_mirror(self) -> Mirror:
        last = self._home / "last"
        name = last.read_text(encoding="utf-8") if last.exists() else UNATTACHED
        if not self._mirror or self._mirror.id != name:
            self._mirror = Mirror(self._home / name, self._browser)
        return self._mirror

    def _behind(self, mirror: Mirror) -> Path:
        """While this file exists, the mirror may hold what OPFS lacks."""
        return self._home / mirror.id / "behind"

    @asynccontextmanager
    async def _locked(self) -> AsyncIterator[None]:
        from filelock import FileLock, Timeout

        lock = FileLock(self._paths.private("workspaces") / "lock", blocking=False)
        async with self._turn:
            while not lock.is_locked:
                try:
                    lock.acquire()
                except Timeout:
                    await asyncio.sleep(LOCK_POLL_SECS)
            try:
                yield
            finally:
                lock.release()
