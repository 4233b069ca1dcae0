"""Moving the downloads that a call caused into the workspace."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path

from tabwright.bridge.protocol.transfers import Arrived, KeepDownload, TakeDownloads
from tabwright.bridge.protocol.workspace import WrittenFile
from tabwright.errors import TabwrightError
from tabwright.tools.context import Context
from tabwright.tools.plan import Effect, PageUse, Plan
from tabwright.web.media import SNIFFED_BYTES, identify
from tabwright.workspace.transfer import check_size, upload

WAIT_SECS = 15
PAGE_ENDINGS = (".html", ".htm", ".xhtml", ".xml", ".svg", ".md", ".txt")


@dataclass
class Saved:
    files: list[WrittenFile] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # of the others

    def fields(self) -> dict[str, object]:
        """Those that go into a result."""
        fields = {"downloads": self.files, "warning": " ".join(self.notes)}
        return {name: value for name, value in fields.items() if value}


async def save_downloads(tab_id: int, context: Context, *, waits_for_all: bool = False) -> Saved:
    """It waits a while for those that began during this call. Others come once they have finished."""
    with context.off_the_clock():
        since = 0 if waits_for_all else context.began
        found = await context.services.browser.request(TakeDownloads(tab_id, since, WAIT_SECS))
        saved = Saved(notes=found.notes)
        for download in found.arrived:
            try:
                file, start = await _save(download, tab_id, context)
            except TabwrightError as error:
                saved.notes.append(f"A download was left in the browser's own folder. {error.message}")
                continue
            saved.files.append(file)
            if identify(start, None)[0] == "html" and not file.path.lower().endswith(PAGE_ENDINGS):
                saved.notes.append(f"{file.path} holds a web page, and not what its name says. It may be a login page.")
    return saved


async def _save(download: Arrived, tab_id: int, context: Context) -> tuple[WrittenFile, bytes]:
    """Gives the stored file, and its start."""
    # A page can link to a file of any site at which the user is logged in.
    url = download.url
    reading = Plan(effect=Effect.READS, detail=f"Keep the download {url}", pages=[PageUse(tab_id, url, "reads")])
    await context.guard.for_call().admit(context.tool_name, reading)
    browser, file = context.services.browser, Path(download.file)
    try:
        check_size(file.stat().st_size)
        with await asyncio.to_thread(file.open, "rb") as content:
            start = content.read(SNIFFED_BYTES)
            content.seek(0)
            staged = await upload(browser, content)
    except OSError as error:
        raise TabwrightError("unreadable", f"It can't be read there: {error.strerror}.") from None
    await context.services.workspace.flush_mirror()
    return await browser.request(KeepDownload(download.id, staged)), start
