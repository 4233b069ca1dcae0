"""What a command changes while no browser is connected, whose trash would keep the earlier bytes. All of it blocks."""

import os
import shutil
import time
import uuid
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from tabwright.bridge.protocol.workspace import EditedFile, FilesUndone
from tabwright.store.paths import private_folder, write_atomically
from tabwright.workspace.folder import Folder
from tabwright.workspace.names import parents
from tabwright.workspace.record import digest_of
from tabwright.workspace.stamps import FOLDER, Stamp, for_the_record

MAX_BYTES = 200_000_000
MAX_ENTRIES = 5000
KEEP_SECS = 7 * 86_400
IN_USE_SECS = 86_400  # no command runs for longer


class Held(Struct, array_like=True, frozen=True):
    """A file, or without a digest a folder."""

    digest: str = ""
    size: int = 0
    mode: int = 0


class _Edits(Struct):
    paths: dict[str, tuple[Held | None, Held | None]]  # before and after
    version: int = 1


class Copies:
    """Each content is kept once, under its digest."""

    def __init__(self, home: Path) -> None:
        self._contents, self._edits = home / "contents", home / "edits"
        self._known: dict[Stamp, Held] = {}

    def take(self, folder: Folder) -> dict[str, Held] | None:
        """None if the workspace is too large to copy."""
        stamps = folder.scan()
        if len(stamps) > MAX_ENTRIES or sum(max(stamp.size, 0) for stamp in stamps.values()) > MAX_BYTES:
            return None
        private_folder(self._contents)
        state = {path: self._held(folder, path, stamp) for path, stamp in stamps.items()}
        for path, held in state.items():
            if held.digest and not (self._contents / held.digest).exists():
                draft = self._contents / uuid.uuid4().hex
                with folder.open(path) as source, draft.open("wb") as copy:
                    shutil.copyfileobj(source, copy)
                draft.replace(self._contents / held.digest)
        self._forget_old({held.digest for held in state.values()})
        return state

    def note(self, author: str, before: dict[str, Held], folder: Folder) -> None:
        after = {path: self._held(folder, path, stamp) for path, stamp in folder.scan().items()}
        pairs = {path: (before.get(path), after.get(path)) for path in sorted(before.keys() | after.keys())}
        self._save(author, _Edits({path: pair for path, pair in pairs.items() if not _is_same(*pair)}))

    def edited_by(self, author: str) -> list[EditedFile] | None:
        """None if nothing is kept of that call."""
        if (edits := self._read(author)) is None:
            return None
        folders = {parent for path in edits.paths for parent in parents(path) if parent != path}
        return [
            EditedFile(path, before.size if before else None, after.size if after else None)
            for path, (before, after) in edits.paths.items()
            if path not in folders
        ]

    def undo(self, author: str, folder: Folder) -> FilesUndone:
        edits, undone = self._read(author) or _Edits({}), FilesUndone([], [])
        stamps = folder.scan()
        ready = {}
        for path, (before, after) in list(edits.paths.items()):
            now = self._held(folder, path, stamps[path]) if path in stamps else None
            if _is_same(now, before):
                del edits.paths[path]
            elif not _is_same(now, after):
                undone.changed_since.append(path)
            elif before and before.digest and not (self._contents / before.digest).exists():
                undone.expired.append(path)
            else:
                ready[path] = before, after
        # Inner paths go first, and outer ones come back first.
        for path, (_, after) in sorted(ready.items(), reverse=True):
            if after and not any(other.startswith(f"{path}/") for other in (() if after.digest else stamps)):
                folder.remove(path)
                del stamps[path]
        for path, (before, _) in ready.items():
            try:
                if before:
                    self._put_back(folder, path, before)
                del edits.paths[path]
            except OSError:  # somebody else's file or folder is in its way
                undone.changed_since.append(path)
        self._save(author, edits)
        return undone

    def _put_back(self, folder: Folder, path: str, held: Held) -> None:
        if not held.digest:
            folder.make_folder(path)
            return
        draft = Path(shutil.copyfile(self._contents / held.digest, self._contents / uuid.uuid4().hex))
        draft.chmod(held.mode)
        folder.put(path, draft)

    def _held(self, folder: Folder, path: str, stamp: Stamp) -> Held:
        if stamp == FOLDER:
            return Held()
        if stamp not in self._known:
            with folder.open(path) as file:
                held = Held(digest_of(file), stamp.size, os.fstat(file.fileno()).st_mode & 0o777)
            self._known[for_the_record(stamp)] = held
            return held
        return self._known[stamp]

    def _read(self, author: str) -> _Edits | None:
        with suppress(FileNotFoundError):
            return msgspec.json.decode((self._edits / author).read_bytes(), type=_Edits)
        return None

    def _save(self, author: str, edits: _Edits) -> None:
        private_folder(self._edits)
        write_atomically(self._edits / author, msgspec.json.encode(edits))

    def _forget_old(self, wanted: set[str]) -> None:
        for file in self._edits.glob("*"):
            if file.stat().st_mtime < time.time() - KEEP_SECS:
                file.unlink(missing_ok=True)
            elif edits := self._read(file.name):
                wanted |= {before.digest for before, _ in edits.paths.values() if before}
        for file in self._contents.iterdir():
            if file.name not in wanted and file.stat().st_mtime < time.time() - IN_USE_SECS:
                file.unlink(missing_ok=True)


def _is_same(held: Held | None, other: Held | None) -> bool:
    return (held.digest if held else None) == (other.digest if other else None)
