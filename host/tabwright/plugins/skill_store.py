"""The installed skills."""

import shutil
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO

from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, joined, phrase, verbatim
from tabwright.plugins.skill import Skill, manifest_in, read_skill
from tabwright.store.paths import Paths

MAX_BYTES = 200_000_000
MAX_FILES = 10_000
CLUTTER = ("__MACOSX", ".git", ".DS_Store", "__pycache__")


class SkillStore:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self.folder = paths.data / "skills"

    def read(self) -> tuple[list[Skill], dict[str, Phrase]]:
        """The skills, and what is wrong with each other folder, by its name."""
        skills, problems = [], {}
        for folder in sorted(self.folder.glob("[!.]*/")):
            try:
                skills += [read_skill(folder)] if folder.is_dir() else []
            except TabwrightError as error:
                problems[folder.name] = error.phrase
            except OSError as error:
                problems[folder.name] = verbatim(str(error))
        return skills, problems

    def get(self, name: str) -> Skill:
        skills, problems = self.read()
        if found := next((skill for skill in skills if skill.name.lower() == name.strip().lower()), None):
            return found
        known = ", ".join(skill.name for skill in skills) or phrase("skill_none")
        raise TabwrightError(
            "not_found", joined(phrase("skill_missing", name=name, installed=known), *problems.values())
        )

    def add(self, source: Path | IO[bytes], may_replace: Callable[[Skill], bool] = lambda old: True) -> Skill | None:
        """From a folder or a zip. It replaces a skill of the same name, but only once it has proved sound.

        None if `may_replace` says no.
        """
        with tempfile.TemporaryDirectory(dir=self._paths.private("skills"), prefix=".") as scratch:
            draft = Path(scratch, source.stem if isinstance(source, Path) and source.stem else "skill")
            if isinstance(source, Path) and not source.exists():
                raise TabwrightError("not_found", phrase("skill_source_missing", path=str(source)))
            if isinstance(source, Path) and (source.is_dir() or source == manifest_in(source.parent)):
                _copy(source if source.is_dir() else source.parent, draft)
            else:
                _unzip(source, draft)
            while not manifest_in(draft) and len(inner := _contents(draft)) == 1 and inner[0].is_dir():
                draft = inner[0]
            skill = read_skill(draft)
            target = self.folder / skill.name
            # A folder that was put here by hand may be named otherwise than its skill.
            replaced = [old for old in self.read()[0] if old.name.lower() == skill.name.lower() or old.folder == target]
            if not all(map(may_replace, replaced)):
                return None
            for number, folder in enumerate([*(old.folder for old in replaced), target]):
                if folder.exists():
                    folder.rename(Path(scratch, f".replaced-{number}"))
            draft.rename(target)
        return read_skill(target)

    def remove(self, name: str) -> None:
        broken = next((folder for folder in self.folder.glob("*") if folder.name == name), None)
        folder = broken or self.get(name).folder
        folder.unlink() if folder.is_symlink() else shutil.rmtree(folder)


def _contents(folder: Path) -> list[Path]:
    return [child for child in folder.iterdir() if child.name not in CLUTTER]


def _check_size(files: int, size: int) -> None:
    if files > MAX_FILES or size > MAX_BYTES:
        raise TabwrightError("too_large", phrase("skill_too_large", files=MAX_FILES, megabytes=MAX_BYTES // 10**6))


def _copy(source: Path, target: Path) -> None:
    """Without links, which could bring in any file of the user's."""
    if not manifest_in(source):
        raise TabwrightError("invalid_skill", phrase("skill_no_manifest", folder=str(source)))
    files = size = 0

    def left_out(folder: str, names: list[str]) -> list[str]:
        nonlocal files, size
        kept = [path for path in _contents(Path(folder)) if not path.is_symlink() and (path.is_file() or path.is_dir())]
        _check_size(files := files + len(kept), size := size + sum(path.stat().st_size for path in kept))
        return list(set(names) - {path.name for path in kept})

    shutil.copytree(source, target, ignore=left_out, copy_function=shutil.copyfile)


def _unzip(source: Path | IO[bytes], target: Path) -> None:
    try:
        with zipfile.ZipFile(source) as archive:
            members = [member for member in archive.infolist() if not stat.S_ISLNK(member.external_attr >> 16)]
            _check_size(len(members), sum(member.file_size for member in members))
            for member in members:
                member.filename = member.filename.replace("\\", "/")  # as old Windows tools write it
                if member.filename.startswith("/") or ".." in member.filename.split("/"):
                    raise TabwrightError("invalid_skill", phrase("skill_zip_escapes", entry=member.filename))
            target.mkdir()
            archive.extractall(target, members)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise TabwrightError("invalid_skill", phrase("skill_not_a_zip", reason=str(error))) from None
