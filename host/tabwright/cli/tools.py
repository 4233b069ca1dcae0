import asyncio

import click

from tabwright.app import command_line_app
from tabwright.cli._shared import print_json, warn_about
from tabwright.cli._terminal import printable
from tabwright.models.base import ToolSpec


@click.command("tools")
@click.option("--json", "as_json", is_flag=True, help="Print the tools as a model gets them.")
def command(as_json: bool) -> None:
    """List the tools."""
    specs = asyncio.run(_specs())
    if as_json:
        print_json(specs, indent=True)
        return
    formatter = click.HelpFormatter()
    formatter.write_dl([(spec.name, spec.description) for spec in specs])
    click.echo(formatter.getvalue(), nl=False)


async def _specs() -> list[ToolSpec]:
    async with command_line_app() as app:
        warn_about(app.services.config)
        await app.plugins.wait_for_servers()
        for line in await app.toolbox.missing():
            click.echo(f"Warning: {printable(str(line))}", err=True)
        return await app.toolbox.specs(await app.toolbox.enabled())
