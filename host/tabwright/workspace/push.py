"""From the mirror to the browser, many files in one message."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from tabwright.bridge.link import BrowserLink
from tabwright.bridge.protocol.workspace import Push, PushedChange, Upload
from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase
from tabwright.threads import in_thread
from tabwright.workspace.comparing import compare, with_other_stamps
from tabwright.workspace.folder import Folder
from tabwright.workspace.names import parents, unfit_for_browser
from tabwright.workspace.record import AGREED_FOLDER, UNSURE, Agreed, Record
from tabwright.workspace.stamps import FOLDER, Stamp, for_the_record, stamp_of_open
from tabwright.workspace.transfer import MAX_FILE_BYTES, PIECE_BYTES, TOO_LARGE, upload

# File tools and the Files screen wait while the browser takes a batch.
BATCH_CHANGES = 250
# Past these, a command's result doesn't wait for its files.
FEW_CHANGES = 100
FEW_BYTES = 20_000_000


@dataclass
class Outcome:
    refused: dict[str, Phrase] = field(default_factory=dict)  # why each path stays out of the workspace
    is_outdated: bool = False  # the browser changed some of the paths meanwhile, so a pull must come first


@dataclass
class _Batch:
    changes: list[PushedChange] = field(default_factory=list)
    agreed: dict[str, Agreed] = field(default_factory=dict)
    unreadable: dict[str, Phrase] = field(default_factory=dict)


class Pusher:
    """`survey`, `mark` and `send`, in that order. The caller saves the record after each of the last two."""

    def __init__(self, browser: BrowserLink, workspace: str, folder: Folder, record: Record, author: str) -> None:
        self._author = author
        self._browser, self._workspace, self._folder, self._record = browser, workspace, folder, record
        self._present: dict[str, Stamp] = {}
        self._changed: list[str] = []
        # What is gone, under the topmost path that went. So a folder reaches the trash whole.
        self._gone: dict[str, list[str]] = {}
        self.outcome = Outcome()

    @property
    def has_files(self) -> bool:
        return any(self._present[path] != FOLDER for path in self._changed)

    @property
    def is_empty(self) -> bool:
        return not self._changed and not self._gone

    async def survey(self, on_many: Callable[[Outcome], None]) -> bool:
        """Finds what to send, and tells whether there is anything to do or to record."""
        entries, left_out = self._record.entries, self._record.left_out
        present = self._present = await in_thread(self._folder.scan)
        suspects = with_other_stamps(present, entries)
        for path, stamp in list(suspects.items()):
            reason = TOO_LARGE if stamp.size > MAX_FILE_BYTES else unfit_for_browser(path)
            if reason:
                self.outcome.refused[path] = reason
                del present[path], suspects[path]
        gone = entries.keys() - present.keys() - left_out.keys()
        if len(suspects) + len(gone) > FEW_CHANGES or sum(one.size for one in suspects.values()) > FEW_BYTES:
            on_many(self.outcome)

        comparison = await in_thread(lambda: compare(self._folder, suspects, entries))
        entries |= comparison.restamped
        self._changed = sorted(comparison.changed - left_out.keys())
        for path in gone:
            top = next((parent for parent in parents(path) if present.get(parent) != FOLDER), path)
            if top in present and top not in comparison.changed:  # both sides have a file there
                del entries[path]
            else:
                self._gone.setdefault(top, []).append(path)
        return bool(comparison.restamped or gone or self._changed)

    def mark(self) -> None:
        for paths in (self._changed, *self._gone.values()):
            self._record.entries |= dict.fromkeys(paths, UNSURE)

    async def send(self) -> None:
        # A folder that became a file goes when that file takes its place.
        deletions = [PushedChange(path, None) for path in sorted(self._gone) if path not in self._present]
        for start in range(0, len(deletions), BATCH_CHANGES):
            await self._send(_Batch(deletions[start : start + BATCH_CHANGES]))
        small = [path for path in self._changed if self._present[path].size < PIECE_BYTES]
        batches = self._batches(small)
        while batch := await in_thread(lambda: next(batches, None)):
            await self._send(batch)
        for path in self._changed:
            if self._present[path].size >= PIECE_BYTES:
                await self._send(await self._staged(path))

    def _batches(self, paths: list[str]) -> Iterator[_Batch]:
        batch, size = _Batch(), 0
        for path in paths:
            size += self._add(batch, path)
            if len(batch.changes) >= BATCH_CHANGES or size >= PIECE_BYTES:
                yield batch
                batch, size = _Batch(), 0
        yield batch

    def _add(self, batch: _Batch, path: str) -> int:
        """Gives the number of bytes that it added."""
        if self._present[path] == FOLDER:
            batch.changes.append(PushedChange(path, "directory"))
            batch.agreed[path] = AGREED_FOLDER
            return 0
        try:
            with self._folder.open(path) as file:
                stamp = for_the_record(stamp_of_open(file.fileno()))
                if stamp.size >= PIECE_BYTES:  # it has grown since the scan
                    self._present[path] = stamp
                    return 0
                content = file.read(stamp.size)
        except OSError as error:
            batch.unreadable[path] = _unreadable(error)
            return 0
        batch.changes.append(PushedChange(path, "file", Upload("", len(content), content)))
        batch.agreed[path] = Agreed(stamp, hashlib.sha256(content).hexdigest())
        return len(content)

    async def _staged(self, path: str) -> _Batch:
        digest = hashlib.sha256()
        try:
            with self._folder.open(path) as file:
                stamp = for_the_record(stamp_of_open(file.fileno()))
                staged = await upload(self._browser, file, digest.update)
        except OSError as error:
            return _Batch(unreadable={path: _unreadable(error)})
        except TabwrightError as error:
            if error.code != "too_large":
                raise
            return _Batch(unreadable={path: error.phrase})
        return _Batch([PushedChange(path, "file", staged)], {path: Agreed(stamp, digest.hexdigest())})

    async def _send(self, batch: _Batch) -> None:
        record = self._record
        self.outcome.refused |= batch.unreadable
        if not batch.changes:
            return
        reply = await self._browser.request(
            Push(self._workspace, record.token, record.revision, batch.changes, self._author)
        )
        record.revision = reply.revision
        self.outcome.is_outdated |= bool(reply.outdated)
        for change in batch.changes:
            if change.path in reply.outdated:
                continue
            if change.type and change.path in reply.refused:
                self.outcome.refused[change.path] = reply.refused[change.path]
                continue
            for path in self._gone.get(change.path, ()):
                del record.entries[path]
            if change.type != "directory":
                for path in [path for path in record.left_out if path.startswith(f"{change.path}/")]:
                    del record.left_out[path]
            if change.type:
                record.entries[change.path] = batch.agreed[change.path]


def _unreadable(error: OSError) -> Phrase:
    return phrase("file_unreadable", cause=error.strerror or phrase("no_longer_a_file"))
