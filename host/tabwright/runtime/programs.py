"""What a sandbox must show for a program that is installed outside the system's folders."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from tabwright.runtime.sandbox import SYSTEM

# Never a prefix whole: ~/.local holds the keyring beside its programs.
PREFIX_PARTS = ("bin", "lib", "lib64", "libexec", "pyvenv.cfg")
PROJECT_SIGNS = ("package.json", "pyproject.toml")


def needed_by(words: Sequence[str]) -> list[Path]:
    """Its install prefix, its interpreter's, and the files that its arguments name."""
    paths = [*_installed(words[0], depth=0), *(path for word in words[1:] for path in _named(word))]
    outside = {path for path in paths if path.exists() and not any(map(path.is_relative_to, SYSTEM))}
    return sorted(path for path in outside if outside.isdisjoint(path.parents))


def _installed(program: str, depth: int) -> Iterator[Path]:
    if depth > 2 or not (found := shutil.which(program)):
        return
    for file in _links_of(Path(found).absolute()):
        if file.parent.name == "bin" and "node_modules" not in file.parts:
            yield from (file.parent.parent / part for part in PREFIX_PARTS)
        else:
            yield from _named(str(file))
    with Path(found).open("rb") as script:
        first = script.readline(1000).decode(errors="replace")
    if first.startswith("#!"):
        interpreters = [word for word in first[2:].split() if not word.startswith("-") and Path(word).name != "env"]
        yield from _installed(interpreters[0] if interpreters else "sh", depth + 1)


def _links_of(file: Path) -> Iterator[Path]:
    yield file
    if file.is_symlink():
        yield from _links_of((file.parent / file.readlink()).parent.resolve() / file.readlink().name)


def _named(word: str) -> Iterator[Path]:
    if len(word) > 1000 or not (file := Path(word)).is_absolute() or not file.is_file():
        return
    packages = [folder for folder in file.parents if folder.name == "node_modules"]
    projects = [
        folder
        for folder in list(file.parents)[:3]
        if not Path.home().is_relative_to(folder) and any((folder / sign).exists() for sign in PROJECT_SIGNS)
    ]
    yield next(iter(packages[-1:] + projects), file)
