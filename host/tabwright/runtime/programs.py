"""What a sandbox must show for a program that is installed outside the system's folders."""

import os
import shutil
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from tabwright.store.paths import to_system

SYSTEM = ("/usr", "/etc", "/opt", "/nix/store", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
# Never a prefix whole: ~/.local holds the keyring beside its programs.
PREFIX_PARTS = ("bin", "lib", "lib64", "libexec", "pyvenv.cfg")
# Of pyenv, and of rbenv and nodenv, which are laid out alike. Their caches and sources stay out.
MANAGER_PARTS = ("shims", "bin", "libexec", "plugins", "versions", "version", "pyenv.d", "rbenv.d", "nodenv.d")
PROJECT_SIGNS = ("package.json", "pyproject.toml")
SCRIPT_KINDS = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".py", ".sh")


def needed_by(words: Sequence[str]) -> list[Path]:
    """Its install prefix, its interpreter's, and the files that its arguments name."""
    return _outermost([*_installed(to_system(words[0]), depth=0), *named_by(words[1:])])


def named_by(arguments: Sequence[str]) -> list[Path]:
    """The files among them. A script comes with its project, whose modules it imports, and a file of data alone."""
    return _outermost([path for word in arguments for path in _named(to_system(word))])


@cache
def version_managers(search_path: str) -> list[Path]:
    """Those whose shims are on this PATH. A shim only starts its manager, which starts the version in use."""
    folders = [Path(folder) for folder in search_path.split(os.pathsep)]
    roots = [folder.parent for folder in folders if folder.name == "shims" and folder.is_absolute()]
    return _outermost([root / part for root in roots if _is_manager(root) for part in MANAGER_PARTS])


def _is_manager(root: Path) -> bool:
    return os.access(root / "versions", os.R_OK) and os.access(root / "libexec", os.R_OK)


def _outermost(paths: list[Path]) -> list[Path]:
    outside = {path for path in paths if path.exists() and not any(map(path.is_relative_to, SYSTEM))}
    return sorted(path for path in outside if outside.isdisjoint(path.parents))


def _installed(program: str, depth: int) -> Iterator[Path]:
    if depth > 2 or not (found := shutil.which(program)):
        return
    for file in _links_of(Path(found).absolute()):
        if file.parent.name == "bin" and "node_modules" not in file.parts:
            yield from (file.parent.parent / part for part in PREFIX_PARTS)
            yield from _base_python(file.parent.parent / "pyvenv.cfg")
        else:
            yield from _named(str(file))
    with Path(found).open("rb") as script:
        first = script.readline(1000).decode(errors="replace")
    if first.startswith("#!"):
        interpreters = [word for word in first[2:].split() if not word.startswith("-") and Path(word).name != "env"]
        yield from _installed(interpreters[0] if interpreters else "sh", depth + 1)


def _base_python(settings: Path) -> Iterator[Path]:
    """An environment's Python may be a copy, and then only this file says where its library is."""
    if not settings.is_file():
        return
    for line in os.fsdecode(settings.read_bytes()).splitlines():
        key, _, value = (part.strip() for part in line.partition("="))
        if key == "home" and Path(value).name == "bin":
            yield from (Path(value).parent / part for part in PREFIX_PARTS)


def _links_of(file: Path) -> Iterator[Path]:
    yield file
    if file.is_symlink():
        yield from _links_of((file.parent / file.readlink()).parent.resolve() / file.readlink().name)


def _named(word: str) -> Iterator[Path]:
    if len(word) > 1000 or not (file := Path(word)).is_absolute() or not file.is_file():
        return
    if file.suffix not in SCRIPT_KINDS and not os.access(file, os.X_OK):
        yield file
        return
    packages = [folder for folder in file.parents if folder.name == "node_modules"]
    projects = [
        folder
        for folder in list(file.parents)[:3]
        if not Path.home().is_relative_to(folder) and any((folder / sign).exists() for sign in PROJECT_SIGNS)
    ]
    yield next(iter(packages[-1:] + projects), file)
