from pathlib import Path

import click

from tabwright.cli._terminal import printable
from tabwright.plugins.skill_store import SkillStore
from tabwright.store.paths import Paths


@click.group("skill")
def command() -> None:
    """Install and remove skills."""


@command.command("add")
@click.argument("source", type=Path)
def add_skill(source: Path) -> None:
    """Install a skill from a folder or a zip."""
    skill = SkillStore(Paths.from_environment()).add(source.expanduser().resolve())
    click.echo(f"Installed {skill.name}.")
    for warning in skill.warnings():
        click.echo(f"Warning: {printable(warning)}", err=True)


@command.command("list")
def list_skills() -> None:
    """Show the installed skills."""
    skills, problems = SkillStore(Paths.from_environment()).read()
    for skill in skills:
        click.echo(f"{skill.name}\t{printable(skill.description)}")
    for problem in problems:
        click.echo(f"Warning: {printable(problem)}", err=True)


@command.command("remove")
@click.argument("name")
def remove_skill(name: str) -> None:
    """Delete a skill."""
    SkillStore(Paths.from_environment()).remove(name)
    click.echo(f"Removed {name}.")
