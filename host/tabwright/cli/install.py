import asyncio

import click

from tabwright.browsers import catalog
from tabwright.browsers.extension import place_extension
from tabwright.browsers.launcher import write_launcher
from tabwright.browsers.probe import talk_to_host
from tabwright.browsers.registration import everyday
from tabwright.errors import TabwrightError
from tabwright.network import saved
from tabwright.phrases import phrase
from tabwright.store.paths import Paths

CHROME_STEPS = """\
  1. Open chrome://extensions and turn on "Developer mode".
  2. Choose "Load unpacked", and pick {folder}
  3. For page scripts, turn on "Allow user scripts" under Tabwright's "Details".
  4. Pin Tabwright in the toolbar, and click it."""
FIREFOX_STEPS = """\
  Everyday Firefox keeps only signed add-ons, and this build is not signed. docs/packaging.md says how to sign one.
  Until Firefox restarts, you can use it unsigned:
  1. Open about:debugging#/runtime/this-firefox
  2. Choose "Load Temporary Add-on", and pick manifest.json in {folder}
  Or run `tabwright start --browser firefox`, which needs no signature."""


@click.command("install")
@click.option("--browser", type=click.Choice(list(catalog.KINDS), case_sensitive=False), help="By default, all found.")
def command(browser: str | None) -> None:
    """Set Tabwright up for your everyday browsers."""
    paths, found = Paths.from_environment(), catalog.installed()
    if not (kinds := [catalog.KINDS[browser]] if browser else [one.kind for one in found]):
        raise TabwrightError("no_browser", phrase("no_browser_to_install_into"))
    for line in asyncio.run(saved.save(paths)):
        click.echo(line)
    launcher = write_launcher(paths, "host")
    click.echo(f"The host answers: version {asyncio.run(talk_to_host(launcher))}.")
    for kind in kinds:
        everyday(kind, paths).write(launcher)
        click.secho(f"\n{kind.title}: the host is registered. Now load the extension.", bold=True)
        steps = FIREFOX_STEPS if kind.family == "firefox" else CHROME_STEPS
        click.echo(steps.format(folder=place_extension(paths, kind.family)))
        for one in found:
            if one.kind is kind and one.confinement:
                click.secho(f"  {one.confinement_fix}", fg="yellow")
