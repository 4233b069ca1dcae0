import asyncio

import click

from tabwright.app import command_line_app
from tabwright.cli._shared import browser_option, warn_about


@click.command("mcp")
@browser_option
def command(browser: str | None) -> None:
    """Serve the tools over MCP on stdio."""
    asyncio.run(_serve(browser))


async def _serve(browser: str | None) -> None:
    from tabwright.cli._mcp_server import serve

    async with command_line_app(browser) as app:
        warn_about(app.services.config)
        await serve(app)
