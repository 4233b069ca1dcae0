"""What several commands have in common."""

import asyncio
import contextlib
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

import click
import msgspec

from tabwright.errors import TabwrightError
from tabwright.store.config import Config

T = TypeVar("T")

browser_option = click.option(
    "--browser",
    type=click.Choice(["chrome", "chromium", "edge", "brave", "firefox"], case_sensitive=False),
    help="Which running browser to use. By default, the one last focused.",
)


def print_json(value: object, *, indent: bool = False) -> None:
    text = msgspec.json.encode(value)
    click.echo(msgspec.json.format(text) if indent else text)


def warn_about(config: Config) -> None:
    """Of unknown keys. A broken file is an error where a setting is first needed."""
    with contextlib.suppress(TabwrightError):
        _ = config.settings
    for warning in config.warnings:
        click.echo(f"Warning: {warning}", err=True)


async def from_thread(blocking: Callable[[], T]) -> T:
    """Like `asyncio.to_thread`, but a read of stdin that never ends can't keep the process alive."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(blocking())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)
