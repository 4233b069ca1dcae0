"""One workspace's copy on disk, and the record of when the two last agreed. The caller holds the lock."""

import os
import time
from pathlib import Path, PurePosixPath

import msgspec

from tabwright.bridge.link import BrowserLink
from tabwright.bridge.protocol.workspace import Change, Changes, Push
from tabwright.errors import TabwrightError
from tabwright.store.paths import private_folder, write_atomically
from tabwright.workspace.folder import FOLDER, Folder, Stamp, stamp_of
from tabwright.workspace.transfer import check_size, download, upload

FORMAT = 1
UNFIT = ("invalid_arguments", "too_large")


class Record(msgspec.Struct):
    version: int
    # Marks this mirror's pushes. One that is made anew has another, and so pulls those too.
    token: str = msgspec.field(default_factory=lambda: os.urandom(8).hex())
    revision: int = 0
    files: dict[str, Stamp] = {}


class Mirror:
    def __init__(self, home: Path, browser: BrowserLink) -> None:
        self.id, self._home, self._browser = home.name, home, browser
        self.folder = Folder(home / "files")
        self._record, self._read_at = Record(FORMAT), FOLDER

    @property
    def record(self) -> Record:
        self.load()
        return self._record

    def load(self) -> None:
        """Makes the mirror if there is none, and reads its record if another process has changed that."""
        file = self._home / "record.json"
        if not self.folder.root.exists():  # a mirror that was wiped is a new one, and no mass deletion
            self._record = Record(FORMAT)
            self._save()
            private_folder(self.folder.root)
        if file.exists() and (stamp := stamp_of(file.stat())) != self._read_at:
            self._record, self._read_at = msgspec.json.decode(file.read_bytes(), type=Record), stamp
        if self._record.version > FORMAT:
            raise TabwrightError("unavailable", "A newer Tabwright made this workspace's mirror. Update Tabwright.")

    async def pull(self, news: Changes) -> None:
        """A file that changed on both sides is kept twice."""
        record = self.record
        if not news.changes:
            record.revision = news.revision  # only this mirror's own pushes, which need not be saved at once
            return
        present = self.folder.scan()
        changed = {path for path, stamp in present.items() if record.files.get(path) != stamp}
        holding_changes = {str(parent) for path in changed for parent in PurePosixPath(path).parents}
        try:
            for change in sorted(news.changes, key=lambda one: one.path):
                path, was_folder = change.path, present.get(change.path) == FOLDER
                if path in changed or path in holding_changes:
                    if change.type and not (change.type == "directory" and was_folder):
                        self.folder.rename(path, _second_name(path, present))
                elif path in present and change.type != ("directory" if was_folder else "file"):
                    self.folder.remove(path)
                record.files.pop(path, None)
                if change.type == "directory":
                    self.folder.make_folder(path)
                    record.files[path] = FOLDER
                elif change.type:
                    await self._fetch(path, record)
            record.revision = news.revision
        finally:
            self._save()

    async def push(self) -> list[str]:
        """Gives a line for each file that the workspace can't take."""
        record, present = self.record, self.folder.scan()
        if present == record.files:
            return []
        gone = [Change(path, None) for path in sorted(record.files.keys() - present.keys(), reverse=True)]
        fresh = sorted(path for path, stamp in present.items() if record.files.get(path) != stamp)
        refused = []
        try:
            for change in gone + [Change(path, "directory" if present[path] == FOLDER else "file") for path in fresh]:
                try:
                    await self._send(change, record)
                except (OSError, UnicodeError, TabwrightError) as error:
                    if isinstance(error, TabwrightError) and error.code not in UNFIT:
                        raise
                    cause = error.message if isinstance(error, TabwrightError) else "It or its name can't be read."
                    refused.append(f"{change.path!a} stays out of the workspace. {cause}")
        finally:
            self._save()
        return refused

    def adopt(self, other: Path) -> None:
        """Takes in what commands wrote before any browser had connected."""
        taken = self.folder.scan()
        for child in other.iterdir():
            name = _second_name(child.name, taken) if child.name in taken else child.name
            child.rename(self.folder.root / name)

    async def _fetch(self, path: str, record: Record) -> None:
        draft = self._home / "draft"
        try:
            with draft.open("wb") as file:
                await download(self._browser, path, file)
        except TabwrightError as error:
            if error.code not in ("not_found", "invalid_arguments"):  # else it has just gone, as the next pull says
                raise
            return
        # A file system's clock ticks slowly, and a command may write the same number of bytes within this tick.
        os.utime(draft, (time.time(), time.time() - 1))
        stamp = stamp_of(draft.stat())
        self.folder.put(path, draft)
        record.files[path] = stamp

    async def _send(self, change: Change, record: Record) -> None:
        stamp, content = FOLDER, None
        if change.type == "file":
            with self.folder.open(change.path) as file:
                stamp = stamp_of(os.fstat(file.fileno()))
                check_size(stamp[0])
                content = await upload(self._browser, file)
        if await self._browser.request(Push(self.id, record.token, record.revision, change, content)):
            record.files.pop(change.path, None)
            record.files |= {change.path: stamp} if change.type else {}

    def _save(self) -> None:
        write_atomically(file := self._home / "record.json", msgspec.json.encode(self._record))
        self._read_at = stamp_of(file.stat())


def _second_name(path: str, taken: dict[str, Stamp]) -> str:
    whole = PurePosixPath(path)
    name, number = f"{whole.stem[:60]} (from a command){whole.suffix}", 1
    while str(whole.with_name(name)) in taken:
        number += 1
        name = f"{whole.stem[:60]} (from a command {number}){whole.suffix}"
    return name
