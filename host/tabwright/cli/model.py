import asyncio

import click

from tabwright.app import command_line_app
from tabwright.cli._shared import print_json
from tabwright.cli._terminal import Display
from tabwright.models.embedded.catalog import full_name
from tabwright.models.embedded.model_cache import downloaded_names
from tabwright.models.embedded.weights import size_text
from tabwright.models.providers import EMBEDDED_MODEL
from tabwright.store.settings import ModelChoice


@click.group("model")
def command() -> None:
    """List and download embedded models."""


@command.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print the models on offer as JSON.")
def list_models(as_json: bool) -> None:
    """Show the models that suit this machine, and any others that are downloaded."""
    asyncio.run(_list(as_json))


@command.command("download")
@click.argument("name", required=False)
@click.option("--use", is_flag=True, help="Also make it the model in the settings.")
def download_model(name: str | None, use: bool) -> None:
    """Download NAME: one from `model list`, or any OWNER/REPO with a GGUF. By default, the one in the settings."""
    asyncio.run(_download(name and full_name(name), use))


async def _list(as_json: bool) -> None:
    async with command_line_app() as app:
        options = await app.services.models.embedded_options()
    if as_json:
        print_json(options, indent=True)
        return
    for option in options:
        notes = {
            "recommended": option.recommended,
            "not tested with Tabwright": not option.tested,
            "downloaded": option.downloaded,
        }
        remarks = ", ".join(note for note, holds in notes.items() if holds)
        click.echo(f"{option.name}\t{size_text(option.download_bytes)}\t{remarks}")
    for name in downloaded_names():
        if all(name != option.name for option in options):
            click.echo(f"{name}\t\tdownloaded")


async def _download(name: str | None, use: bool) -> None:
    display = Display()
    async with command_line_app() as app:
        weights, saved = app.services.models.weights(name), app.services.config.settings.model
        try:
            file = await weights.fetch_missing(display.show)
        finally:
            display.line("")
        click.echo(f"{weights.name} is ready: {file}")
        if saved.provider == "local" and weights.name == (saved.name or EMBEDDED_MODEL):
            return
        if not use:
            display.line(f"To make it your model, run `tabwright model download --use {weights.name}`.")
            return
        # The other keys described the model that this one replaces.
        cleared = {f"model.{key}": None for key in ModelChoice.__struct_fields__}
        app.services.config.update(cleared | {"model.provider": "local", "model.name": weights.name})
        click.echo("It is now the model in your settings.")
