import click

from tabwright.browsers import catalog
from tabwright.browsers.registration import everyday
from tabwright.store.paths import Paths


@click.command("uninstall")
@click.option("--browser", type=click.Choice(list(catalog.KINDS), case_sensitive=False), help="By default, all.")
def command(browser: str | None) -> None:
    """Remove the host's registrations. Your settings, history, files and keys stay."""
    paths = Paths.from_environment()
    kinds = [catalog.KINDS[browser]] if browser else catalog.KINDS.values()
    removed = [kind.title for kind in kinds if everyday(kind, paths).remove()]
    click.echo(f"Removed the host from {', '.join(removed)}." if removed else "The host was not registered.")
    click.echo("Removing the extension in the browser deletes its workspace files, so download those first.")
    click.echo(f"Your history stays in {paths.data}, and your settings in {paths.config_file}.")
