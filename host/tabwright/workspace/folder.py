"""The mirror's files on disk. A command may put links among them at any moment, and none is ever followed."""

import contextlib
import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from tabwright.errors import TabwrightError

Stamp = tuple[int, int, int]
"""A file's size, time and inode."""

FOLDER: Stamp = (-1, 0, 0)
MAX_ENTRIES = 100_000
MAX_DEPTH = 64
NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ino


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def scan(self) -> dict[str, Stamp]:
        """Whole or not at all, since a file that is left out would count as deleted."""
        try:
            return self._scan()
        except PermissionError as error:
            raise TabwrightError("unreadable", f"The folder {error.filename!a} can't be read. Use chmod.") from None

    def _scan(self) -> dict[str, Stamp]:
        found: dict[str, Stamp] = {}
        waiting = [""]
        while waiting:
            prefix = waiting.pop()
            with contextlib.suppress(FileNotFoundError, NotADirectoryError), self._listing(prefix) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        found[prefix + entry.name] = FOLDER
                        if prefix.count("/") < MAX_DEPTH:
                            waiting.append(f"{prefix}{entry.name}/")
                    elif entry.is_file(follow_symlinks=False):
                        with contextlib.suppress(FileNotFoundError):
                            found[prefix + entry.name] = stamp_of(entry.stat(follow_symlinks=False))
            if len(found) > MAX_ENTRIES:
                raise TabwrightError(
                    "too_large", f"{self.root} holds over {MAX_ENTRIES:,} files. Delete some by command."
                )
        return found

    def open(self, path: str) -> IO[bytes]:
        with self._parent(path) as (folder, name):
            file = os.fdopen(os.open(name, os.O_RDONLY | NO_FOLLOW, dir_fd=folder), "rb")
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            file.close()
            raise FileNotFoundError(path)
        return file

    def put(self, path: str, draft: Path) -> None:
        """Keeps the old file's mode, which OPFS doesn't hold."""
        with self._parent(path, create=True) as (folder, name):
            with contextlib.suppress(FileNotFoundError):
                if stat.S_ISREG(mode := os.lstat(name, dir_fd=folder).st_mode):
                    draft.chmod(mode & 0o777)
            os.replace(draft, name, dst_dir_fd=folder)

    def make_folder(self, path: str) -> None:
        with self._parent(f"{path}/.", create=True):
            pass

    def rename(self, path: str, new_name: str) -> None:
        with self._parent(path) as (folder, name):
            os.replace(name, Path(name).with_name(new_name), src_dir_fd=folder, dst_dir_fd=folder)

    def remove(self, path: str) -> None:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError), self._parent(path) as (folder, name):
            is_folder = stat.S_ISDIR(os.lstat(name, dir_fd=folder).st_mode)
            (shutil.rmtree if is_folder else os.unlink)(name, dir_fd=folder)

    @contextlib.contextmanager
    def _listing(self, prefix: str) -> Iterator[Iterator[os.DirEntry[str]]]:
        with self._parent(f"{prefix}.") as (folder, name), os.scandir(name if folder is None else folder) as entries:
            yield entries

    @contextlib.contextmanager
    def _parent(self, path: str, *, create: bool = False) -> Iterator[tuple[int | None, str]]:
        """A descriptor of the folder and the name in it or, on Windows, no descriptor and a checked whole path."""
        *steps, name = path.split("/")
        if os.open not in os.supports_dir_fd:
            if not (whole := self.root / path).resolve().is_relative_to(self.root.resolve()):
                raise NotADirectoryError(path)
            if create:
                self.root.joinpath(*steps).mkdir(parents=True, exist_ok=True)
            yield None, str(whole)
            return
        with contextlib.ExitStack() as opened:
            folder = os.open(self.root, os.O_RDONLY)
            opened.callback(os.close, folder)
            for step in steps:
                if create:
                    _ensure_folder(step, folder)
                folder = os.open(step, os.O_RDONLY | os.O_DIRECTORY | NO_FOLLOW, dir_fd=folder)
                opened.callback(os.close, folder)
            yield folder, name


def _ensure_folder(name: str, parent: int) -> None:
    with contextlib.suppress(FileNotFoundError):
        if stat.S_ISLNK(os.lstat(name, dir_fd=parent).st_mode):
            os.unlink(name, dir_fd=parent)
    with contextlib.suppress(FileExistsError):
        os.mkdir(name, dir_fd=parent)
