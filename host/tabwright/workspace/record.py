"""The record of when a mirror and its workspace last agreed."""

import hashlib
import os
from typing import IO

import msgspec
from msgspec import Struct

from tabwright.bridge.protocol.workspace import EntryType
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.workspace.folder import Folder
from tabwright.workspace.stamps import FOLDER, Stamp

FORMAT = 2


class Agreed(Struct, array_like=True, frozen=True):
    """A file or folder as both sides held it."""

    stamp: Stamp | None
    digest: str | None = None


AGREED_FOLDER = Agreed(FOLDER)
# Saved before a change is sent. If the process dies then, the path is sent again, be it there or gone.
UNSURE = Agreed(None)


class LeftOut(Struct, array_like=True):
    """A change in the browser that the disk has not taken yet."""

    type: EntryType | None
    reason: str


class Record(Struct):
    version: int = FORMAT
    # Marks this mirror's pushes. One that is made anew has another, and so pulls those too.
    token: str = msgspec.field(default_factory=lambda: os.urandom(8).hex())
    revision: int = 0
    entries: dict[str, Agreed] = {}
    left_out: dict[str, LeftOut] = {}


class _Versioned(Struct):
    version: int


class _FirstRecord(Struct):
    token: str
    revision: int
    files: dict[str, tuple[int, int, int]]  # size, time and inode


def read_record(content: bytes, folder: Folder) -> Record:
    version = msgspec.json.decode(content, type=_Versioned).version
    if version > FORMAT:
        raise TabwrightError("unavailable", phrase("mirror_newer"))
    if version == 1:
        return _migrated(msgspec.json.decode(content, type=_FirstRecord), folder)
    return msgspec.json.decode(content, type=Record)


def digest_of(file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    while piece := file.read(2**20):
        digest.update(piece)
    return digest.hexdigest()


def _migrated(old: _FirstRecord, folder: Folder) -> Record:
    """What the old stamps call unchanged gets a whole stamp, and the rest is sent again."""
    try:
        present = folder.scan()
    except TabwrightError:  # the command that would mend it must still run
        present = {}
    record = Record(FORMAT, old.token, old.revision)
    for path, old_stamp in old.files.items():
        stamp = present.get(path)
        is_same = stamp is not None and old_stamp == (stamp.size, stamp.modified, stamp.inode)
        record.entries[path] = Agreed(stamp) if is_same else UNSURE
    return record
