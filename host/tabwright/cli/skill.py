import sys
from pathlib import Path

import click

from tabwright.cli._terminal import printable
from tabwright.plugins.skill import Skill
from tabwright.plugins.skill_store import SkillStore
from tabwright.store.paths import Paths


@click.group("skill")
def command() -> None:
    """Install and remove skills."""


@command.command("add")
@click.argument("source", type=Path)
@click.option("--replace", is_flag=True, help="Replace a skill of the same name without a question.")
def add_skill(source: Path, replace: bool) -> None:
    """Install a skill from a folder or a zip."""

    def may_replace(old: Skill) -> bool:
        if sys.stdin.isatty() and not replace:
            return click.confirm(f"Replace the installed skill {old.name}?", err=True)
        click.echo(f"Replacing the installed skill {old.name}.", err=True)
        return True

    if not (skill := SkillStore(Paths.from_environment()).add(source.expanduser().resolve(), may_replace)):
        raise click.ClickException("Nothing was installed.")
    click.echo(f"Installed {skill.name}.")
    if skill.compatibility:
        click.echo(f"It says that it needs: {printable(skill.compatibility)}", err=True)
    for warning in skill.warnings():
        click.echo(f"Warning: {printable(str(warning))}", err=True)


@command.command("list")
def list_skills() -> None:
    """Show the installed skills."""
    skills, problems = SkillStore(Paths.from_environment()).read()
    for skill in skills:
        click.echo(f"{skill.name}\t{printable(skill.description)}")
    for problem in problems.values():
        click.echo(f"Warning: {printable(str(problem))}", err=True)


@command.command("remove")
@click.argument("name")
def remove_skill(name: str) -> None:
    """Delete a skill."""
    SkillStore(Paths.from_environment()).remove(name)
    click.echo(f"Removed {name}.")
