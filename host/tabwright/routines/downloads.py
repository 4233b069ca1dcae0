"""A download never overwrites, so the steps that named a recorded download must get this run's file."""

import re
import uuid
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from tabwright.agent.steps import traits_of
from tabwright.bridge.protocol.workspace import ListFolder
from tabwright.phrases import phrase
from tabwright.routines.judging import StepNoLongerMatches
from tabwright.routines.placeholders import each_text
from tabwright.routines.progress import Progress
from tabwright.routines.provenance import text_of
from tabwright.store.routines import RoutineStep
from tabwright.tools.services import Services
from tabwright.workspace.files import Workspace

PLAIN_PATH = re.compile(r"[\w./-]+")
PATTERN = re.compile(r"[\w.*?-]*\*[\w.*?-]*")
TAKES_NEWEST = re.compile(r"\bls +-\w*t|[mc]time")
PATH_ARGUMENTS = ("path", "save_to")


def missing_downloads(progress: Progress, steps: Sequence[RoutineStep]) -> list[str]:
    """Those of these steps, by their recorded paths, that have not come yet."""
    recorded = [path for step in steps if step.expect for path in step.expect.downloads]
    return [path for path in recorded if path not in progress.downloads]


def note_downloads(progress: Progress, step: RoutineStep, arrived: Sequence[str]) -> None:
    """A file may come with an earlier or a later result than it did in the recording."""
    if not traits_of(step.tool).calls_tools:
        steps = [other for other in progress.routine.steps if not traits_of(other.tool).calls_tools]
        progress.downloads |= zip(missing_downloads(progress, steps), arrived, strict=False)
    elif len(recorded := missing_downloads(progress, [step])) == len(arrived):
        progress.downloads |= zip(recorded, arrived, strict=True)
    else:
        progress.downloads |= dict.fromkeys(recorded, "")


def names_any(arguments: Mapping[str, Any], paths: Sequence[str]) -> bool:
    text = " ".join(map(text_of, arguments.values()))
    return any(_is_spelt(path, text) or _patterns_for(path, arguments) for path in paths)


async def with_new_paths(arguments: dict[str, Any], paths: Mapping[str, str], workspace: Workspace) -> dict[str, Any]:
    """`paths` has this run's for each recorded one."""
    changed = dict(arguments)
    for name, value in arguments.items():
        named = {old: new for old, new in paths.items() if old != new and _is_spelt(old, text_of(value))}
        if name not in PATH_ARGUMENTS:
            named = {old: await _plainly_named(new, workspace) for old, new in named.items()}
        if named:
            changed[name] = _replaced(value, named, text_of(arguments))
    return changed


async def with_narrowed_patterns(
    arguments: dict[str, Any], paths: Mapping[str, str], services: Services
) -> dict[str, Any]:
    """A pattern such as `downloads/*.csv` would take in the files of earlier runs too."""
    if TAKES_NEWEST.search(text_of(arguments)):
        return arguments
    matches: dict[tuple[str, str], dict[str, str]] = {}
    for old, new in paths.items():
        for pattern in _patterns_for(old, arguments):
            matches.setdefault((str(PurePosixPath(old).parent), pattern), {})[old] = new
    for (folder, pattern), own in matches.items():
        await services.workspace.flush_mirror()
        names = [one.name for one in await services.browser.request(ListFolder(folder))]
        others = [name for name in names if fnmatchcase(name, pattern) and f"{folder}/{name}" not in own.values()]
        if not others:
            continue
        # Files of another kind may have been meant too, or not.
        kinds = {_kind(path) for path in [*own, *own.values()]}
        written = re.compile(rf"{re.escape(f'{folder}/{pattern}')}(?![\w.*?-])")
        if not written.search(text_of(arguments)) or any(_kind(name) not in kinds for name in others):
            raise StepNoLongerMatches(phrase("pattern_matches_others", pattern=pattern))
        narrowed = await _gathered(own, folder, pattern, services.workspace)
        arguments = each_text(arguments, partial(written.sub, narrowed))
    return arguments


def _patterns_for(path: str, arguments: Mapping[str, Any]) -> set[str]:
    """Those in a call that match this file's name, and may be meant for its folder."""
    file, text = PurePosixPath(path), " ".join(map(text_of, arguments.values()))
    found = re.findall(rf"\b{re.escape(file.parent.name)}/({PATTERN.pattern})", text)
    if _names_folder(file, text):
        found += [one for one in re.findall(rf"(?<![\w./*?-]){PATTERN.pattern}", text) if "." in one]
    return {pattern for pattern in found if fnmatchcase(file.name, pattern)}


def _names_folder(file: PurePosixPath, text: str) -> bool:
    """After `cd downloads`, or with the folder joined on, a file goes by its name alone."""
    return re.search(rf"\b{re.escape(file.parent.name)}\b/?(?![\w/*])", text) is not None


def _kind(path: str) -> str:
    """Without the date or the counter that tells one download of a file from the next."""
    return re.sub(r"[\W\d_]+", "", PurePosixPath(path).name)


async def _gathered(paths: Mapping[str, str], folder: str, pattern: str, workspace: Workspace) -> str:
    """A pattern for copies of these new files alone."""
    own_folder = f"{folder}/run-{uuid.uuid4().hex[:6]}"
    for old, new in paths.items():
        await workspace.write(f"{own_folder}/{PurePosixPath(old).name}", await workspace.read(new))
    return f"{own_folder}/{pattern}"


def _replaced(value: Any, paths: Mapping[str, str], whole_call: str) -> Any:
    new_by_old = {spelling: new for old, new in paths.items() for spelling in _spellings(old)}
    patterns = [rf"(?<![\w.-]){re.escape(old)}" for old in new_by_old]
    for old, new in paths.items():
        if _names_folder(PurePosixPath(old), whole_call):
            for spelling in _spellings(PurePosixPath(old).name):
                new_by_old[spelling] = PurePosixPath(new).name
                patterns.append(rf"(?<![\w./-]){re.escape(spelling)}")
    pattern = re.compile(rf"(?:{'|'.join(patterns)})(?![\w-]|\.\w)")
    return each_text(value, lambda text: pattern.sub(lambda found: new_by_old[found[0]], text))


def _is_spelt(path: str, text: str) -> bool:
    return any(spelling in text for spelling in _spellings(PurePosixPath(path).name))


def _spellings(path: str) -> set[str]:
    return {path, re.sub(r"([ ()])", r"\\\1", path)}


async def _plainly_named(path: str, workspace: Workspace) -> str:
    """A site chooses the name, so one that a command or a script could read as code gets a copy."""
    if PLAIN_PATH.fullmatch(path):
        return path
    file = PurePosixPath(path)
    stem, suffix = (re.sub(r"[^\w.]+", "-", part).strip("-") for part in (file.stem, file.suffix))
    return await workspace.write(f"{file.parent}/{stem}-{uuid.uuid4().hex[:6]}{suffix}", await workspace.read(path))
