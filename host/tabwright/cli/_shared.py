"""What several commands have in common."""

import contextlib

import click
import msgspec

from tabwright.errors import TabwrightError
from tabwright.store.config import Config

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
        misnamed = []
        if config.settings.tools:  # otherwise `start` has no need to load the tools
            from tabwright.agent.toolbox import misnamed_tools

            misnamed = misnamed_tools(config.settings)
        for warning in misnamed + config.warnings:
            click.echo(f"Warning: {warning}", err=True)
