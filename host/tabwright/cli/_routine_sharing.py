"""`tabwright routine export` and `import`."""

import asyncio
from pathlib import Path
from typing import BinaryIO

import click

from tabwright.app import command_line_app
from tabwright.cli._terminal import printable
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.routines import sharing
from tabwright.store.paths import Paths
from tabwright.store.routines import MAX_BYTES, RoutineFiles


@click.command("export")
@click.argument("name")
@click.argument("file", type=click.File("xb", lazy=True), default="-")
def export_routine(name: str, file: BinaryIO) -> None:
    """Write a routine for somebody else, without its grants and its schedule. FILE must be new."""
    content = sharing.exported(name, Paths.from_environment()).encode()
    file.write(content)
    click.echo("It holds the recorded values, and words of its pages. Read it before you pass it on.", err=True)


@click.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--name", help="By default, the file's.")
@click.option("--yes", is_flag=True, help="Don't ask.")
def import_routine(file: BinaryIO, name: str | None, yes: bool) -> None:
    """Show a shared routine's steps and sites, and then add it. It brings no grants."""
    routine = sharing.read_shared(file.read(MAX_BYTES + 1), Path(file.name).name)
    name = name or Path(file.name).stem
    if (path := RoutineFiles(Paths.from_environment()).path(name)).exists():
        raise TabwrightError("invalid_arguments", phrase("routine_exists", name=name))
    click.echo(printable("\n".join(sharing.outline_lines(sharing.outline_of(routine)))))
    if not yes:
        click.confirm(f"Add it as “{name}”?", abort=True)

    async def add() -> None:
        async with command_line_app() as app:
            await sharing.add_shared(name, routine, app.services, app.conversations)

    asyncio.run(add())
    click.echo(f"Saved {path}")
