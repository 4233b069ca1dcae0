import asyncio
import sys

import click

from tabwright.store.secrets import KNOWN_NAMES, Secrets, variable_for


@click.group("secret")
def command() -> None:
    """Keep keys in the system keyring."""


@command.command("set")
@click.argument("name")
def set_secret(name: str) -> None:
    """Store a key, such as model.openai or search.google. It is typed unseen, or piped in."""
    value = click.prompt(f"Value of {name}", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.read()
    if asyncio.run(Secrets().set(name, value)) != "keyring":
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
    if not asyncio.run(Secrets().delete(name)):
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
