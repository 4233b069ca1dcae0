import asyncio
import sys

import click

from tabwright.plugins.stored_keys import delete_key, store_key
from tabwright.store.config import Config
from tabwright.store.paths import Paths
from tabwright.store.secrets import KNOWN_NAMES, Secrets, variable_for


@click.group("secret")
def command() -> None:
    """Keep keys in the system keyring."""


@command.command("set")
@click.argument("name")
def set_secret(name: str) -> None:
    """Store a key, such as model.openai or search.google. It is typed unseen, or piped in."""
    value = click.prompt(f"Value of {name}", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.read()
    if asyncio.run(store_key(name, value, Config(Paths.from_environment()), Secrets())) != "keyring":
        raise click.ClickException(
            f"This system has no keyring, so nothing was stored. Set the variable {variable_for(name)} instead."
        )
    click.echo(f"Stored {name} in the keyring.")
    if name.startswith(("model.", "search.")) and name not in KNOWN_NAMES:
        click.echo(f"Warning: Tabwright itself reads only {', '.join(sorted(KNOWN_NAMES))}.", err=True)


@command.command("delete")
@click.argument("name")
def delete_secret(name: str) -> None:
    """Remove a key from the keyring."""
    if not asyncio.run(delete_key(name, Secrets())):
        raise click.ClickException(f"The keyring holds no {name}.")
    click.echo(f"Deleted {name}.")


@command.command("list")
def list_secrets() -> None:
    """Show which keys exist and where, never their values."""
    places = asyncio.run(Secrets().places())
    for name, place in places.items():
        click.echo(f"{name}\t{place}")
    if not places:
        click.echo("No keys are stored.", err=True)


@command.command("sign-in")
@click.argument("server")
def sign_in(server: str) -> None:
    """Sign in to a remote MCP server, in your browser."""
    from tabwright.app import command_line_app

    async def run() -> None:
        async with command_line_app() as app:
            if not await app.services.secrets.has_keyring():
                raise click.ClickException("This system has no keyring to keep a sign-in. Sign in from Settings.")
            await (await app.plugins.servers.named(server)).authorize(None)

    asyncio.run(run())
    click.echo(f"Signed in to {server}.")


@command.command("sign-out")
@click.argument("server")
def sign_out(server: str) -> None:
    """End the sign-in to a remote MCP server."""
    from tabwright.app import command_line_app

    async def run() -> bool:
        async with command_line_app() as app:
            return await app.plugins.servers.sign_out(server)

    if not asyncio.run(run()):
        raise click.ClickException(f"There is no sign-in to {server}.")
    click.echo(f"Signed out of {server}.")
