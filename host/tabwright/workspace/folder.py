"""The mirror's files on disk. A command may put links among them at any moment, and none is ever followed."""

import contextlib
import os
import shutil
import stat
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.store.paths import from_system, to_system
from tabwright.workspace.names import MAX_DEPTH
from tabwright.workspace.stamps import FOLDER, Stamp, stamp_of_entry, stamp_of_open

MAX_ENTRIES = 100_000
NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def reopen(self) -> None:
        """After a command such as `chmod -R 644 .`, no other could start here, not even one that would undo it."""
        _grant(str(self.root), None, self.root.stat().st_mode, stat.S_IRWXU)

    def scan(self) -> dict[str, Stamp]:
        """Whole or not at all, since a file that is left out would count as deleted.

        The workspace has no permissions, so the user gets back those that the mirror needs.
        """
        try:
            self.reopen()
            return self._scan()
        except PermissionError as error:
            cause = phrase("mirror_file_unreadable", path=ascii(error.filename))
            raise TabwrightError("unreadable", cause) from None

    def _scan(self) -> dict[str, Stamp]:
        found: dict[str, Stamp] = {}
        waiting = [""]
        while waiting:
            prefix = waiting.pop()
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                for name, stamp in self._listing(prefix):
                    found[prefix + name] = stamp
                    if stamp is FOLDER and prefix.count("/") < MAX_DEPTH:
                        waiting.append(f"{prefix}{name}/")
            if len(found) > MAX_ENTRIES:
                raise TabwrightError(
                    "too_large", phrase("mirror_too_many_files", folder=str(self.root), limit=MAX_ENTRIES)
                )
        return found

    def holds(self, path: str) -> bool:
        """Whether a file or folder answers to this path, which on some disks it does in any letter case."""
        try:
            with self._parent(path) as (folder, name):
                mode = os.lstat(name, dir_fd=folder).st_mode
        except OSError:
            return False
        return stat.S_ISREG(mode) or stat.S_ISDIR(mode)

    def open(self, path: str) -> IO[bytes]:
        with self._parent(path) as (folder, name):
            descriptor = os.open(name, os.O_RDONLY | NO_FOLLOW, dir_fd=folder)
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.close(descriptor)
            raise FileNotFoundError(path)
        return os.fdopen(descriptor, "rb")

    def stamp(self, path: str) -> Stamp | None:
        """None if it is no file that can be read."""
        with contextlib.suppress(OSError), self.open(path) as file:
            return stamp_of_open(file.fileno())
        return None

    def put(self, path: str, draft: Path) -> None:
        """Keeps the old file's mode, which OPFS doesn't hold."""
        with self._parent(path, create=True) as (folder, name):
            with contextlib.suppress(FileNotFoundError):
                mode = os.lstat(name, dir_fd=folder).st_mode
                if sys.platform == "win32":
                    _make_writable(name)
                elif stat.S_ISREG(mode):
                    draft.chmod(mode & 0o777)
            os.replace(draft, name, dst_dir_fd=folder)

    def make_folder(self, path: str) -> None:
        with self._parent(f"{path}/.", create=True):
            pass

    def rename(self, path: str, new_name: str) -> None:
        with self._parent(path) as (folder, name):
            os.replace(name, Path(name).with_name(to_system(new_name)), src_dir_fd=folder, dst_dir_fd=folder)

    def remove(self, path: str) -> None:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError), self._parent(path) as (folder, name):
            if stat.S_ISDIR(os.lstat(name, dir_fd=folder).st_mode):
                shutil.rmtree(name, onerror=_remove_read_only, dir_fd=folder)
                return
            if sys.platform == "win32":
                _make_writable(name)
            os.unlink(name, dir_fd=folder)

    def _listing(self, prefix: str) -> Iterator[tuple[str, Stamp]]:
        with self._parent(f"{prefix}.") as (folder, name), os.scandir(name if folder is None else folder) as entries:
            for entry in entries:
                try:
                    status = entry.stat(follow_symlinks=False)
                    if stat.S_ISREG(status.st_mode):
                        if not status.st_mode & stat.S_IRUSR:
                            _grant(entry.path, folder, status.st_mode, stat.S_IRUSR | stat.S_IWUSR)
                        yield from_system(entry.name), stamp_of_entry(entry)
                    elif stat.S_ISDIR(status.st_mode) and not _is_junction(status):
                        _grant(entry.path, folder, status.st_mode, stat.S_IRWXU)
                        yield from_system(entry.name), FOLDER
                except FileNotFoundError:  # a command that still runs has just removed it
                    continue

    @contextlib.contextmanager
    def _parent(self, path: str, *, create: bool = False) -> Iterator[tuple[int | None, str]]:
        """A descriptor of the folder and the name in it or, on Windows, no descriptor and a checked whole path."""
        *steps, name = to_system(path).split("/")
        if sys.platform == "win32":
            root = _without_length_limit(self.root.resolve())
            if not (parent := root.joinpath(*steps)).resolve().is_relative_to(root):
                raise NotADirectoryError(path)
            if create:
                parent.mkdir(parents=True, exist_ok=True)
            if (parent / name).is_symlink():
                raise FileNotFoundError(path)
            yield None, str(parent / name)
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
        if not stat.S_ISDIR(mode := os.lstat(name, dir_fd=parent).st_mode) and not stat.S_ISREG(mode):
            os.unlink(name, dir_fd=parent)
    with contextlib.suppress(FileExistsError):
        os.mkdir(name, dir_fd=parent)


def _grant(name: str, parent: int | None, mode: int, needed: int) -> None:
    if mode & needed != needed and sys.platform != "win32":
        # It fails for another user's file, and for a link that has just taken the name.
        with contextlib.suppress(OSError, NotImplementedError, ValueError):
            os.chmod(name, stat.S_IMODE(mode) | needed, dir_fd=parent, follow_symlinks=False)


def _is_junction(status: os.stat_result) -> bool:
    return sys.platform == "win32" and status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT


def _without_length_limit(path: Path) -> Path:
    return Path(f"\\\\?\\{path}") if path.drive.endswith(":") and not path.drive.startswith("\\") else path


def _make_writable(path: str) -> None:
    """Windows neither replaces nor deletes a read-only file, and git makes many."""
    Path(path).chmod(stat.S_IWRITE)


def _remove_read_only(remove: Callable[[str], object], path: str, failure: Any) -> None:
    if sys.platform != "win32" or not isinstance(failure[1], PermissionError):
        raise failure[1]
    _make_writable(path)
    remove(path)
