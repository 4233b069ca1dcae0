"""The workspace's files, as the host reaches them."""

import asyncio
import errno
import io
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tabwright.bridge.link import BrowserLink
from tabwright.bridge.protocol.workspace import (
    CatchUp,
    Changes,
    EditedFile,
    FilesUndone,
    ListChanges,
    ListEdited,
    UndoEdits,
    WriteFile,
)
from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase
from tabwright.store.paths import Paths, write_atomically
from tabwright.threads import in_thread
from tabwright.workspace import reserve
from tabwright.workspace.authors import current_author
from tabwright.workspace.copies import Copies
from tabwright.workspace.folder import Folder
from tabwright.workspace.mirror import Mirror
from tabwright.workspace.push import Outcome
from tabwright.workspace.transfer import check_size, download, upload

# The mirror of commands that run before any browser has connected.
UNATTACHED = "unattached"
LOCK_POLL_SECS = 0.01
HAND_OVER_SECS = 1
MAX_ROUNDS = 5
SYNC_SECS = 900
NO_ROOM = phrase("workspace_no_room")


@dataclass
class OnDisk:
    folder: Path
    warnings: list[Phrase] = field(default_factory=list)


def _ignore(outcome: Outcome) -> None:
    pass


class Workspace:
    def __init__(self, paths: Paths, browser: BrowserLink) -> None:
        self._home, self._browser = paths.data / "workspaces", browser
        self._paths = paths
        self._copies = Copies(paths.data / "undo")
        self._mirror: Mirror | None = None
        # That of this process's browser. Another browser's host may make its own the last one at any moment.
        self._own_mirror: Mirror | None = None
        self._is_pulled = True  # false after a sync that failed before the mirror had the browser's changes
        self._turn = asyncio.Lock()
        self._syncs: set[asyncio.Task[Outcome]] = set()

    async def flush_mirror(self) -> None:
        """Returns once OPFS has what commands have written so far."""
        if not self._is_behind():
            return
        try:
            await asyncio.shield(self._start_sync())
        except TabwrightError as error:
            # With a mirror that can't be scanned, the files that OPFS has stay of use. Each command warns of it.
            if error.code not in ("too_large", "unreadable"):
                raise

    @property
    def is_syncing(self) -> bool:
        return bool(self._syncs)

    async def await_syncs(self) -> None:
        """Waits for those that this process has under way. What one of them met, `flush_mirror` meets again."""
        if self._syncs and (await asyncio.wait(self._syncs, timeout=SYNC_SECS))[1]:
            raise TabwrightError("busy", phrase("workspace_still_copying"))

    async def read(self, path: str) -> bytes:
        await self.flush_mirror()
        await download(self._browser, path, content := io.BytesIO())
        return content.getvalue()

    async def write(self, path: str, content: bytes, supersedes: str = "") -> str:
        """Stores a file and returns its normalised path. An older one goes to the trash, unless that is its SHA-256."""
        check_size(len(content))
        await self.flush_mirror()
        staged = await upload(self._browser, io.BytesIO(content))
        return (await self._browser.request(WriteFile(path, staged, supersedes, current_author.get()))).path

    @asynccontextmanager
    async def on_disk(self) -> AsyncIterator[OnDisk]:
        """The mirror, up to date. What changed in it goes back to OPFS on leaving, in the background if it is much."""
        reserve.adjust(self._paths.private("workspaces"))
        warnings = await self._before_command()
        author, is_connected = current_author.get(), await self._browser.is_connected()
        try:
            with ExitStack() as using:
                async with self._locked():
                    mirror = self._own_mirror or self._last_mirror()
                    for path, one in mirror.record.left_out.items():
                        warnings.append(phrase("mirror_lacks_change", path=ascii(path), cause=one.reason))
                    mirror.folder.reopen()
                    # Without a browser, the changes of many commands reach it together, and are nobody's there.
                    using.enter_context(mirror.in_use(author if is_connected else ""))
                using.callback(reserve.adjust, self._home)
                async with self._copying(author, mirror.folder) if author and not is_connected else nullcontext():
                    yield (disk := OnDisk(mirror.folder.root, warnings))
        except BaseException:
            self.start()  # Stop doesn't wait for the files
            raise
        disk.warnings += await self._after_command(mirror)

    async def edited_by(self, author: str) -> list[EditedFile]:
        kept = self._copies.edited_by(author)
        return await self._browser.request(ListEdited(author)) if kept is None else kept

    async def undo(self, authors: list[str]) -> dict[str, FilesUndone]:
        """`authors` are in order, the latest first. One of which nothing is known is missing from the answer."""
        copied = [author for author in authors if self._copies.edited_by(author) is not None]
        undone = {}
        if others := [author for author in authors if author not in copied]:
            await self.flush_mirror()
            undone = await self._browser.request(UndoEdits(others))
        if copied:
            async with self.on_disk() as disk:
                for author in copied:
                    undone[author] = await in_thread(partial(self._copies.undo, author, Folder(disk.folder)))
        return undone

    @asynccontextmanager
    async def _copying(self, author: str, folder: Folder) -> AsyncIterator[None]:
        """A command that can't be copied for still runs, and its receipt says that it can't be undone."""
        before = None
        with suppress(OSError, TabwrightError):
            before = await in_thread(lambda: self._copies.take(folder))
        try:
            yield
        finally:
            if before is not None:
                with suppress(OSError, TabwrightError):
                    await in_thread(partial(self._copies.note, author, before, folder))

    def start(self) -> None:
        """Begins to catch up, without waiting."""
        if self._is_behind():
            self._start_sync()

    async def aclose(self) -> None:
        was_syncing = bool(self._syncs)
        for task in self._syncs:
            task.cancel()
        await asyncio.gather(*self._syncs, return_exceptions=True)
        # A command-line run leaves the rest to the browser's own host.
        with suppress(TabwrightError, TimeoutError):
            async with asyncio.timeout(HAND_OVER_SECS):
                if was_syncing and await self._browser.is_connected():
                    await self._browser.request(CatchUp(wait=False))

    async def _before_command(self) -> list[Phrase]:
        """No trouble with the files may stop a command, since it may be the one that mends it."""
        if not await self._browser.is_connected():
            return []
        try:
            await asyncio.shield(self._start_sync())
        except TabwrightError as error:
            if not self._is_pulled:
                return [phrase("mirror_outdated", cause=error.phrase)]
        return []

    async def _after_command(self, mirror: Mirror) -> list[Phrase]:
        try:
            if not await self._browser.is_connected():
                await in_thread(mirror.folder.scan)  # gives back the permissions that the next command needs
                return []
            early: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
            sync = self._start_sync(lambda outcome: None if early.done() else early.set_result(outcome))
            await asyncio.wait([sync, early], return_when=asyncio.FIRST_COMPLETED)
            refused = (sync if sync.done() else early).result().refused
        except TabwrightError as error:
            return [phrase("files_arrive_later", cause=error.phrase)]
        return [phrase("file_stays_out", path=ascii(path), cause=reason) for path, reason in refused.items()]

    def _is_behind(self) -> bool:
        return any(self._home.glob("*/behind"))

    def _start_sync(self, on_many: Callable[[Outcome], None] = _ignore) -> asyncio.Task[Outcome]:
        """A task of its own, which goes on when the call that waits for it is stopped or times out."""

        def forget(task: asyncio.Task[Outcome]) -> None:
            self._syncs.discard(task)
            if not task.cancelled():
                task.exception()  # the next sync meets it again, and its caller reports it

        self._syncs.add(task := asyncio.create_task(self._sync(on_many)))
        task.add_done_callback(forget)
        return task

    async def _sync(self, on_many: Callable[[Outcome], None]) -> Outcome:
        try:
            async with self._locked():
                for _ in range(MAX_ROUNDS):
                    if not (outcome := await self._sync_once(on_many)).is_outdated:
                        return outcome
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise TabwrightError("disk_full", NO_ROOM) from None
            cause = phrase("mirror_unusable", cause=str(error.strerror), path=str(error.filename))
            raise TabwrightError("unavailable", cause) from None
        except TabwrightError as error:
            if error.code == "disk_full":
                raise TabwrightError("disk_full", NO_ROOM) from None
            raise
        raise TabwrightError("busy", phrase("workspace_keeps_changing"))

    async def _sync_once(self, on_many: Callable[[Outcome], None]) -> Outcome:
        self._is_pulled = False
        mirror, news = await self._news()
        self._own_mirror = mirror
        await mirror.pull(news)
        self._is_pulled = True
        unattached = Mirror(self._home / UNATTACHED, self._browser)
        if unattached.behind.exists() and not unattached.is_in_use():
            mirror.adopt(unattached)
        if not mirror.behind.exists():
            return Outcome()
        # Asked before the scan. A command that runs now may write more, and its process may die before it can say so.
        was_in_use = mirror.is_in_use()
        outcome = await mirror.push(on_many)
        if not was_in_use and not outcome.is_outdated:
            mirror.behind.unlink()
        return outcome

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
