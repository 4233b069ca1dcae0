"""Moving the downloads that a call caused into the workspace."""

import asyncio
import filecmp
import platform
from dataclasses import dataclass, field
from pathlib import Path

from tabwright.bridge.protocol.transfers import Arrived, KeepDownload, TakeDownloads
from tabwright.bridge.protocol.workspace import WrittenFile
from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase
from tabwright.store.outcome import StepOutcome
from tabwright.tools.context import Context
from tabwright.tools.plan import Effect, PageUse, Plan
from tabwright.web.media import SNIFFED_BYTES, identify
from tabwright.workspace.authors import current_author
from tabwright.workspace.transfer import check_size, upload

WAIT_SECS = 15
CLOCK_SLACK_SECS = 5  # a small file is written before the browser tells of its download
PAGE_ENDINGS = (".html", ".htm", ".xhtml", ".xml", ".svg", ".md", ".txt")


@dataclass
class Saved:
    files: list[WrittenFile] = field(default_factory=list)
    notes: list[Phrase] = field(default_factory=list)  # of the others
    missing: int = 0
    is_under_way: bool = False
    is_page_for_file: bool = False

    @property
    def warnings(self) -> list[str]:
        return [note.for_model() for note in self.notes]

    def fields(self) -> dict[str, object]:
        """Those that go into a result."""
        fields = {"downloads": self.files, "downloads_missing": self.missing, "warning": " ".join(self.warnings)}
        return {name: value for name, value in fields.items() if value}

    def outcome(self) -> StepOutcome:
        paths = [file.path for file in self.files]
        return StepOutcome(downloads=paths, awaits_download=self.is_under_way, is_page_for_file=self.is_page_for_file)


async def save_downloads(tab_id: int, context: Context, *, waits_for_all: bool = False) -> Saved:
    """It waits a while for those that began during this call. Others come once they have finished."""
    with context.off_the_clock():
        since = 0 if waits_for_all else context.began
        found = await context.services.browser.request(TakeDownloads(tab_id, since, WAIT_SECS))
        saved = Saved(notes=found.notes, missing=len(found.notes), is_under_way=found.is_under_way)
        for download in found.arrived:
            try:
                file, start = await _save(download, tab_id, context)
            except TabwrightError as error:
                saved.notes.append(phrase("download_left", cause=error.phrase))
                saved.missing += 1
                continue
            saved.files.append(file)
            if identify(start, None)[0] == "html" and not file.path.lower().endswith(PAGE_ENDINGS):
                saved.notes.append(phrase("download_is_page", path=file.path))
                saved.is_page_for_file = True
    return saved


async def _save(download: Arrived, tab_id: int, context: Context) -> tuple[WrittenFile, bytes]:
    """Gives the stored file, and its start."""
    # A page can link to a file of any site at which the user is logged in.
    url = download.url
    reading = Plan(effect=Effect.READS, detail=f"Keep the download {url}", pages=[PageUse(tab_id, url, "reads")])
    await context.guard.for_call().admit(context.tool_name, reading)
    browser = context.services.browser
    try:
        file = await asyncio.to_thread(_file_of, download)
        check_size(file.stat().st_size)
        with await asyncio.to_thread(file.open, "rb") as content:
            start = content.read(SNIFFED_BYTES)
            content.seek(0)
            staged = await upload(browser, content)
    except OSError as error:
        if isinstance(error, PermissionError) and platform.system() == "Darwin":
            raise TabwrightError("unreadable", phrase("download_needs_rights")) from None
        raise TabwrightError("unreadable", phrase("download_unreadable", cause=str(error.strerror))) from None
    await context.services.workspace.flush_mirror()
    return await browser.request(KeepDownload(download.id, staged, current_author.get())), start


def _file_of(download: Arrived) -> Path:
    """Chromium may hold a file under a name that it doesn't tell. It is then known by its size and its time."""
    file = Path(download.file)
    if download.held_size is None:
        return file
    if (named := file.with_name(f"{file.name}.crdownload")).exists():
        return named
    # The name's first word is in the browser's language.
    held = [
        other
        for other in file.parent.glob("*[0-9]*.crdownload")
        if other.stat().st_size == download.held_size and other.stat().st_mtime > download.began - CLOCK_SLACK_SECS
    ]
    if not held or not all(filecmp.cmp(held[0], other, shallow=False) for other in held[1:]):
        raise TabwrightError("unreadable", phrase("download_held"))
    return held[0]
