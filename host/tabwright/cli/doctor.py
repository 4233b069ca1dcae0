import asyncio
import sys

import click

from tabwright.app import command_line_app
from tabwright.cli._shared import print_json
from tabwright.cli._terminal import printable
from tabwright.service.diagnosis import Finding, diagnose

MARKS = {"ok": ("✓", "green"), "warning": ("!", "yellow"), "failed": ("✗", "red")}


@click.command("doctor")
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def command(as_json: bool) -> None:
    """Check the browsers, model, keyring, search and runtimes. Exits 1 if a chat can't run."""
    findings = asyncio.run(_findings())
    is_ok = all(finding.status != "failed" for finding in findings)
    if as_json:
        print_json({"ok": is_ok, "checks": findings}, indent=True)
    for finding in () if as_json else findings:
        mark, colour = MARKS[finding.status]
        click.echo(f"{click.style(mark, fg=colour)} {finding.name}: {printable(finding.detail)}")
        if finding.fix:
            click.echo(f"    {finding.fix}")
    sys.exit(0 if is_ok else 1)


async def _findings() -> list[Finding]:
    async with command_line_app() as app:
        return await diagnose(app)
