"""A download never overwrites, so the steps that named a recorded download must get this run's file."""

import re
import uuid
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from tabwright.routines.placeholders import each_text
from tabwright.routines.progress import Progress
from tabwright.routines.provenance import text_of
from tabwright.store.routines import RoutineStep
from tabwright.workspace.files import Workspace

PLAIN_PATH = re.compile(r"[\w./-]+")
PATH_ARGUMENTS = ("path", "save_to")


def missing_downloads(progress: Progress, steps: Sequence[RoutineStep]) -> list[str]:
    """Those of these steps, by their recorded paths, that have not come yet."""
    recorded = [path for step in steps if step.expect for path in step.expect.downloads]
    return [path for path in recorded if path not in progress.downloads]


def note_downloads(progress: Progress, step: RoutineStep, arrived: Sequence[str]) -> None:
    """A file may come with an earlier or a later result than it did in the recording."""
    if step.tool != "run_tools":
        steps = [one for one in progress.routine.steps if one.tool != "run_tools"]
        progress.downloads |= zip(missing_downloads(progress, steps), arrived, strict=False)
    elif len(recorded := missing_downloads(progress, [step])) == len(arrived):
        progress.downloads |= zip(recorded, arrived, strict=True)
    else:
        progress.downloads |= dict.fromkeys(recorded, "")


def names_any(arguments: Mapping[str, Any], paths: Sequence[str]) -> bool:
    text = " ".join(map(text_of, arguments.values()))
    return any(spelling in text for path in paths for spelling in _spellings(PurePosixPath(path).name))


async def with_new_paths(arguments: dict[str, Any], paths: Mapping[str, str], workspace: Workspace) -> dict[str, Any]:
    """`paths` has this run's for each recorded one."""
    changed = dict(arguments)
    for name, value in arguments.items():
        named = {old: new for old, new in paths.items() if old != new and names_any({name: value}, [old])}
        if name not in PATH_ARGUMENTS:
            named = {old: await _plainly_named(new, workspace) for old, new in named.items()}
        if named:
            changed[name] = _replaced(value, named, text_of(arguments))
    return changed


def _replaced(value: Any, paths: Mapping[str, str], whole_call: str) -> Any:
    new_by_old = {spelling: new for old, new in paths.items() for spelling in _spellings(old)}
    patterns = [rf"(?<![\w.-]){re.escape(old)}" for old in new_by_old]
    for old, new in paths.items():
        # After `cd downloads`, or with the folder joined on, the file goes by its name alone.
        if re.search(rf"\b{re.escape(PurePosixPath(old).parent.name)}\b/?(?![\w/])", whole_call):
            for spelling in _spellings(PurePosixPath(old).name):
                new_by_old[spelling] = PurePosixPath(new).name
                patterns.append(rf"(?<![\w./-]){re.escape(spelling)}")
    pattern = re.compile(rf"(?:{'|'.join(patterns)})(?![\w-]|\.\w)")
    return each_text(value, lambda text: pattern.sub(lambda found: new_by_old[found[0]], text))


def _spellings(path: str) -> set[str]:
    return {path, re.sub(r"([ ()])", r"\\\1", path)}


async def _plainly_named(path: str, workspace: Workspace) -> str:
    """A site chooses the name, so one that a command or a script could read as code gets a copy."""
    if PLAIN_PATH.fullmatch(path):
        return path
    file = PurePosixPath(path)
    stem, suffix = (re.sub(r"[^\w.]+", "-", part).strip("-") for part in (file.stem, file.suffix))
    return await workspace.write(f"{file.parent}/{stem}-{uuid.uuid4().hex[:6]}{suffix}", await workspace.read(path))
