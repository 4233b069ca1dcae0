"""One workspace's copy on disk. The caller holds the lock."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from tabwright.bridge.link import BrowserLink
from tabwright.bridge.protocol.workspace import Changes
from tabwright.errors import disk_full
from tabwright.store.paths import from_system, private_folder, to_system, write_atomically
from tabwright.workspace import reserve
from tabwright.workspace.folder import Folder
from tabwright.workspace.names import second_name
from tabwright.workspace.pull import Pull
from tabwright.workspace.push import Outcome, Pusher
from tabwright.workspace.record import Record, read_record


class Mirror:
    def __init__(self, home: Path, browser: BrowserLink) -> None:
        self.id, self._home, self._browser = home.name, home, browser
        self.folder = Folder(home / "files")
        # While this file exists, the mirror may hold what OPFS lacks. It names the author of that.
        self.behind = home / "behind"
        self._record_file = home / "record.json"
        self._record = Record()
        self._read_at: tuple[int, ...] = ()

    @property
    def record(self) -> Record:
        self.load()
        return self._record

    def load(self) -> None:
        """Makes the mirror if there is none, and reads its record if another process has changed that."""
        if not self.folder.root.exists():  # a mirror that was wiped is a new one, and no mass deletion
            self._record = Record()
            self._save()
            private_folder(self.folder.root)
        if self._record_file.exists() and (saved_at := self._saved_at()) != self._read_at:
            self._record, self._read_at = read_record(self._record_file.read_bytes(), self.folder), saved_at

    @contextmanager
    def in_use(self, author: str = "") -> Iterator[None]:
        """For as long as a command runs. It holds a lock of its own, which the system frees if this process dies."""
        from filelock import FileLock

        self.behind.touch()
        with suppress(OSError):  # the disk is full, and this command may be the one that mends it
            self.behind.write_text(author, encoding="ascii")
        file = self._home / f"command-{os.urandom(8).hex()}.lock"
        try:
            with FileLock(file, blocking=False):
                yield
        finally:
            with suppress(OSError):
                file.unlink()

    def is_in_use(self) -> bool:
        from filelock import FileLock, Timeout

        for file in self._home.glob("command-*.lock"):
            try:
                with FileLock(file, blocking=False):
                    pass
            except Timeout:
                return True
            with suppress(OSError):
                file.unlink()
        return False

    async def pull(self, news: Changes) -> None:
        record = self.record
        if not news.changes and not record.left_out:
            # At most this mirror's own pushes, which need not be saved at once.
            record.revision = news.revision
            return
        try:
            await Pull(self._browser, self.folder, record).run(news.changes)
            record.revision = news.revision
        finally:
            self._save()

    async def push(self, on_many: Callable[[Outcome], None]) -> Outcome:
        """`on_many` hears early on that it will take a while."""
        author = self.behind.read_text(encoding="ascii", errors="ignore") if self.behind.exists() else ""
        pusher = Pusher(self._browser, self.id, self.folder, self.record, author)
        if not await pusher.survey(on_many):
            return pusher.outcome
        if pusher.has_files and reserve.is_disk_full(self._home):
            raise disk_full()  # a copy in the browser would take the last room
        pusher.mark()
        self._save()
        if not pusher.is_empty:
            try:
                await pusher.send()
            finally:
                self._save()
        return pusher.outcome

    def adopt(self, other: "Mirror") -> None:
        """Takes in what commands wrote before any browser had connected."""
        self.behind.touch()
        other.folder.reopen()
        own = {from_system(child.name) for child in self.folder.root.iterdir()}
        children = {from_system(child.name): child for child in other.folder.root.iterdir()}
        taken = own | children.keys()
        for name, child in children.items():
            if name in own or self.folder.holds(name):
                taken.add(name := second_name(name, taken))
            child.rename(self.folder.root / to_system(name))
        other.behind.unlink()

    def _save(self) -> None:
        write_atomically(self._record_file, msgspec.json.encode(self._record))
        self._read_at = self._saved_at()

    def _saved_at(self) -> tuple[int, ...]:
        status = self._record_file.stat()
        return status.st_size, status.st_mtime_ns, status.st_ino
