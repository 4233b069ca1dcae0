import asyncio
import contextlib
import os
import signal
import subprocess
import sys

import click

from tabwright.browsers import catalog
from tabwright.browsers.running import Running, run_browser
from tabwright.cli._shared import warn_about
from tabwright.errors import TabwrightError
from tabwright.network import saved
from tabwright.phrases import phrase
from tabwright.runtime import watchdog
from tabwright.store.config import Config
from tabwright.store.paths import Paths


@click.command("start")
@click.option("--browser", metavar="NAME|PATH", help=f"One of {', '.join(catalog.KINDS)}, or a program.")
@click.option("--headless", is_flag=True, help="Show no window.")
def command(browser: str | None, headless: bool) -> None:
    """Open a browser on Tabwright's own profile, with the chat."""
    found = catalog.find(browser) or _offer_to_install()
    saved.prefer_this_terminal()
    has_display = sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
    with contextlib.suppress(asyncio.CancelledError):
        asyncio.run(_run(found, headless=headless or not has_display, in_terminal=not headless and not has_display))


def _offer_to_install() -> catalog.Installed:
    install = catalog.install_command()
    missing = TabwrightError("no_browser", phrase("no_browser_found", remedy=catalog.install_advice()))
    if not install or not sys.stdin.isatty() or not click.confirm(f"{missing.message} Run that now?", err=True):
        raise missing
    if "apt-get" in install:  # a new system has no package lists
        subprocess.run([*install[: install.index("install")], "update"], check=False)
    subprocess.run(install, check=False)
    if not (found := catalog.find(None)):
        raise missing
    return found


async def _run(browser: catalog.Installed, *, headless: bool, in_terminal: bool) -> None:
    _end_on_signals()
    paths = Paths.from_environment()
    warn_about(config := Config(paths))
    try:
        args = config.settings.browser.args
    except TabwrightError as error:  # the chat says so too, and recovers once the file is mended
        click.echo(f"Warning: {error.message}", err=True)
        args = []
    async with run_browser(paths, browser, headless=headless, args=args, watching=watchdog.watching) as running:
        click.echo(f"ready: {browser.kind.title} is running with Tabwright.")
        chat = asyncio.create_task(_chat(running)) if in_terminal else None
        try:
            await asyncio.wait(
                filter(None, [chat, asyncio.create_task(running.closed())]), return_when="FIRST_COMPLETED"
            )
        finally:
            if chat:
                chat.cancel()
                await asyncio.gather(chat, return_exceptions=True)


async def _chat(running: Running) -> None:
    from tabwright.cli.ask import chat_in_terminal

    click.echo("There is no display, so the browser is headless and the chat is here.", err=True)
    await chat_in_terminal(running.name)
    if not sys.stdin.isatty():  # nobody pressed Ctrl+D, as under a service manager
        await running.closed()


def _end_on_signals() -> None:
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    assert task
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: loop.call_soon_threadsafe(task.cancel))
