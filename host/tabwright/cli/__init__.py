"""The command line. Each module here that doesn't begin with `_` holds a `command` of its name."""

import importlib
import io
import pkgutil
import sys
from typing import Any

import click

from tabwright import __version__
from tabwright.errors import TabwrightError


class Commands(click.Group):
    """Imports only the command that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        starts = not args or (args[0].startswith("--") and args[0] not in ("--help", "--version"))
        return super().parse_args(ctx, ["start", *args] if starts else args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TabwrightError as error:
            raise click.ClickException(error.message) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """An AI agent in your own browser. With no command, runs `start`."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # JSON is UTF-8, whatever the locale
