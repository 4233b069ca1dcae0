"""The workspace, copied to a remote daemon's container and back. Everything here blocks."""

import shutil
import tarfile
import tempfile
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from docker import APIClient

Stamps = dict[str, tuple[int, int] | None]
"""By relative path: a file's size and time, or None for a folder."""

# Files go in with this time, so that one which comes back with it is unchanged.
COPIED_IN_AT = 1_000_000_000


def copy_in(api: "APIClient", container: str, folder: Path, mount: str) -> Stamps:
    stamps: Stamps = {}

    def plain(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        if not member.isfile() and not member.isdir():
            return None
        member.uid, member.gid, member.uname, member.gname, member.mtime = 0, 0, "", "", COPIED_IN_AT
        stamps[member.name] = _stamp(member)
        return member

    with tempfile.TemporaryFile() as archive:
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for child in folder.iterdir():
                tar.add(child, child.name, filter=plain)
        archive.seek(0)
        api.put_archive(container, mount, archive)
    return stamps


def copy_out(api: "APIClient", container: str, folder: Path, mount: str, before: Stamps) -> None:
    """Only what the command changed, so that another's work meanwhile stays. Links are left behind."""
    gone = set(before)
    with tempfile.TemporaryFile() as archive:
        archive.writelines(api.get_archive(container, mount)[0])
        archive.seek(0)
        with tarfile.open(fileobj=archive) as tar:
            for member in tar:
                name = "/".join(PurePosixPath(member.name).parts[1:])
                target = folder / name
                gone.discard(name)
                if (
                    not name
                    or not target.resolve().is_relative_to(folder.resolve())
                    or before.get(name, ()) == _stamp(member)
                ):
                    continue
                if name in before:
                    shutil.rmtree(target, ignore_errors=True) if before[name] is None else target.unlink(
                        missing_ok=True
                    )
                if member.isdir():
                    target.mkdir(parents=True, exist_ok=True)
                elif (member.isfile() or member.islnk()) and (content := tar.extractfile(member)):
                    with target.open("wb") as file:
                        shutil.copyfileobj(content, file)
                    target.chmod(member.mode & 0o755 | 0o600)
    for name in sorted(gone, reverse=True):
        if before[name] is not None:
            (folder / name).unlink(missing_ok=True)
        elif (folder / name).is_dir() and not any((folder / name).iterdir()):
            (folder / name).rmdir()


def _stamp(member: tarfile.TarInfo) -> tuple[int, int] | None:
    return None if member.isdir() else (member.size, int(member.mtime))
