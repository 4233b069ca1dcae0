"""From the browser to the mirror. A file that changed on both sides is kept twice."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from tabwright.bridge.link import BrowserLink
from tabwright.bridge.protocol.workspace import Change
from tabwright.errors import TabwrightError
from tabwright.threads import in_thread
from tabwright.workspace.comparing import compare, examine
from tabwright.workspace.folder import Folder
from tabwright.workspace.names import parents, second_name, unfit_for_disk
from tabwright.workspace.record import AGREED_FOLDER, Agreed, LeftOut, Record, digest_of
from tabwright.workspace.stamps import FOLDER, Stamp
from tabwright.workspace.transfer import download

AT_ONCE = 8


@dataclass(frozen=True)
class Draft:
    file: Path
    agreed: Agreed


class Pull:
    """Brings the record up to date as it goes. What the disk can't take is noted there, and tried again next time."""

    def __init__(self, browser: BrowserLink, folder: Folder, record: Record) -> None:
        self._browser, self._folder, self._record = browser, folder, record
        self._present: dict[str, Stamp] = {}
        self._changed: set[str] = set()  # by commands, with the folders that hold those

    async def run(self, news: list[Change]) -> None:
        types = {path: one.type for path, one in self._record.left_out.items()}
        types |= {change.path: change.type for change in news}
        self._present = await in_thread(self._folder.scan)
        comparison = await in_thread(lambda: compare(self._folder, self._present, self._record.entries))
        self._record.entries |= comparison.restamped
        self._changed = comparison.changed | {parent for path in comparison.changed for parent in parents(path)}

        # Deletions go first, since they may free a name that differs only in its letter case.
        for kind in (None, "directory"):
            for path in sorted(path for path in types if types[path] == kind):
                await self._take(Change(path, kind))
        files = sorted((path for path in types if types[path] == "file"), reverse=True)
        try:
            async with asyncio.TaskGroup() as group:
                for number in range(AT_ONCE):
                    group.create_task(self._take_files(files, self._folder.root.with_name(f"draft-{number}")))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    async def _take_files(self, waiting: list[str], draft: Path) -> None:
        try:
            while waiting:
                await self._take(Change(waiting.pop(), "file"), draft)
        finally:
            draft.unlink(missing_ok=True)

    async def _take(self, change: Change, draft_file: Path | None = None) -> None:
        path = change.path
        try:
            if not change.type:
                self._delete(path)
            elif draft_file:
                await self._take_file(path, draft_file)
            else:
                self._take_folder(path)
        except (OSError, UnicodeError) as error:
            reason = error.strerror if isinstance(error, OSError) and error.strerror else "The disk refuses it"
            self._record.left_out[path] = LeftOut(change.type, f"{reason.rstrip('.')}.")
        else:
            self._record.left_out.pop(path, None)

    def _delete(self, path: str) -> None:
        if path in self._present and path not in self._changed and not self._was_just_changed(path):
            self._folder.remove(path)
            del self._present[path]
        self._record.entries.pop(path, None)

    def _take_folder(self, path: str) -> None:
        self._check_name(path)
        if self._present.get(path) != FOLDER:
            self._make_way(path)
        self._folder.make_folder(path)
        self._present[path], self._record.entries[path] = FOLDER, AGREED_FOLDER

    async def _take_file(self, path: str, draft_file: Path) -> None:
        self._check_name(path)
        if not (draft := await self._download(path, draft_file)):
            return
        self._check_name(path)  # another has been placed meanwhile
        if path in self._changed and (own := examine(self._folder, path)) and own.digest == draft.agreed.digest:
            self._record.entries[path] = own
            return
        if path in self._changed or self._present.get(path) == FOLDER or self._was_just_changed(path):
            self._make_way(path)
        self._folder.put(path, draft.file)
        self._record.entries[path] = draft.agreed
        self._present |= dict.fromkeys(parents(path), FOLDER) | {path: Stamp(0, 0, -1, 0)}

    async def _download(self, path: str, file: Path) -> Draft | None:
        """None if it has just gone, as the next pull will say."""
        try:
            with file.open("w+b") as target:
                await download(self._browser, path, target)
                size = target.tell()
                target.seek(0)
                # Moving it into place changes its stamp, so the next comparison goes by its digest.
                return Draft(file, Agreed(Stamp(size, 0, -1, 0), await in_thread(lambda: digest_of(target))))
        except TabwrightError as error:
            if error.code not in ("not_found", "invalid_arguments"):
                raise
            return None

    def _make_way(self, path: str) -> None:
        if path not in self._present:
            return
        if path in self._changed or self._was_just_changed(path):
            name = second_name(path, self._present)
            if self._folder.holds(path):
                self._folder.rename(path, name)
                self._present[path.removesuffix(path.rpartition("/")[2]) + name] = self._present[path]
        else:
            self._folder.remove(path)
        del self._present[path]

    def _was_just_changed(self, path: str) -> bool:
        """By a command that is still running, since the scan."""
        scanned = self._present.get(path)
        return scanned not in (None, FOLDER) and self._folder.stamp(path) not in (None, scanned)

    def _check_name(self, path: str) -> None:
        if reason := unfit_for_disk(path):
            raise OSError(0, reason)
        if any(step not in self._present and self._folder.holds(step) for step in (*parents(path), path)):
            raise OSError(0, "This disk takes its name for that of another file, such as one in another letter case.")
