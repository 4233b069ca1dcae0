"""The tests' own packages can hide one that a user's install lacks."""

import json
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PROJECT = Path(__file__).parents[3] / "pyproject.toml"


def installed_for_users():
    seen, waiting = set(), [(line, "") for line in tomllib.loads(PROJECT.read_text())["project"]["dependencies"]]
    while waiting:
        line, asked_by = waiting.pop()
        needed = Requirement(line)
        if needed.marker and not needed.marker.evaluate({"extra": asked_by}):
            continue
        name = canonicalize_name(needed.name)
        for extra in {"", *needed.extras}:
            if (name, extra) not in seen:
                seen.add((name, extra))
                waiting += [(one, extra) for one in metadata.requires(name) or []]
    return {name for name, _ in seen} | {"tabwright"}


@pytest.mark.full
def test_a_fetch_with_only_the_declared_packages_prints_no_warning(site):
    users = installed_for_users()
    absent = [
        module
        for module, packages in metadata.packages_distributions().items()
        if users.isdisjoint(map(canonicalize_name, packages))
    ]
    assert "pytest" in absent
    program = f"import sys; sys.modules.update(dict.fromkeys({absent})); from tabwright.cli import main; main()"
    arguments = json.dumps({"url": site.add("/", "<main><h1>Lamps</h1><p>They give light to a room.</p></main>")})
    done = subprocess.run(
        [sys.executable, "-c", program, "call", "web_fetch", arguments], capture_output=True, text=True
    )
    assert ("They give light" in done.stdout, done.stderr) == (True, "")
