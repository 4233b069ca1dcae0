"""A browser on Tabwright's own lasting profile, from its launch to its end."""

import asyncio
import contextlib
import subprocess
import time
from collections.abc import AsyncIterator, Callable
from pathlib import Path

from filelock import FileLock, Timeout

from tabwright.bridge.cli_socket import RemoteBrowser, running_hosts
from tabwright.bridge.protocol.base import BrowserEcho
from tabwright.browsers.catalog import Installed
from tabwright.browsers.chromium import Chromium
from tabwright.browsers.extension import place_extension
from tabwright.browsers.firefox import Firefox
from tabwright.browsers.host_copy import python_for_browsers
from tabwright.browsers.process import Launch, browser_on
from tabwright.browsers.registration import register_for_start
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.store.paths import Paths, private_folder

READY_SECS = 90
CLOSE_SECS = 15
FREE_SECS = 5

Watching = Callable[[int], contextlib.AbstractContextManager[None]]
"""While it is entered, this process's death ends the process with that id too."""


class Running:
    def __init__(self, name: str, process: subprocess.Popen[bytes]) -> None:
        self.name, self._process = name, process

    async def closed(self) -> None:
        while self._process.poll() is None:  # noqa: ASYNC110
            await asyncio.sleep(0.2)


@contextlib.asynccontextmanager
async def run_browser(
    paths: Paths, browser: Installed, *, headless: bool, args: list[str], watching: Watching
) -> AsyncIterator[Running]:
    """Gives the browser once its extension has answered through the host."""
    kind = browser.kind
    if browser.confinement:
        raise TabwrightError("unavailable", browser.confinement_fix)
    profile = private_folder(paths.private("profiles") / kind.name)
    try:
        lock = FileLock(profile.with_suffix(".lock"), blocking=False).acquire()
    except Timeout:
        raise TabwrightError("busy", phrase("browser_already_running", browser=kind.title)) from None
    with lock, contextlib.ExitStack() as watched:
        await _wait_for_free(profile, kind.title)
        register_for_start(kind, paths, profile)
        extension = place_extension(paths, kind.family)
        earlier = {host.key for _, host in running_hosts(paths)}
        log = private_folder(paths.logs) / f"{kind.name}.log"
        launch = Launch(browser.program, profile, headless, args, log, python_for_browsers(paths))
        started = Firefox(launch) if kind.family == "firefox" else Chromium(launch)
        if isinstance(started, Firefox):  # Chromium closes by itself when its pipe does
            watched.enter_context(watching(started.process.pid))
        try:
            try:
                async with asyncio.timeout(READY_SECS):
                    await asyncio.to_thread(started.load, extension)
                    if isinstance(started, Firefox) and (pid := started.detached_pid()):
                        watched.enter_context(watching(pid))
                    name = await _answered(paths, earlier, started.process, launch)
                    if not headless:
                        await asyncio.to_thread(started.show_chat)
            except TimeoutError:
                cause = phrase("extension_timeout", seconds=READY_SECS, log=str(launch.log))
                raise TabwrightError("timeout", cause) from None
            except ConnectionError:
                raise launch.ended_early() from None
            yield Running(name, started.process)
        finally:
            _close(started)


async def _wait_for_free(profile: Path, title: str) -> None:
    """A second browser on one profile would hand over to the first, or stop at a dialog."""
    deadline = time.monotonic() + FREE_SECS  # one may just be closing
    while pid := browser_on(profile):
        if time.monotonic() > deadline:
            raise TabwrightError("busy", phrase("profile_in_use", browser=title, process=pid))
        await asyncio.sleep(0.2)


async def _answered(paths: Paths, earlier: set[bytes], process: subprocess.Popen[bytes], launch: Launch) -> str:
    """Gives the browser's name, as it calls itself."""
    while process.poll() is None:
        for _, host in running_hosts(paths):
            if host.key not in earlier:
                async with contextlib.aclosing(RemoteBrowser(paths, host.browser)) as link:
                    with contextlib.suppress(TabwrightError):
                        await link.request(BrowserEcho("ready"))
                        return host.browser
        await asyncio.sleep(0.05)
    raise launch.ended_early()


def _close(started: Chromium | Firefox) -> None:
    try:
        with contextlib.suppress(OSError):
            started.ask_to_close()
        started.process.wait(CLOSE_SECS)
    except subprocess.TimeoutExpired:
        started.process.kill()
